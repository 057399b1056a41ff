#include "../error.h"

#include <cxxabi.h>

#include <memory>

namespace fenceline::device {

void check(hipError_t status, Caller caller) {
  if (status == hipSuccess) return;
  (void)hipGetLastError();  // The exception carries it from here on.
  throw Error("a HIP call at " + detail::place_of(caller) + " failed with " +
              hipGetErrorName(status));
}

int detail::count_gpus() {
  int gpus = 0;
  if (hipGetDeviceCount(&gpus) == hipSuccess && gpus > 0) return gpus;
  throw Error(kNoGpu + std::string(", so nothing ran. Fenceline checks the source without one"));
}

std::string detail::place_of(Caller caller) {
  const std::string file = caller.file_name();
  return file.substr(file.rfind('/') + 1) + ":" + std::to_string(caller.line());
}

std::string detail::list_of(const std::vector<int>& ranks) {
  std::string text;
  for (const int rank : ranks) text += (text.empty() ? "" : ", ") + std::to_string(rank);
  return text;
}

std::string detail::name_of(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

}  // namespace fenceline::device
