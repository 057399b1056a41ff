#include "checkers/causes/repairs.h"

#include <fmt/core.h>

namespace fenceline {

std::vector<Override> Repairs::add(SiteId id, Order order, Scope scope) {
  std::vector<Override> changes;
  const Frame* frame = sites_.user_frame(id);
  finding_.faults.push_back(findings_.fault_at(Fault::Type::kSynchronization, id));
  if (std::ranges::count(repaired_, id) == 0) repaired_.push_back(id);
  for (uint32_t other = 1; other < sites_.size(); ++other) {
    const Site& site = sites_[SiteId{other}];
    const Frame* there = site.op == sites_[id].op ? sites_.user_frame(SiteId{other}) : nullptr;
    const bool same_source = frame && there && there->line == frame->line &&
                             there->column == frame->column && there->file == frame->file;
    if (SiteId{other} != id && !same_source) continue;
    strengthen(changes, {SiteId{other}, site.order, site.scope});
    strengthen(changes, {SiteId{other}, order, scope});
  }
  for (const Override& change : changes) strengthen(finding_.repair, change);
  return changes;
}

// In the words of the device library if the operation is one of its calls, and otherwise HIP's.
std::string Repairs::describe_change(SiteId id, const Override& change) const {
  constexpr std::array kHipOrders{"", "__ATOMIC_ACQUIRE", "__ATOMIC_RELEASE", "__ATOMIC_ACQ_REL",
                                  ""};
  constexpr std::array kOrders{"", "Order::kAcquire", "Order::kRelease", "Order::kAcqRel", ""};
  constexpr std::array kScopes{"", "Scope::kWavefront", "Scope::kWorkgroup", "Scope::kAgent",
                               "Scope::kSystem"};
  const Site& site = sites_[id];
  const bool library = std::ranges::any_of(sites_.stack(id), &Frame::library);
  std::string how;
  if (change.order != site.order) {
    how = (library ? kOrders : kHipOrders)[raw(change.order)];
    if (site.is_volatile) how.insert(0, "an atomic with ");
  }
  if (change.scope == site.scope) return how;
  if (!how.empty()) how += " at ";
  return how + (library ? kScopes[raw(change.scope)] : fmt::format("{} scope", name(change.scope)));
}

void Repairs::describe() {
  for (const SiteId id : repaired_) {
    const Site& site = sites_[id];
    const Override& change = *std::ranges::find(finding_.repair, id, &Override::site);
    const std::string how = describe_change(id, change);
    std::string fix = fmt::format(
        fmt::runtime(change.order == site.order ? "give the {} at {} {}" : "make the {} at {} {}"),
        name(site.op), findings_.line_of(id), how);
    if (std::ranges::count(finding_.fixes, fix) == 0) finding_.fixes.push_back(std::move(fix));
  }
}

}  // namespace fenceline
