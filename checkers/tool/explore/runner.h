// Whatever runs a program's schedules, with the same outcome for any number of jobs.
#pragma once

#include <functional>

#include "checkers/tool/worker/protocol.h"

namespace fenceline {

class Runner {
 public:
  using MakeRequest = std::function<RunRequest(uint64_t index)>;
  // Returns whether to go on.
  using TakeResult = std::function<bool(uint64_t index, RunResult result)>;

  virtual ~Runner() = default;

  // After an interrupt it has what was found so far, and is empty if that is nothing.
  virtual std::optional<RunResult> run(const RunRequest& request) = 0;

  // About this many will follow the next one. What is slow to start can do so meanwhile.
  virtual void prepare_for(uint64_t /*schedules*/) {}

  // Runs the requests from `first` up to `end`. Results are taken one at a time and in order, up to
  // the first that `take` refuses to go on from, or an interrupt.
  virtual void run_all(uint64_t first, uint64_t end, const MakeRequest& make,
                       const TakeResult& take) = 0;

  // Turns a crash's return addresses into its location.
  virtual void locate_crash(Finding& /*finding*/) const {}
};

}  // namespace fenceline
