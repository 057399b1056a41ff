#include "checkers/progress/barriers.h"

#include <fmt/core.h>
#include <ranges>

namespace fenceline {

// Whole wavefronts may meet at different bare s_barriers, but not at different __syncthreads.
void BarrierChecker::on_barrier(const Group& /*group*/, std::span<const LanesAt> arrivals) {
  const LanesAt* first = nullptr;
  for (const LanesAt& arrival : arrivals) {
    if (arrival.lanes == 0 || !findings_.sites.is_syncthreads(arrival.site)) continue;
    if (!first) first = &arrival;
    if (arrival.site != first->site) return report(*first, arrival);
  }
}

void BarrierChecker::on_barrier_bypassed(const LanesAt& waiting, const LanesAt& others) {
  report(waiting, others);
}

void BarrierChecker::report(const LanesAt& waiting, const LanesAt& others) {
  Finding* finding = findings_.add(Kind::kBarrierDivergence, waiting.site, others.site);
  if (!finding) return;
  const bool at_barrier = findings_.sites[others.site].op == Op::kBarrier;
  const std::string line = findings_.line_of(waiting.site);
  finding->cause = at_barrier ? "different-barriers" : "barrier-skipped";
  finding->message =
      at_barrier
          ? "barrier divergence: threads of one workgroup wait at different barriers"
          : "barrier divergence: some lanes of a wavefront go round a barrier that others wait at";
  finding->locations = {
      findings_.at(roles::kBarrier, {waiting.first_thread(), waiting.site}),
      findings_.at(at_barrier ? roles::kBarrier : "bypass", {others.first_thread(), others.site})};
  finding->fixes = {
      fmt::format("make every thread that has not returned reach the barrier at {} by the"
                  " same calls, for example by moving it out of its branch",
                  line)};
  if (!before_divergence_) {
    const auto keys = std::views::keys(races_.races());
    before_divergence_.emplace(keys.begin(), keys.end());
  }
  // Threads that race on a condition see different values, and go different ways.
  const KernelInfo* kernel = findings_.registry.activity_of(group_of(waiting.wave)).kernel;
  for (const auto& [key, reported] : races_.races()) {
    for (const RacingAccess& access : {reported.race.earlier, reported.race.later}) {
      if (before_divergence_->contains(key) && findings_.sites[access.where.site].steers_barrier &&
          findings_.registry.activity_of(access.where.thread.group()).kernel == kernel)
        finding->follows = key;
    }
  }
  // After one mismatch, every later barrier of the kernel is out of step too.
  finding->faults = {{.type = Fault::Type::kBarriers, .name = kernel->symbol}};
}

}  // namespace fenceline
