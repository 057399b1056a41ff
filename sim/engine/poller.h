// Decides when a loop is waiting, and watches what it waits on.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/engine/memory/allocation.h"

namespace fenceline {

class Scheduler;

// One for each wavefront and host thread. The compiler says whether an iteration left unchanged
// the private state that steers the loop. The poller then records the next iteration: if that
// one changes nothing either, and all that it read still holds, every later one would be the same.
class Poller {
 public:
  struct Read {
    Allocation* allocation;
    uint64_t offset;
    uint64_t value;
    uint32_t size;
    SiteId site;
  };
  // What an idle iteration depended on besides memory.
  struct Needs {
    bool barrier = false;
    bool clock = false;
  };

  bool recording() const { return !probes_.empty(); }
  // Whether the thread has had no effect on others since its last back edge.
  bool quiet() const { return recording() && !probes_.back().invalidated; }

  void note_read(Allocation& allocation, uint64_t offset, uint64_t size, SiteId site);
  void note_needs(Needs needs);
  // The iteration changed something, or read a value that was not the newest.
  void invalidate();
  // Forgets the loops whose back edges come before `position`.
  void leave_loops_before(uint32_t position) {
    while (recording() && probes_.back().position < position) {
      drop_probe();
      if (!recording()) shorten_naps();  // The next wait has a deadline of its own.
    }
  }

  // Starts recording a loop that the engine itself runs, which has no back edge to say so.
  void enter_loop() { probes_.push_back({.first_read = reads_.size()}); }

  // Called at a back edge. `context` must be equal at both ends of the recorded iteration.
  bool idle(uint32_t position, bool unchanged, uint64_t context);
  Needs needs() const { return probes_.back().needs; }

  // After an idle iteration: makes a change to anything that it read wake the task. So does the end
  // of a nap if it read the clock, and that of the `budget` of iterations that it has left. Returns
  // whether it may thus end by itself.
  bool watch(Task& task, Scheduler& scheduler, uint64_t budget = abi::kNoBudget);
  // Makes a change to any of these wake the task.
  void watch_reads(Task& task, std::span<const Read> reads);
  // Once the task has woken: how many iterations it would have made in the meantime.
  uint64_t take_skipped(Task& task, Nanoseconds now);
  // At each back edge of a loop that counts. One that sleeps takes that long for an iteration.
  void note_iteration(Nanoseconds now) {
    iteration_ = std::max(now - std::exchange(iteration_end_, now), kPollTime);
  }
  void unwatch(Task& task);
  std::span<const Read> watched() const { return watched_; }

  // An iteration has changed its variables, if only by a reading of the clock. It may be counting
  // its deadlines, so the days after which it is taken to hang begin anew.
  void note_change() { nap_ = std::min(nap_, kLongestNapAfterChange); }
  void shorten_naps() { nap_ = kShortestNap; }

  // Starts recording the next iteration of the innermost loop.
  void restart(uint64_t context);

 private:
  static constexpr Nanoseconds kPollTime = 1000;
  static constexpr Nanoseconds kShortestNap = 1000;
  static constexpr Nanoseconds kLongestNap = Nanoseconds{1} << 48;
  static constexpr Nanoseconds kLongestNapAfterChange = Nanoseconds{1} << 38;

  struct Probe {
    uint32_t position = 0;
    uint64_t context = 0;
    size_t first_read = 0;
    Needs needs;
    bool invalidated = false;
  };

  // When a loop that waits on the clock should look again. Its deadline is not known, so naps grow
  // by a quarter: it is met soon and not overshot by much. Empty once the loop has waited for days
  // of virtual time, as it will then not end by itself.
  std::optional<Nanoseconds> next_nap() {
    nap_ += nap_ / 4;
    return nap_ < kLongestNap ? std::optional(nap_) : std::nullopt;
  }
  void drop_probe();

  std::vector<Probe> probes_;  // Outermost loop first.
  std::vector<Read> reads_;
  std::vector<Read> watched_;
  Nanoseconds nap_ = kShortestNap;
  uint64_t budget_ = abi::kNoBudget;
  Nanoseconds iteration_ = kPollTime;
  Nanoseconds iteration_end_ = 0;
};

}  // namespace fenceline
