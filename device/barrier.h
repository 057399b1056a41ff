// A barrier among the ranks of a world or a group, inside kernels.
#pragma once

#include "group.h"
#include "shmem.h"

namespace fenceline::device::shmem {

// Its counters only ever grow, so it needs no reset between uses or between kernels.
class Barrier {
 public:
  // Collective over the world. Each use takes `teams` calls on every rank of the group, by teams
  // that are resident together.
  explicit Barrier(const Group& group, int teams = 1, Caller caller = Caller::current())
      : teams_(teams) {
    group.agree("makes a barrier for " + std::to_string(teams) + " teams", caller);
    if (teams < 1) {
      throw Error("the barrier at " + detail::place_of(caller) +
                  " needs at least one team on each rank");
    }
    counters_ = group.world().zeros<uint64_t>(2, caller);
  }
  // Collective.
  void free(World& world, Caller caller = Caller::current()) const {
    world.free(counters_, caller);
  }

  // A quiet, and then a meeting: whatever any caller did before it, puts included, happens before
  // whatever any caller does after it.
  template <Team Members>
  __device__ void wait(const Heap& heap, Members team) const {
    detail::gather(team);  // So that the first member's release covers the team.
    detail::agree(team, "barrier,", counters_, 0, 0);
    if (team.index() == 0) signal_and_wait(heap);
    team.sync();  // Passes on what its poll has acquired.
  }

 private:
  __device__ void signal_and_wait(const Heap& heap) const {
    uint64_t* const teams_arrived = counters_;
    uint64_t* const ranks_arrived = counters_ + 1;
    fenceline_note_quiet();
    // Pairs with the fence of this rank's last team, which so knows of them all.
    const uint64_t ticket =
        atomic_add<Order::kRelease, Scope::kAgent>(heap, teams_arrived, 1, heap.rank);
    if ((ticket + 1) % teams_ == 0) {
      detail::backend::relay_to_system();  // With the adds, pairs with every rank's poll.
      for (int step = 1; step <= heap.ranks; ++step) {
        atomic_add<Order::kRelaxed>(heap, ranks_arrived, 1, heap.neighbor(step));
      }
    }
    // Pairs with the adds above, of every rank.
    // An early add for the next use may stand in for a late one: its sender has seen all arrive.
    detail::poll(heap, ranks_arrived, Compare::kGreaterOrEqual, (ticket / teams_ + 1) * heap.ranks);
  }

  int teams_;
  uint64_t* counters_ = nullptr;
};

}  // namespace fenceline::device::shmem
