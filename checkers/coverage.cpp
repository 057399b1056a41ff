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

std::vector<SiteId> Coverage::launched_sites() const {
  std::vector<SiteId> all;
  for (const KernelInfo* kernel : launched_) {
    for (uint32_t i = 0; i < kernel->sites; ++i) all.push_back(SiteId{kernel->first_site + i});
  }
  return all;
}

SiteCoverage Coverage::sites() const {
  SiteCoverage all;
  for (const SiteId id : launched_sites()) {
    const Op op = findings_.sites[id].op;
    if (is_atomic(op) || op == Op::kFence || op == Op::kBarrier) all[describe(id)] |= reached(id);
  }
  return all;
}

std::vector<SyncSite> Coverage::executed() const {
  std::vector<SyncSite> all;
  for (const SiteId id : launched_sites()) {
    const Site& site = findings_.sites[id];
    if (!reached(id) && site.op != Op::kOrderTransfers) continue;
    all.push_back(
        {id,
         site.op,
         {site.order, site.failure_order, site.scope},
         site.op == Op::kOrderTransfers ? site.text : "",
         (site.is_volatile && site.order == Order::kRelaxed) || site.reduction != Reduction::kNone,
         findings_.sites.stack(id)});
  }
  return all;
}

}  // namespace fenceline
