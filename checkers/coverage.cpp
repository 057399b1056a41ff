#include "checkers/coverage.h"

#include <fmt/core.h>

namespace fenceline {

void Coverage::on_barrier(const Group& /*group*/, std::span<const LanesAt> arrivals) {
  for (const LanesAt& lanes : arrivals) reach(lanes.site);
}

void Coverage::on_activity_started(ActivityId activity, const Clock& /*start*/) {
  if (const KernelInfo* kernel = findings_.roster[activity].kernel) launched_.insert(kernel);
}

// Instances of a template have the same words, and so count as one.
std::string Coverage::describe(SiteId site) const {
  std::string text;
  for (const Frame& frame : findings_.sites.stack(site)) {
    if (!frame.system)
      text += fmt::format("{}{}:{}", text.empty() ? "" : " from ", frame.file, frame.line);
  }
  const bool barrier = findings_.sites[site].op == Op::kBarrier;
  return fmt::format("{}: {}", text, barrier ? "barrier" : findings_.describe_operation(site));
}

SiteCoverage Coverage::sites() const {
  SiteCoverage all;
  for (const KernelInfo* kernel : launched_) {
    for (uint32_t id = kernel->first_site; id < kernel->first_site + kernel->sites; ++id) {
      const Op op = findings_.sites[SiteId{id}].op;
      if (!is_atomic(op) && op != Op::kFence && op != Op::kBarrier) continue;
      all[describe(SiteId{id})] |= id < reached_.size() && reached_[id];
    }
  }
  return all;
}

}  // namespace fenceline
