// A thread of the host program. It is a real thread, but only one of them runs at a time.
#pragma once

#include <functional>
#include <string_view>

#include "sim/engine/host_process.h"
#include "sim/engine/memory/memory.h"
#include "sim/engine/streams/command.h"

namespace fenceline {

class HostThread final : public Task {
 public:
  struct Wait {
    std::string_view call;  // Empty for a thread of the runtime's that has nothing to do.
    std::vector<Task*>* waiters = nullptr;  // Where to be found by whoever ends the wait.
    std::optional<Nanoseconds> deadline;
    const std::optional<ThreadId>* holder = nullptr;
    std::optional<ActivityId> awaited;
    bool is_sleep = false;
    std::shared_ptr<const std::function<std::string()>> note;  // For the report of a deadlock.
  };

  HostThread(Machine& machine, HostProcess& process, SiteId created_at);

  Thread thread() { return {clocks_, 0}; }
  ThreadAt where() const;
  // An access at `site`, or at the user's latest call if that site is inside a library.
  Accessor accessor(SiteId site);

  // These run on the thread itself.
  void yield();
  // A yield that may be part of a loop which is never seen to wait.
  void spin(SiteId loop = kNoSite);
  // Returns false if the deadline came first.
  bool wait_until(const Wait& wait, const std::function<bool()>& done);
  void wait_for(std::string_view call, const Dependency& dependency);
  // Returns how many iterations to skip.
  uint64_t back_edge(SiteId site, uint64_t wanted, uint64_t budget);
  // At the end of a loop or call that may have given up.
  void leave_wait();
  void exit();

  // By another thread of its process. It never runs again.
  void abandon();
  // Its latest call, while another thread has the turn.
  SiteId call_site() const { return call_site_; }

  // What work that the thread enqueues now inherits, and what it learns from work that is done.
  StreamClock hand_over();
  void learn(const Dependency& dependency);
  // Tells observers that it has waited for its current GPU. Its accesses so far have earlier times.
  void note_drained();

  void wake() override;
  bool parked() const { return parked_at_ != kNoSite; }
  void describe(Stall& stall) const;

  const uint32_t ordinal;  // From 0, in the order of creation.
  ThreadId name;           // It stays valid once the thread is gone.
  HostProcess* process;
  Poller poller;
  ThreadTaints taints;
  uint64_t accesses = 0;
  uint64_t clock_reads = 0;
  // A timed wait has reached its deadline. Its caller may look once more, and so has not left it
  // yet.
  bool has_timed_out = false;
  bool exited = false;

 private:
  void suspend();

  Machine& machine_;
  Group clocks_;
  std::map<DeviceId, VectorClock> on_device_;

  SiteId call_site_ = kNoSite;             // Kept here while another thread has the port.
  std::optional<Stall::Blocked> blocked_;  // It holds nothing of the thread's stack.
  const std::optional<ThreadId>* holder_ = nullptr;
  std::shared_ptr<const std::function<std::string()>> note_;
  SiteId parked_at_ = kNoSite;
  uint64_t wanted_ = 0;
};

}  // namespace fenceline
