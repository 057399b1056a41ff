// Chooses the schedules in which a wait with a bound gives up. Each repeats one that has run, up to
// a wait that it had, so a program without such waits gets none.
#pragma once

#include "checkers/tool/worker/protocol.h"

namespace fenceline {

class GiveUps {
 public:
  void note(const Schedule& schedule, const RunResult& result);
  const std::vector<Schedule>& planned() const { return planned_; }

 private:
  std::map<SiteId, std::vector<uint32_t>> tried_on_;  // The GPUs, for each site.
  std::vector<Schedule> planned_;
};

}  // namespace fenceline
