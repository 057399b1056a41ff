// The moments of a trace that have been chosen for a timeline.
#pragma once

#include "checkers/report/diagrams/diagrams.h"

namespace fenceline {

class Selection {
 public:
  Selection(const Findings& findings, const Trace& trace) : findings_(findings), trace_(trace) {}

  // Adding one again changes nothing.
  void add(const Step& step);
  void add(const Trace::Landmark& landmark);
  // Adds its locations, and the order that two of them lack. Returns each workgroup's last tick.
  std::map<GroupId, size_t> add(FindingAt found);

  // The signal from another workgroup that the step read, or null.
  const Step* signal_seen_by(const Step& step) const;
  size_t size() const { return marks_.size(); }
  size_t last_tick() const { return marks_.empty() ? 0 : marks_.rbegin()->first.first; }

  // Joins each wait to the signal that it saw, if both were chosen.
  Diagram finish() &&;

 private:
  // A tick, and a rank within it. Plain accesses have no tick, and go before the next.
  using Key = std::pair<size_t, uint32_t>;
  static constexpr uint32_t kTickItself = UINT32_MAX;

  Key add(const Location& location, size_t until);
  const Step* read_by(const Step& step) const;
  const Step* step_of(const Actor& actor, size_t until) const;
  size_t tick_of_plain_access(const Actor& actor, size_t until) const;

  const Findings& findings_;
  const Trace& trace_;
  std::map<Key, Mark> marks_;
  std::vector<const Step*> steps_;
  std::vector<std::pair<Key, Key>> unordered_;
};

}  // namespace fenceline
