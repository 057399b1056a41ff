// One barrier serves many rounds and several kernels. Each round has another receiver, and another
// team reads the message there, so only a barrier of everyone will do.
#include "payload.h"
#include "teams.h"

namespace device_barrier {

using namespace fenceline::scenario;

const Choice kTeam = team_parameter();
const Integer kItems{"items", "Values in a message", 20, {1, 1024}};
const Integer kRounds{"rounds", "Rounds in each kernel", 3, {1, 100}};
const Integer kLaunches{"launches", "Kernels, with no host barrier between them", 2, {1, 10}};

struct Buffers {
  int* outbox;
  int* inbox;
  int* received;
  int items;
};

template <Team Members>
__global__ void rotate(Heap heap, Members team, shmem::Barrier barrier, Buffers b, int first,
                       int end) {
  const int own = number_of(team) * b.items;
  const int other = (number_of(team) + 1) % kTeams<Members> * b.items;
  for (int round = first; round < end; ++round) {
    for (int i = own + team.index(); i < own + b.items; i += team.size())
      b.outbox[i] = payload(heap.rank, i, round);
    shmem::put_nbi(heap, team, b.outbox + own, b.inbox + own, b.items, heap.neighbor(round + 1));
    barrier.wait(heap, team);  // Every put is complete.
    int* received = b.received + size_t{kTeams<Members>} * b.items * round;
    for (int i = other + team.index(); i < other + b.items; i += team.size())
      received[i] = b.inbox[i];
    barrier.wait(heap, team);  // Every inbox has been read.
  }
}

template <Team Members>
void send(Run& run, Members team) {
  World& world = run.world;
  const int rounds = run[kRounds] * run[kLaunches];
  const size_t count = size_t{kTeams<Members>} * run[kItems];
  int* outbox = world.empty<int>(count);
  int* inbox = world.empty<int>(count);
  int* received = world.empty<int>(count * rounds);
  const shmem::Barrier barrier(world, kTeams<Members>);

  const Buffers buffers{outbox, inbox, received, run[kItems]};
  for (int first = 0; first < rounds; first += run[kRounds]) {
    FENCELINE_LAUNCH(rotate, kTeamWorkgroups, kTeamThreads, 0, world.stream(), world.heap(), team,
                     barrier, buffers, first, first + run[kRounds]);
  }
  run.expect("received", received, count * rounds, [&](size_t i) {
    const auto round = static_cast<int>(i / count);
    return payload(world.heap().neighbor(-round - 1), i % count, round);
  });
  barrier.free(world);
}

const Scenario kScenario({
    .name = "device-barrier",
    .summary = "A barrier inside kernels, used again and again",
    .parameters = {&kTeam, &kItems, &kRounds, &kLaunches},
    .body = [](Run& run) { with_team(run[kTeam], [&](auto team) { send(run, team); }); },
});

}  // namespace device_barrier
