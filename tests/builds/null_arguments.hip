// Calls each named HIP function with null for all of its arguments, and for all but one.
#include <dlfcn.h>
#include <hip/hip_runtime.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <tuple>

namespace {

// More than any call takes, so that structures which are passed on the stack are zeros too.
using Arguments = std::array<uintptr_t, 32>;
constexpr size_t kInRegisters = 6;

}  // namespace

int main(int count, char** names) {
  int failures = 0;
  for (int i = 1; i < count; ++i) {
    void* function = dlsym(RTLD_DEFAULT, names[i]);
    const auto call = [&](auto... all) {
      failures += reinterpret_cast<int (*)(decltype(all)...)>(function)(all...) != 0;
    };
    std::puts(names[i]);
    std::apply(call, Arguments{});
    // These would run the memory as code.
    if (std::strstr(names[i], "Callback") || std::strstr(names[i], "HostFunc")) continue;
    for (size_t place = 0; place < kInRegisters; ++place) {
      static std::array<uint64_t, 512> memory;
      memory = {};
      Arguments arguments{};
      arguments[place] = reinterpret_cast<uintptr_t>(memory.data());
      std::apply(call, arguments);
    }
  }
  return failures > count ? 0 : 1;
}
