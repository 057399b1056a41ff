// Two puts and a flag go to the next rank. The second put overwrites half of the first.
#include "payload.h"
#include "teams.h"

namespace fence_order {

using namespace fenceline::scenario;

const Choice kTeam = team_parameter();
const Integer kItems{"items", "Values in the first put", 50, {2, 1 << 16}};

template <Team Members>
__global__ void send_twice(Heap heap, Members team, const int* draft, const int* correction,
                           int* inbox, int* flags, int* received, int items) {
  const Rank next = heap.neighbor(1);
  const int start = number_of(team) * items;
  shmem::put(heap, team, draft + start, inbox + start, items, next);
  shmem::fence(team);  // The correction must not arrive before the draft.
  shmem::put(heap, team, correction + start, inbox + start, items / 2, next);
  shmem::fence(team);  // Nor the flag before either.
  shmem::signal_op(heap, team, &flags[number_of(team)], 1, shmem::Signal::kSet, next);

  // Pairs with the previous rank's signal_op.
  shmem::wait_until(heap, team, &flags[number_of(team)], shmem::Compare::kEqual, 1);
  for (int i = start + team.index(); i < start + items; i += team.size()) received[i] = inbox[i];
}

template <Team Members>
void send(Run& run, Members team) {
  World& world = run.world;
  const size_t items = run[kItems];
  const size_t count = kTeams<Members> * items;
  int* draft = world.generate<int>(count, [&](size_t i) { return payload(world.rank(), i, 0); });
  int* correction =
      world.generate<int>(count, [&](size_t i) { return payload(world.rank(), i, 1); });
  int* inbox = world.empty<int>(count);
  int* flags = world.zeros<int>(kTeams<Members>);
  int* received = world.empty<int>(count);

  FENCELINE_LAUNCH(send_twice, kTeamWorkgroups, kTeamThreads, 0, world.stream(), world.heap(), team,
                   draft, correction, inbox, flags, received, run[kItems]);
  run.expect("received", received, count, [&](size_t i) {
    return payload(world.heap().neighbor(-1), i, i % items < items / 2 ? 1 : 0);
  });
}

const Scenario kScenario({
    .name = "fence-order",
    .summary = "Two puts and a flag, kept in order by fences",
    .parameters = {&kTeam, &kItems},
    .body = [](Run& run) { with_team(run[kTeam], [&](auto team) { send(run, team); }); },
});

}  // namespace fence_order
