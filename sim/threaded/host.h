// The host's threads, and what each of their calls needs.
#pragma once

#include "sim/threaded/stream.h"

namespace fenceline::threaded {

struct HostThread final : Participant {
  HostThread(Monitor& monitor, uint32_t ordinal)
      : group(monitor.registry,
              monitor.registry.add_activity(
                  {.timeline = monitor.registry.add_timeline(), .ordinal = ordinal}),
              0, 1, {}) {}

  bool is_stalled(Stall& stall) const override;
  Thread thread() { return {group, 0}; }

  Group group;
  int gpu = 0;
  SiteId site = kNoSite;
  std::string waits_in;
  std::function<bool()> waits_until;
  uint64_t meetings = 0;
};

struct Host {
  std::array<Gpu, kGpus> gpus;
  std::deque<HostThread> threads;  // The first starts worlds, and the others are ranks.
  std::set<const HostThread*> ranks;
  VectorClock ended_ranks;
  std::map<uint64_t, VectorClock> brought;  // What ranks knew as they came to their Nth meeting.
  uint64_t meetings_over = 0;
  std::map<std::string, KernelInfo> kernels;
};

// Holds the lock for as long as a call lasts.
class Call {
 public:
  explicit Call(bool starts_rank = false);

  static HostThread& self();
  ThreadAt where() { return {self().thread().id(), monitor.sites.here()}; }
  Gpu& gpu();
  Stream& stream(Stream* given) { return given ? *given : *gpu().streams.front(); }

  void enqueue(Stream& stream, Command command, std::optional<Activity> activity = {});
  // `name` is the call's, for the report of a hang.
  void wait_for(std::shared_ptr<Completion> completion, const char* name);
  void drain(const Gpu& gpu, const char* name);

  Monitor& monitor = Monitor::get();
  Lock lock{monitor.mutex};
  Host& host;
};

}  // namespace fenceline::threaded
