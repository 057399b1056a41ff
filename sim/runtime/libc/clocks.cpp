// Virtual time, sleeps and yields for host threads.
#include "sim/runtime/libc/clocks.h"

#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include "sim/engine/machine.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/port.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

constexpr Nanoseconds kSecond = 1'000'000'000;
constexpr Nanoseconds kNever = Nanoseconds{1} << 62;
constexpr Nanoseconds kClockReadTime = 1000;
constexpr uint64_t kReadsOfAWait = 32;

// What the clock shows when the run begins. It is the same in every run.
Nanoseconds epoch_of(clockid_t clock) {
  const bool calendar = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return (calendar ? 1'700'000'000 : 1000) * kSecond;
}

Nanoseconds read_clock(Machine& machine, clockid_t clock) {
  HostThread& host = machine.host();
  machine.note_order_observed();
  host.poller.note_needs({.clock = true});
  if (Repetition* repetition = machine.livelocks().repetition()) repetition->note_clock();
  // A loop that calls other functions is never seen to wait, but it may have a deadline all the
  // same.
  TimeOuts& time_outs = machine.scheduler().time_outs;
  if (++host.clock_reads % kReadsOfAWait == 0)
    time_outs.begin_wait(host.thread(), host.where().site);
  if (time_outs.hurries(host) && !host.poller.recording())
    machine.scheduler().pass_time(time_outs.next_stride());
  if (!Process::of(machine).is_interpreter()) host.spin();
  // In a loop that may be waiting it stands still, so that the loop is seen to be idle.
  if (!host.poller.recording() || host.spins == 0) machine.scheduler().pass_time(kClockReadTime);
  return epoch_of(clock) + machine.scheduler().now();
}

void sleep_until(Machine& machine, std::optional<Nanoseconds> deadline) {
  HostThread& host = machine.host();
  host.spin();
  host.wait_until({.call = "sleep", .deadline = deadline, .is_sleep = true}, [] { return false; });
}

}  // namespace

Nanoseconds duration_of(const timespec& time) {
  if (time.tv_sec < 0) return 0;
  const auto seconds = static_cast<Nanoseconds>(time.tv_sec);
  return seconds >= kNever / kSecond ? kNever : seconds * kSecond + time.tv_nsec;
}

std::optional<Nanoseconds> deadline_of(clockid_t clock, const timespec* time) {
  if (!time || duration_of(*time) >= kNever) return std::nullopt;
  return std::max(duration_of(*time), epoch_of(clock)) - epoch_of(clock);
}

}  // namespace fenceline

using fenceline::current_machine;
using fenceline::kSecond;
using fenceline::Machine;

FENCELINE_EXPORT int clock_gettime(clockid_t clock, timespec* time) noexcept {
  Machine* machine = current_machine();
  if (!machine) return FENCELINE_REAL(clock_gettime)(clock, time);
  const fenceline::Nanoseconds now = fenceline::read_clock(*machine, clock);
  const timespec shown{static_cast<time_t>(now / kSecond), static_cast<long>(now % kSecond)};
  *time = shown;
  return 0;
}

FENCELINE_EXPORT int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

FENCELINE_EXPORT time_t time(time_t* result) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (result) *result = now.tv_sec;
  return now.tv_sec;
}

FENCELINE_EXPORT clock_t clock() noexcept {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<clock_t>(fenceline::duration_of(now) / (kSecond / CLOCKS_PER_SEC));
}

FENCELINE_EXPORT int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                                     timespec* remaining) {
  Machine* machine = current_machine();
  if (!machine) return FENCELINE_REAL(clock_nanosleep)(clock, flags, time, remaining);
  fenceline::sleep_until(*machine,
                         (flags & TIMER_ABSTIME) != 0
                             ? fenceline::deadline_of(clock, time)
                             : machine->scheduler().now() + fenceline::duration_of(*time));
  return 0;
}

FENCELINE_EXPORT int nanosleep(const timespec* time, timespec* remaining) {
  return clock_nanosleep(CLOCK_MONOTONIC, 0, time, remaining) == 0 ? 0 : -1;
}

FENCELINE_EXPORT int usleep(useconds_t microseconds) {
  const timespec time{microseconds / 1'000'000, microseconds % 1'000'000 * 1000L};
  return nanosleep(&time, nullptr);
}

FENCELINE_EXPORT unsigned sleep(unsigned seconds) {
  const timespec time{seconds, 0};
  nanosleep(&time, nullptr);
  return 0;
}

FENCELINE_EXPORT int sched_yield() noexcept {
  if (Machine* machine = current_machine()) machine->host().spin();
  return 0;
}

double fenceline::seconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}
