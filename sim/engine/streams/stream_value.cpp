#include "sim/engine/streams/stream_value.h"

#include "sim/engine/machine.h"
#include "sim/engine/memory/host_access.h"

namespace fenceline {

StreamValue::StreamValue(Machine& machine, Task& stream, ActivityId activity,
                         const ValueOperation& operation, const VectorClock& start)
    : machine_(machine),
      stream_(stream),
      operation_(operation),
      group_(machine.registry(), activity, 0, 1, start) {
  poller_.enter_loop();
}

bool StreamValue::attempt() {
  const Site& site = machine_.sites()[operation_.site];
  const Accessor by{Thread(group_, 0), operation_.site, &poller_};
  Allocation* allocation =
      locate_on_host(machine_, by, operation_.address, site.size, site.op == Op::kStore);
  if (!allocation) machine_.stop();
  poller_.restart(0);
  SharedLoad shared;
  ThreadTaints taints;
  const uint64_t value = machine_.memory().atomic(
      by, *allocation, operation_.address,
      {operation_.value, 0, machine_.memory().unwritten.tracks ? &taints : nullptr}, shared);
  machine_.memory().unwritten.use(where(), abi::Use::kBranch, taints.operands[0].origin);
  ++group_.now;
  if (site.op == Op::kStore || operation_.is_awaited(value)) return true;
  poller_.watch(stream_, machine_.scheduler());
  return false;
}

VectorClock StreamValue::final_clock() const {
  VectorClock clock;
  retire(group_, clock);
  return complete(std::move(clock), group_.registry, group_.id);
}

void StreamValue::describe(Stall& stall) const {
  stall.polls.push_back({{where().thread.wave, 1, operation_.site},
                         describe_words(poller_.watched()),
                         operation_.value});
}

}  // namespace fenceline
