#include "checkers/coverage.h"

#include <fmt/core.h>

namespace fenceline {

void Coverage::on_barrier(const Group& /*group*/, std::span<const LanesAt> arrivals) {
  for (const LanesAt& lanes : arrivals) reach(lanes.site);
}

void Coverage::on_activity_started(ActivityId activity, const VectorClock& /*start*/) {
  const Activity& started = findings_.registry[activity];
  if (!started.kernel) return;
  launched_.insert(started.kernel);
  gpus_.insert(started.device);
  ++launches_;
}

Basis Coverage::basis() const {
  return {launches_, static_cast<uint32_t>(launched_.size()), static_cast<uint32_t>(gpus_.size())};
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
    for (uint32_t i = 0; i < kernel->sites; ++i) {
      const SiteId id{kernel->first_site + i};
      const Op op = findings_.sites[id].op;
      if (is_atomic(op) || op == Op::kFence || op == Op::kBarrier) all[describe(id)] |= reached(id);
    }
  }
  return all;
}

std::vector<SyncSite> Coverage::executed() const {
  std::vector<SyncSite> all;
  for (const KernelInfo* kernel : launched_) {
    std::map<std::string, uint32_t> by_place;
    for (uint32_t i = 0; i < kernel->sites; ++i) {
      const SiteId id{kernel->first_site + i};
      const Site& site = findings_.sites[id];
      if (site.op < Op::kOrderTransfers || site.op > Op::kBarrier) continue;
      SyncSite one{
          id,
          site.op,
          {site.order, site.failure_order, site.scope},
          site.op == Op::kOrderTransfers ? site.text : "",
          (site.is_volatile && site.order == Order::kRelaxed) || site.reduction != Reduction::kNone,
          findings_.sites.stack(id)};
      std::string place;
      for (const Frame& frame : one.stack)
        place += fmt::format("{}:{}:{};", frame.file, frame.line, frame.column);
      one.ordinal = by_place[place]++;
      if (reached(id) || site.op == Op::kOrderTransfers) all.push_back(std::move(one));
    }
  }
  return all;
}

}  // namespace fenceline
