// How the host side fails.
#pragma once

#include <hip/hip_runtime.h>

#include <source_location>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

namespace fenceline::device {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The line that an error names. Callers leave it at its default.
using Caller = std::source_location;

// Throws an Error for any status but hipSuccess.
void check(hipError_t status, Caller caller = Caller::current());

namespace detail {

constexpr const char* kNoGpu = "no GPU was found";
// Throws an Error that begins with kNoGpu if there is none.
int count_gpus();

// "ring.hip:52"
std::string place_of(Caller caller);
// "0, 2, 3"
std::string list_of(const std::vector<int>& ranks);
std::string name_of(const std::type_info& type);

}  // namespace detail
}  // namespace fenceline::device
