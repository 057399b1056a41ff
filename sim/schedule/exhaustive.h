// Visits every behaviour of a program, by dynamic partial-order reduction with source sets and
// sleep sets (Abdulla, Aronis, Jonsson and Sagonas, 2014).
#pragma once

#include <optional>
#include <set>

#include "sim/schedule/scripted.h"

namespace fenceline {

class ExhaustiveSearch {
 public:
  // Takes the recording of the last script, which is the empty one at first. Returns the next
  // script, or nothing once the search is complete.
  std::optional<Script> advance(const std::vector<RecordedStep>& steps);

 private:
  // The state before one step of the current schedule.
  struct Node {
    RecordedStep step;
    Footprint explored;  // Of the step, over the values that it has taken so far.
    std::set<TaskId> to_explore;
    std::vector<Sleeper> asleep;  // On entry, and then those explored from here.
  };

  void extend(const std::vector<RecordedStep>& steps);
  void plan_reversals(size_t first_new);
  void plan_cut_off_tasks();
  Script script_with_last(ScriptStep last) const;

  std::vector<Node> path_;
};

}  // namespace fenceline
