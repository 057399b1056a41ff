// One workgroup: a thread whose fibers pass to each other whenever they wait.
#pragma once

#include "sim/threaded/monitor.h"

namespace fenceline::threaded {

class Workgroup final : public Participant {
 public:
  // While one exists, no access is reported: the checkers share instrumented templates with the
  // program.
  struct Pause {
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();
  };

  // Takes the monitor's lock as held.
  Workgroup(const Launch& launch, ActivityId activity, uint64_t index, const VectorClock& start);

  // On the workgroup's own thread, without the lock.
  void run();
  bool is_stalled(Stall& stall) const override;

  // Of the calling thread, while a kernel's own code runs on it. Otherwise null.
  static Workgroup* current();

  // The rest is for the running fiber. `frame` is that of the function that the kernel has called.
  void access(const void* frame, uintptr_t address, uint64_t size, bool writes);
  uint64_t atomic(const void* frame, const Atomic& operation);
  void fence(const void* frame, Order order);
  void sync_workgroup(const void* frame);
  // Returns the value of the wavefront's first live lane.
  uint64_t sync_wavefront(const void* frame, uint64_t value);
  LaneMask live_lanes() const { return waves_[running_ / kWaveSize].live; }

  Thread thread() { return {group, running_}; }
  SiteId site_of(const void* frame, Site site) const;

  Group group;

 private:
  struct Wave {
    LaneMask live = 0;
    LaneMask at_barrier = 0;
    LaneMask at_sync = 0;
    SiteId sync_site = kNoSite;
    uint64_t syncs = 0;
    uint64_t offered = 0;
    uint64_t passed = 0;
  };
  struct Item {
    const void* base = nullptr;  // The frame from which its kernel was called.
    std::optional<Stall::Word> polled;
    std::optional<StoreId> last_read;
  };

  void run_item();
  void run_kernel();
  void pass_on();
  void complete_meetings(Wave& wave);

  Monitor& monitor_ = Monitor::get();
  const Launch& launch_;
  Extent index_;
  std::vector<Wave> waves_;
  std::vector<Item> items_;
  char* stacks_ = nullptr;
  uint32_t started_ = 0;
  uint32_t live_ = group.size;
  uint32_t running_ = 0;
  bool ending_ = false;
  SiteId barrier_site_ = kNoSite;
  uint64_t barriers_ = 0;

  uint64_t idle_turns_ = 0;
  uint64_t rests_ = 0;
  uint64_t naps_ = 0;                               // Since the progress below.
  std::set<std::pair<SiteId, uintptr_t>> visited_;  // Likewise, by atomics that changed nothing.
  uint64_t progress_seen_ = 0;
};

}  // namespace fenceline::threaded
