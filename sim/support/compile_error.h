// How a build fails.
#pragma once

#include <stdexcept>
#include <string>

namespace fenceline {

// The message is ready to show. For a fault in the source it is clang's own.
class CompileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws a CompileError that names Fenceline.
[[noreturn]] inline void refuse_request(const std::string& why) {
  throw CompileError("fenceline: " + why + "\n");
}

}  // namespace fenceline
