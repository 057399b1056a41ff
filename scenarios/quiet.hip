// The three things that only a quiet allows: reading what a non-blocking get fetches, reusing the
// source of a non-blocking put, and telling one rank about a put to another.
#include "payload.h"
#include "teams.h"

namespace quiet {

using namespace fenceline::scenario;

const Choice kTeam = team_parameter();
const Integer kItems{"items", "Values in a message", 50, {1, 1 << 16}};

struct Buffers {
  const int* table;
  int* fetched;
  int* outbox;
  int* inbox;
  int* relayed;
  int* flags;
  int items;
};

template <Team Members>
__global__ void relay(Heap heap, Members team, Buffers b) {
  const int start = number_of(team) * b.items;
  shmem::get_nbi(heap, team, b.table + start, b.fetched + start, b.items, heap.neighbor(-1));
  shmem::put_nbi(heap, team, b.outbox + start, b.inbox + start, b.items, heap.neighbor(1));
  shmem::quiet(team);
  for (int i = start + team.index(); i < start + b.items; i += team.size())
    b.outbox[i] = -b.fetched[i];

  // The rank after next fetches the message from the next. The wait pairs with this signal.
  shmem::signal_op(heap, team, &b.flags[number_of(team)], 1, shmem::Signal::kAdd, heap.neighbor(2));
  shmem::wait_until(heap, team, &b.flags[number_of(team)], shmem::Compare::kNotEqual, 0);
  shmem::get(heap, team, b.inbox + start, b.relayed + start, b.items, heap.neighbor(-1));
}

template <Team Members>
void send(Run& run, Members team) {
  World& world = run.world;
  const Heap& heap = world.heap();
  const size_t count = size_t{kTeams<Members>} * run[kItems];
  int* table = world.generate<int>(count, [&](size_t i) { return payload(heap.rank, i, 0); });
  int* fetched = world.empty<int>(count);
  int* outbox = world.generate<int>(count, [&](size_t i) { return payload(heap.rank, i, 1); });
  int* inbox = world.empty<int>(count);
  int* relayed = world.empty<int>(count);
  int* flags = world.zeros<int>(kTeams<Members>);

  const Buffers buffers{table, fetched, outbox, inbox, relayed, flags, run[kItems]};
  FENCELINE_LAUNCH(relay, kTeamWorkgroups, kTeamThreads, 0, world.stream(), heap, team, buffers);
  run.expect("outbox", outbox, count, [&](size_t i) { return -payload(heap.neighbor(-1), i, 0); });
  run.expect("relayed", relayed, count, [&](size_t i) { return payload(heap.neighbor(-2), i, 1); });
}

const Scenario kScenario({
    .name = "quiet",
    .summary = "Non-blocking puts and gets, completed by a quiet",
    .parameters = {&kTeam, &kItems},
    .body = [](Run& run) { with_team(run[kTeam], [&](auto team) { send(run, team); }); },
});

}  // namespace quiet
