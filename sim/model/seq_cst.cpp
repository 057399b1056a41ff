#include "sim/model/seq_cst.h"

namespace fenceline {
namespace {

// Narrower seq_cst operations count as workgroup scope, which only removes stale values.
constexpr std::array kOrderedScopes{Scope::kWorkgroup, Scope::kAgent, Scope::kSystem};

bool reaches(Scope scope, Scope level) { return level <= std::max(scope, Scope::kWorkgroup); }

// Where a clock keeps the number of the last fence that it knows in a scope instance.
uint64_t number_key(const ThreadRegistry& registry, const Place& place, Scope level) {
  const GroupId group = place.thread.group();
  if (level == Scope::kWorkgroup) {
    return clock_key::barrier(registry[group].timeline, group) + clock_key::kLastSlot;
  }
  return instance(place, level);  // Between the finished entries and those of groups.
}

}  // namespace

void SeqCstOrder::seq_cst_fence(const Lanes& lanes, Scope scope) {
  fence(lanes, Order::kSeqCst, scope);
  if (scope == Scope::kThread) return;

  const Thread first = lanes.thread(first_lane(lanes.mask));
  VectorClock clock = first.clock();
  const Time number = next_number();
  for (const Scope level : kOrderedScopes) {
    if (!reaches(scope, level)) break;
    TimeMap& fenced =
        level == Scope::kWorkgroup ? lanes.group.seq_cst : fenced_[instance(first.place(), level)];
    fenced = TimeMap::join(clock.before, fenced)
                 .with(number_key(lanes.group.registry, first.place(), level), number);
    clock.seen = TimeMap::join(clock.seen, fenced);
  }
  end_fence(lanes, clock, Order::kSeqCst, scope);
}

bool SeqCstOrder::binds(const Witness& witness, Thread reader, Order order, Scope scope) const {
  const ThreadRegistry& registry = reader.group().registry;
  const auto covers = [&](const TimeMap& map) {
    return !map.empty() && registry.unknown(witness.stamp, map) != witness.stamp.lanes;
  };
  const TimeMap& seen = reader.clock().seen;
  if (seen.empty() && order != Order::kSeqCst) return false;
  if (covers(seen)) return true;  // Fence to fence.

  for (const Scope level : kOrderedScopes) {
    const bool witness_in_order = witness.seq_cst_number != 0 && reaches(witness.scope, level);
    if (witness_in_order &&
        time_at(seen, number_key(registry, witness.place(), level)) > witness.seq_cst_number) {
      return true;  // Operation to fence.
    }
    if (order != Order::kSeqCst || !reaches(scope, level)) continue;
    const uint64_t own = instance(reader.place(), level);
    if (witness_in_order && instance(witness.place(), level) == own) return true;

    // Fence to operation.
    if (level == Scope::kWorkgroup && covers(reader.group().seq_cst)) return true;
    if (const auto found = fenced_.find(own); found != fenced_.end() && covers(found->second)) {
      return true;
    }
  }
  return false;
}

void SeqCstOrder::tidy() {
  for (auto& [instance, fenced] : fenced_) fenced = without_finished_groups(fenced, fenced);
}

}  // namespace fenceline
