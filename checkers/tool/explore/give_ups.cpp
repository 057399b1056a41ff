#include "checkers/tool/explore/give_ups.h"

namespace fenceline {
namespace {

// Ranks that run the same code need not all be tried, but one may check less than another.
constexpr size_t kGpusForEachWait = 2;

}  // namespace

void GiveUps::note(const Schedule& schedule, const RunResult& result) {
  for (const BoundedWaits& waits : result.bounded_waits) {
    std::vector<uint32_t>& gpus = tried_on_[waits.site];
    if (gpus.size() == kGpusForEachWait || std::ranges::count(gpus, waits.device) != 0) continue;
    gpus.push_back(waits.device);
    for (const uint64_t wait : std::set{waits.first, waits.last}) {
      for (const bool peers_catch_up : {true, false})
        planned_.emplace_back(schedule).give_up = {wait, peers_catch_up};
    }
  }
}

}  // namespace fenceline
