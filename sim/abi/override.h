// Changes to a site's order and scope, by which a fix or a weaker form is tried without compiling.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/abi/site.h"

namespace fenceline {

// Runs a site with another order and scope than the source gives it. Single-thread scope removes a
// fence, a barrier, or a SHMEM-style fence or quiet.
struct Override {
  SiteId site = kNoSite;
  Order order = Order::kRelaxed;
  Scope scope = Scope::kSystem;
  std::optional<Order> failure_order;  // Without it, a compare-and-swap keeps its own.

  bool operator==(const Override&) const = default;
};

inline void apply(const Override& change, Site& site) {
  site.order = change.order;
  site.scope = change.scope;
  site.failure_order = change.failure_order.value_or(site.failure_order);
  if (site.op == Op::kBarrier && change.scope == Scope::kThread) site.op = Op::kFence;
}

// Adds a change to a list, keeping the stronger of it and any earlier one for its site.
inline void strengthen(std::vector<Override>& changes, const Override& change) {
  const auto same = std::ranges::find(changes, change.site, &Override::site);
  if (same == changes.end()) return changes.push_back(change);
  const bool both = (acquires(same->order) || acquires(change.order)) &&
                    (releases(same->order) || releases(change.order));
  same->order = std::max({same->order, change.order, both ? Order::kAcqRel : Order::kRelaxed});
  same->scope = std::max(same->scope, change.scope);
  same->failure_order = std::max(same->failure_order, change.failure_order);
}

}  // namespace fenceline
