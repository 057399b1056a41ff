// Every team sends a message to the same team of every rank. Each signal implies its own message,
// so no fence is needed.
#include "payload.h"
#include "teams.h"

namespace put_signal {

using namespace fenceline::scenario;
using shmem::Compare;
using shmem::Signal;

enum class Call { kBlocking, kNonBlocking };

const Choice kTeam = team_parameter();
const Choice kSignal{
    "signal", "A flag for each sender, or one counter", Signal::kSet, {"set", "add"}};
const Choice kCall{"call", "put_signal or put_signal_nbi", Call::kBlocking, {"blocking", "nbi"}};
const Integer kItems{"items", "Values in a message", 36, {1, 4096}};

struct Mail {
  int* outbox;      // By team.
  int* inbox;       // By sender, and then by team.
  int* received;    // Likewise.
  uint64_t* flags;  // Likewise. With Signal::kAdd, only sender 0's are used.
  int items;
  Signal how;
  Call call;
};

template <Team Members>
__global__ void exchange(Heap heap, Members team, Mail mail) {
  const auto place = [&](int sender) { return sender * kTeams<Members> + number_of(team); };
  const auto flag = [&](int sender) {
    return &mail.flags[place(mail.how == Signal::kSet ? sender : 0)];
  };
  int* source = mail.outbox + place(0) * mail.items;
  const int self = heap.rank.index();
  for (int distance = 1; distance <= heap.ranks; ++distance) {
    int* destination = mail.inbox + place(self) * mail.items;
    const Rank to = heap.neighbor(distance);
    if (mail.call == Call::kBlocking) {
      shmem::put_signal(heap, team, source, destination, mail.items, flag(self), 1, mail.how, to);
    } else {
      shmem::put_signal_nbi(heap, team, source, destination, mail.items, flag(self), 1, mail.how,
                            to);
    }
  }
  if (mail.call == Call::kNonBlocking) shmem::quiet(team);
  for (int i = team.index(); i < mail.items; i += team.size()) source[i] = 0;

  const uint64_t wanted = mail.how == Signal::kSet ? 1 : heap.ranks;
  for (int sender = 0; sender < heap.ranks; ++sender) {
    // Pairs with that sender's put_signal, or with those of all senders.
    const uint64_t seen =
        shmem::signal_wait_until(heap, team, flag(sender), Compare::kGreaterOrEqual, wanted);
    for (int i = team.index(); i < mail.items; i += team.size()) {
      const int at = place(sender) * mail.items + i;
      mail.received[at] = seen == wanted ? mail.inbox[at] : 0;
    }
  }
}

template <Team Members>
void send_and_receive(Run& run, Members team) {
  World& world = run.world;
  const size_t count = size_t{kTeams<Members>} * run[kItems];
  int* outbox = world.generate<int>(count, [&](size_t i) { return payload(world.rank(), i); });
  int* inbox = world.empty<int>(count * world.size());
  int* received = world.empty<int>(count * world.size());
  auto* flags = world.zeros<uint64_t>(size_t{kTeams<Members>} * world.size());

  const Mail mail{outbox, inbox, received, flags, run[kItems], run[kSignal], run[kCall]};
  FENCELINE_LAUNCH(exchange, kTeamWorkgroups, kTeamThreads, 0, world.stream(), world.heap(), team,
                   mail);
  run.expect("received", received, count * world.size(),
             [&](size_t i) { return payload(Rank(static_cast<int>(i / count)), i % count); });
}

const Scenario kScenario({
    .name = "put-signal",
    .summary = "An all-to-all by put_signal, with flags that are set or added to",
    .parameters = {&kTeam, &kSignal, &kCall, &kItems},
    .body =
        [](Run& run) { with_team(run[kTeam], [&](auto team) { send_and_receive(run, team); }); },
});

}  // namespace put_signal
