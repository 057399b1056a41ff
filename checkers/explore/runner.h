// Whatever runs a program's schedules, with the same outcome for any number of jobs.
#pragma once

#include <sched.h>

#include <functional>

#include "checkers/explore/protocol.h"

namespace fenceline {

constexpr uint32_t kMaxJobs = 256;

inline uint32_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::min<uint32_t>(CPU_COUNT(&cores), kMaxJobs);
}

class Runner {
 public:
  using MakeRequest = std::function<RunRequest(uint64_t index)>;
  // Returns whether to go on.
  using TakeResult = std::function<bool(uint64_t index, RunResult result)>;

  virtual ~Runner() = default;

  // Empty if interrupted.
  virtual std::optional<RunResult> run(const RunRequest& request) = 0;

  // Runs the requests from `first` up to `end`. Results are taken one at a time and in order, up to
  // the first that `take` refuses to go on from, or an interrupt.
  virtual void run_all(uint64_t first, uint64_t end, const MakeRequest& make,
                       const TakeResult& take) = 0;

  // Turns a crash's return addresses into its location.
  virtual void locate_crash(Finding& /*finding*/) const {}
};

}  // namespace fenceline
