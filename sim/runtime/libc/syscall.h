// System calls that go round the C library, whose `syscall` the runtime replaces.
#pragma once

#include <array>
#include <cerrno>
#include <type_traits>

namespace fenceline {

// Returns the kernel's result, which is minus the error number on failure.
inline long raw_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  long result = 0;
  asm volatile("mov %5, %%r10\n mov %6, %%r8\n mov %7, %%r9\n syscall"
               : "=a"(result)
               : "a"(number), "D"(a), "S"(b), "d"(c), "r"(d), "r"(e), "r"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  return result;
}

// Turns such a result into the C library's.
inline long with_errno(long result) {
  if (result >= 0 || result <= -4096) return result;
  errno = static_cast<int>(-result);
  return -1;
}

template <class... Arguments>
long raw_syscall(long number, Arguments... arguments) {
  const auto to_long = []<class T>(T value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      return static_cast<long>(value);
    } else {
      return reinterpret_cast<long>(value);
    }
  };
  const std::array<long, 6> all{to_long(arguments)...};
  return raw_syscall6(number, all[0], all[1], all[2], all[3], all[4], all[5]);
}

}  // namespace fenceline
