// Tells whether loops that are never idle do anything that they have not done before.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sim/engine/poller.h"
#include "sim/schedule/policy.h"
#include "sim/schedule/task.h"

namespace fenceline {

// A round of a loop is known by the private state that steers it, and by what its task has last
// written to the bytes that anyone reads. A round or a content of those bytes that has not been
// seen before is news. Tasks are followed one by one, because
// a schedule takes them through too many joint states.
class Repetition {
 public:
  // One task, in the first loop that it reports, until it leaves that.
  struct Runner {
    // Once it has made this many rounds, it has been through all of its states.
    uint64_t lap() const { return period + 2; }

    Task* task = nullptr;
    std::optional<abi::LoopId> loop;
    uintptr_t frame = 0;  // Of a host thread's loop. What lies below it ends with each round.
    SiteId site = kNoSite;
    LaneMask lanes = 0;
    uint64_t wanted = 0;
    std::vector<Poller::Read> reads;  // The first few.
    bool reads_clock = false;
    std::map<uintptr_t, uint64_t> fresh;  // The sizes of what it has allocated in this round.
    uint64_t state = 0;                   // Of its latest round.
    bool repeats = false;                 // Its latest round was no news.

    std::unordered_set<uint64_t> states;
    std::array<uint32_t, kWaveSize> states_of{};  // By lane, as is the next.
    std::array<uint32_t, kWaveSize> rounds_of{};
    uint64_t period = 0;  // These two are the most of any lane.
    uint64_t rounds = 0;
    uint64_t rounds_at_news = 0;
    uint64_t memory_news = 0;  // How much of that it has caught up with.

    uint64_t steps = 0;
    uint64_t steps_at_round = 0;
    uint64_t longest_round = 0;  // In steps.
    uint64_t last_pass = 0;      // For Livelocks.
  };

  // All that follows is this task's doing.
  Runner& begin_step(Task& task, ProcessId process);

  void add_state(uint64_t bits) { state_ = scramble(state_ ^ bits); }
  void note_round(abi::LoopId loop, uint32_t lane, SiteId site, uintptr_t frame);
  void note_exit(abi::LoopId loop);
  // The task has called code that may do anything, and leave the loop by an exception too.
  void note_unknown_call();
  // Of the host's heap. What a round allocates and frees again is no part of its state.
  void note_allocation(uintptr_t address, uint64_t size);
  void note_free(uintptr_t address);
  void note_clock() { current_->reads_clock = true; }
  void note_back_edge(SiteId site, uint64_t wanted) {
    if (site == current_->site) current_->wanted = wanted;
  }
  // `allocation` is null for memory that the engine knows nothing of.
  void note_read(Allocation* allocation, uintptr_t address, uint64_t size, SiteId site);
  // Just before memory changes.
  void note_write(uintptr_t address, uint64_t size);

  // Whether it has been through all of its states since the latest news that could affect it.
  bool is_cyclic(const Runner& runner) const {
    return runner.memory_news == memory_news_ &&
           runner.rounds - runner.rounds_at_news >= runner.lap();
  }
  bool is_cyclic(const Task& task) const;
  // Those that read the clock have to show again that they are cyclic.
  void note_time_jump();

  // A hash of all tasks' latest rounds, and of the memory that they read.
  uint64_t joint_state() const;
  bool has_rounds() const { return has_rounds_; }
  uint64_t news() const { return news_; }
  uint64_t memory_news() const { return memory_news_; }
  // So much memory is in use that this is work.
  bool has_overflowed() const { return overflowed_; }
  const std::map<TaskId, Runner>& runners() const { return runners_; }

  // With their present values. A host thread is taken to read what copies do.
  std::vector<Poller::Read> reads_of(const Runner& runner) const;
  bool keeps_changing(uintptr_t address, uint32_t size) const;

 private:
  ProcessId process_{};  // Of the running task.
  // The bytes of one aligned word, with all bits set in each.
  struct Bytes {
    uintptr_t word = 0;
    uint64_t mask = 0;
  };

  struct Observed {
    uint64_t mask = 0;
    uint64_t changed = 0;
  };

  // What one wavefront, or the host and its copies, has written.
  struct Writer {
    std::unordered_map<uint64_t, uint64_t> latest;  // Hashes of values, by those of their places.
    uint64_t contents = 0;                          // Of all that.
    std::unordered_set<uint64_t> seen;
  };

  template <class Visit>
  void for_each_word(uintptr_t address, uint64_t size, const Visit& visit);
  bool is_transient(uintptr_t address) const;
  void settle();
  void start_afresh();
  void note_memory_news() {
    ++memory_news_;
    ++news_;
  }

  std::map<TaskId, Runner> runners_;
  std::map<std::optional<TaskId>, Writer> writers_;
  Runner* current_ = nullptr;
  const Runner* host_ = nullptr;  // The latest host thread to allocate.
  Writer* writer_ = nullptr;
  std::unordered_map<uintptr_t, Observed> observed_;
  std::vector<std::pair<Bytes, uint64_t>> unsettled_;  // The latest write, and what it replaces.
  std::vector<Poller::Read> copied_;
  uint64_t memory_ = 0;  // A hash of the observed bytes.
  uint64_t state_ = 0;
  uint64_t states_ = 0;
  uint64_t news_ = 0;
  uint64_t memory_news_ = 0;
  bool has_rounds_ = false;
  bool overflowed_ = false;
};

}  // namespace fenceline
