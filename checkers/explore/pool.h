// Spreads schedules over workers, with the same outcome for any number of them.
#pragma once

#include <memory>

#include "checkers/explore/worker.h"

namespace fenceline {

class Pool {
 public:
  using MakeRequest = std::function<RunRequest(uint64_t index)>;
  // Returns whether to go on.
  using TakeResult = std::function<bool(uint64_t index, RunResult result)>;

  Pool(const Subject& subject, uint32_t jobs) : subject_(subject), workers_(jobs) {}

  // Empty if interrupted.
  std::optional<RunResult> run(const RunRequest& request);

  // Runs the requests from `first` up to `end`. Results are taken one at a time and in order, up to
  // the first that `take` refuses to go on from, or an interrupt.
  void run_all(uint64_t first, uint64_t end, const MakeRequest& make, const TakeResult& take);

 private:
  Worker& worker(size_t index);

  const Subject& subject_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace fenceline
