// The C library's own functions, for the runtime that replaces some of them.
#pragma once

#include <dlfcn.h>

#include <ctime>
#include <optional>

#include "sim/engine/scheduler.h"

// The definition of `name` that the runtime's hides.
#define FENCELINE_REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

namespace fenceline {

// Returns the kernel's result, which is minus the error number on failure.
long raw_syscall6(long number, long a, long b, long c, long d, long e, long f);

template <class... Arguments>
long raw_syscall(long number, Arguments... arguments) {
  const auto to_long = []<class T>(T value) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<long>(value);
    } else {
      return reinterpret_cast<long>(value);
    }
  };
  const std::array<long, 6> all{to_long(arguments)...};
  return raw_syscall6(number, all[0], all[1], all[2], all[3], all[4], all[5]);
}

Nanoseconds duration_of(const timespec& time);
// The virtual time at which `clock` shows `time`. Empty for no time, or one too far off to come.
std::optional<Nanoseconds> deadline_of(clockid_t clock, const timespec* time);

}  // namespace fenceline
