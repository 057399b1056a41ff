#include "../group.h"

#include "state.h"

namespace fenceline::device {

Group::Group(World& world)
    : world_(&world), heap_(world.heap()), members_(detail::first_ranks(world.size())) {}

Group::Group(World& world, int color, Caller caller) : world_(&world), heap_(world.heap()) {
  const std::vector<int> colors = world.gather(color, caller);
  std::vector<uintptr_t> bases;
  for (int rank = 0; rank < world.size(); ++rank) {
    if (colors[rank] != color) continue;
    if (Rank(rank) == world.rank()) heap_.rank = Rank(static_cast<int>(bases.size()));
    bases.push_back(reinterpret_cast<uintptr_t>(detail::state_of(world).bases[rank]));
    members_ |= detail::RankMask{1} << rank;
  }
  heap_.ranks = static_cast<int>(bases.size());
  bases.resize(world.size());
  table_ = world.generate<uintptr_t>(bases.size(), [&](size_t i) { return bases[i]; }, caller);
  heap_.layout.bases = static_cast<char* const*>(table_);
}

Rank Group::rank_in_world(Rank member) const {
  if (member.index() < 0 || member.index() >= size()) {
    throw Error("there is no rank " + std::to_string(member.index()) + " in a group of " +
                std::to_string(size()));
  }
  detail::RankMask rest = members_;
  for (int skipped = 0; skipped < member.index(); ++skipped) rest &= rest - 1;
  return Rank(std::countr_zero(rest));
}

void Group::barrier(Caller caller) const {
  detail::state_of(*world_).drain(caller);
  agree("calls barrier", caller);
}

void Group::agree(const std::string& what, Caller caller) const {
  detail::state_of(*world_).rendezvous.arrive_and_wait(world_->rank().index(),
                                                       {members_, what, detail::place_of(caller)});
  world_->dawdle();
}

}  // namespace fenceline::device
