#include "sim/runtime/watchdog.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "sim/support/system_limit.h"

namespace fenceline {
namespace {

rusage own_usage() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

// To any file or stream.
uint64_t bytes_written() {
  constexpr std::string_view kField = "wchar: ";
  std::array<char, 256> text{};
  const int file = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t size = read(file, text.data(), text.size() - 1);
  close(file);
  const char* field = size > 0 ? std::strstr(text.data(), kField.data()) : nullptr;
  return field ? std::strtoull(field + kField.size(), nullptr, 10) : 0;
}

}  // namespace

void start_ticks() {
  constexpr timeval kTick{0, 20'000};
  const itimerval ticks{kTick, kTick};
  setitimer(ITIMER_PROF, &ticks, nullptr);
}

uint64_t peak_memory_mib() { return own_usage().ru_maxrss >> 10; }

std::optional<LimitReached> exceeded_limit(const MachineOptions& limits) {
  using enum LimitReached::Which;
  const rusage usage = own_usage();
  timeval time{};
  timeradd(&usage.ru_utime, &usage.ru_stime, &time);
  if (limits.max_seconds != 0 && time.tv_sec >= limits.max_seconds)
    return LimitReached{kSeconds, limits.max_seconds};
  // At that limit it would be killed without a word.
  constexpr double kMargin = 0.2;
  if (const auto seconds = system_limit(RLIMIT_CPU);
      seconds &&
      static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6 + kMargin >=
          static_cast<double>(*seconds))
    return LimitReached{kSystemSeconds, *seconds};
  if (limits.max_memory != 0 && peak_memory_mib() >= limits.max_memory)
    return LimitReached{kMemory, limits.max_memory};
  if (limits.max_output != 0 && bytes_written() >> 20 >= limits.max_output)
    return LimitReached{kOutput, limits.max_output};
  return std::nullopt;
}

}  // namespace fenceline
