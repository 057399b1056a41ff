// alarm, in virtual time.
#include <unistd.h>

#include <csignal>

#include "sim/runtime/endings.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

constexpr Nanoseconds kAlarmUnit = 1'000'000'000;

struct AlarmClock {
  std::optional<Nanoseconds> due;
  std::vector<Task*> sleeper;
  bool has_thread = false;
};

// The handler runs on a thread of its own. Without one, the program is not ended, so that the hang
// which the alarm guards against is reported.
[[noreturn]] void* ring_alarms(void* /*argument*/) {
  Machine& machine = *current_machine();
  auto& clock = Process::of(machine).state<AlarmClock>();
  while (true) {
    const std::optional<Nanoseconds> due = clock.due;
    if (machine.host().wait_until({.waiters = &clock.sleeper, .deadline = due, .is_sleep = true},
                                  [&] { return clock.due != due; }))
      continue;
    clock.due.reset();
    if (disposition_of(SIGALRM) == Disposition::kHandled) raise(SIGALRM);
  }
}

}  // namespace
}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT unsigned alarm(unsigned seconds) noexcept {
  Machine* machine = current_machine();
  if (!machine) return FENCELINE_REAL(alarm)(seconds);
  auto& clock = Process::of(*machine).state<AlarmClock>();
  machine->note_order_observed();
  const Nanoseconds now = machine->scheduler().now();
  const Nanoseconds left = std::max(clock.due.value_or(now), now) - now;
  clock.due = seconds == 0 ? std::nullopt : std::optional(now + seconds * kAlarmUnit);
  for (Task* thread : clock.sleeper) thread->wake();
  if (seconds != 0 && !std::exchange(clock.has_thread, true))
    machine->process().start_thread(ring_alarms, nullptr);
  return (left + kAlarmUnit - 1) / kAlarmUnit;
}
