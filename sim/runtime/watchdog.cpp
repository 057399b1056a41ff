#include "sim/runtime/watchdog.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <sys/syscall.h>
#include <array>
#include <cstring>

#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"
#include "sim/support/system_limit.h"

namespace fenceline {
namespace {

rusage own_usage() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

// To any file or stream. It runs in a signal handler, and so avoids the runtime's own `open`.
uint64_t bytes_written() {
  constexpr std::string_view kField = "wchar: ";
  std::array<char, 256> text{};
  const long file = raw_syscall(SYS_open, "/proc/self/io", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t size = raw_syscall(SYS_read, file, text.data(), text.size() - 1);
  raw_syscall(SYS_close, file);
  const char* field = size > 0 ? std::strstr(text.data(), kField.data()) : nullptr;
  return field ? std::strtoull(field + kField.size(), nullptr, 10) : 0;
}

}  // namespace

void start_ticks() {
  constexpr timeval kTick{0, 20'000};
  const itimerval ticks{kTick, kTick};
  setitimer(ITIMER_PROF, &ticks, nullptr);
}

void stop_ticks() {
  constexpr itimerval kNever{};
  setitimer(ITIMER_PROF, &kNever, nullptr);
}

uint64_t peak_memory_mib(const ProcessGroup& group) {
  return std::max<uint64_t>(own_usage().ru_maxrss >> 10,
                            group.is_shared() ? group.file().bytes() >> 20 : 0);
}

std::optional<LimitReached> exceeded_limit(const Process& process) {
  constexpr uint64_t kMicroseconds = 1'000'000;
  const MachineOptions& limits = process.machine().options();
  using enum LimitReached::Which;
  const rusage usage = own_usage();
  timeval time{};
  timeradd(&usage.ru_utime, &usage.ru_stime, &time);
  process.lineage.microseconds = time.tv_sec * kMicroseconds + time.tv_usec;
  if (limits.max_seconds != 0 && process.group.microseconds() / kMicroseconds >= limits.max_seconds)
    return LimitReached{kSeconds, limits.max_seconds};
  // At that limit it would be killed without a word.
  constexpr double kMargin = 0.2;
  if (const auto seconds = system_limit(RLIMIT_CPU);
      seconds &&
      static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6 + kMargin >=
          static_cast<double>(*seconds))
    return LimitReached{kSystemSeconds, *seconds};
  if (limits.max_memory != 0 && peak_memory_mib(process.group) >= limits.max_memory)
    return LimitReached{kMemory, limits.max_memory};
  if (limits.max_output != 0 && bytes_written() >> 20 >= limits.max_output)
    return LimitReached{kOutput, limits.max_output};
  return std::nullopt;
}

}  // namespace fenceline
