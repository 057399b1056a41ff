#include "sim/engine/stream_value.h"

#include "sim/engine/host_access.h"
#include "sim/engine/machine.h"

namespace fenceline {

StreamValue::StreamValue(Machine& machine, Task& stream, ActivityId activity,
                         const ValueOperation& operation, const Clock& start)
    : machine_(machine),
      stream_(stream),
      operation_(operation),
      group_(machine.roster, activity, 0, 1, start) {
  poller_.enter_loop();
}

bool StreamValue::attempt() {
  const Site& site = machine_.sites[operation_.site];
  const Accessor by{Thread(group_, 0), operation_.site, &poller_};
  Block* block = locate_on_host(machine_, by, operation_.address, site.size, site.op == Op::kStore);
  if (!block) machine_.stop();
  poller_.restart(0);
  SharedLoad shared;
  ThreadTaints taints;
  const uint64_t value = machine_.memory.atomic(
      by, *block, operation_.address,
      {operation_.value, 0, machine_.memory.unwritten.tracks ? &taints : nullptr}, shared);
  machine_.memory.unwritten.use(where(), abi::Use::kBranch, taints.operands[0].origin);
  ++group_.now;
  if (site.op == Op::kStore || operation_.is_awaited(value)) return true;
  poller_.watch(stream_, machine_.scheduler);
  return false;
}

Clock StreamValue::final_clock() const {
  Clock clock;
  retire(group_, clock);
  return complete(std::move(clock), group_.timeline, group_.id);
}

void StreamValue::describe(Stall& stall) const {
  stall.polls.push_back({{where().thread.wave, 1, operation_.site},
                         describe_words(poller_.watched()),
                         operation_.value});
}

}  // namespace fenceline
