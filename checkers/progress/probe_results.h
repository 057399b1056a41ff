// What a probe shows: which writes would have ended the waits of a deadlock, had they run.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "checkers/progress/stalled_waits.h"
#include "checkers/progress/word_history.h"

namespace fenceline {

class ProbeResults {
 public:
  using Wait = StalledWaits::Wait;

  struct Ending {
    Wait wait;
    ThreadAt writer;
  };

  // The write of work that is held up by a wait which it would end, if only by way of others.
  struct HeldWriter {
    enum class Why : uint8_t { kNotResident, kQueued, kHostWaits };

    Why why = Why::kQueued;
    Ending ending;
    ActivityId
        holder{};  // The launch that it is behind, or the host thread that has yet to issue it.
  };

  // All of these outlive it.
  ProbeResults(const Findings& findings, const Stall& stall, const StalledWaits& waits,
               const WordHistory& history);

  void on_step(ProbeStep step);
  void on_write(const Access& access);

  // Nothing that the probe could still show would change the explanation.
  bool is_complete() const { return held_writer_ || !cycle_.empty() || is_spoiled_; }
  const std::optional<HeldWriter>& held_writer() const { return held_writer_; }
  // Each wait would be ended by the workgroup or host thread of the next, the last by the first's.
  const std::vector<Ending>& cycle() const { return cycle_; }
  bool has_released() const { return step_ == ProbeStep::kRelease; }
  // The write by which another waiting thread would end this wait, once its own had ended.
  const ThreadAt* awaited_from(const Wait& wait) const;

 private:
  struct Awaited {
    Wait wait;
    uint64_t value = 0;  // As real writes leave it.
    bool has_ended = false;
  };

  std::optional<uint64_t> value_after(const Access& access, const Awaited& awaited) const;
  bool counts_in_cycle(const Access& access, const Awaited& awaited) const;
  void note_arrival(const Ending& ending, uint64_t count);
  void note_release(const Ending& ending);
  void note_held_work(const Ending& ending);
  std::optional<HeldWriter> hold_on(const Ending& ending) const;
  bool has_gone_on(const HeldWriter& held) const;

  const Findings& findings_;
  const Stall& stall_;
  const WordHistory& history_;
  ProbeStep step_ = ProbeStep::kMoreRoom;
  std::multimap<uintptr_t, Awaited> awaited_;
  std::set<GroupId> waiting_;
  std::set<std::pair<GroupId, uintptr_t>> waiting_on_;
  const size_t known_activities_;

  std::set<ActivityId> ended_;  // Those with a wait that has.
  std::vector<HeldWriter> candidates_;
  // Of a workgroup that was not resident, at a count that the rest would complete.
  std::optional<HeldWriter> arrival_;

  std::optional<HeldWriter> held_writer_;
  std::map<GroupId, Ending> released_by_;
  std::vector<Ending> cycle_;
  bool is_spoiled_ = false;
};

}  // namespace fenceline
