// Spreads schedules over worker processes.
#pragma once

#include <memory>

#include "checkers/tool/explore/runner.h"
#include "checkers/tool/worker/worker.h"

namespace fenceline {

class Pool final : public Runner {
 public:
  Pool(const Subject& subject, uint32_t jobs) : subject_(subject), workers_(jobs) {}

  std::optional<RunResult> run(const RunRequest& request) override;
  void prepare_for(uint64_t schedules) override;
  void run_all(uint64_t first, uint64_t end, const MakeRequest& make,
               const TakeResult& take) override;
  void locate_crash(Finding& finding) const override;

 private:
  Worker& worker(size_t index);
  int start_workers(uint64_t schedules, uint64_t mib_for_each);

  const Subject& subject_;
  std::vector<std::unique_ptr<Worker>> workers_;
  bool uses_names_ = false;
  uint64_t peak_memory_ = 1;  // Of the schedules that ran alone, in MiB.
};

}  // namespace fenceline
