#include "sim/runtime/mpi/background.h"

#include "sim/model/synchronize.h"

namespace fenceline::mpi {
namespace {

// All on these has been joined by that thread, so that clocks stay as small as what is in flight.
std::vector<TimelineId>& idle_timelines(const Call& call) {
  struct IdleTimelines : std::vector<TimelineId> {};
  return call.process.states_of(call.host).state<IdleTimelines>();
}

ActivityId register_background(const Call& call) {
  call.machine.budget().require_registry_room();
  std::vector<TimelineId>& idle = idle_timelines(call);
  if (idle.empty()) idle.push_back(call.machine.registry().add_timeline());
  const TimelineId timeline = idle.back();
  idle.pop_back();
  return call.machine.registry().add_activity({.kind = ActivityKind::kMessage,
                                               .timeline = timeline,
                                               .site = call.site,
                                               .ordinal = call.host.ordinal,
                                               .issuer = call.host.timeline,
                                               .rank = call.process.rank});
}

}  // namespace

Background::Background(const Call& call)
    : group_(call.machine.registry(), register_background(call), 0, 1, release(call.host.thread())),
      site_(call.site) {}

bool Background::is_needed(const Call& call, std::span<const Stretch> bytes) {
  return !bytes.empty() && call.machine.memory().address_space.find(bytes.front().address);
}

void Background::join(const Call& call) {
  VectorClock clock;
  retire(group_, clock);
  acquire(call.host.thread(), complete(std::move(clock), group_.registry, group_.id));
  idle_timelines(call).push_back(group_.timeline);
}

}  // namespace fenceline::mpi
