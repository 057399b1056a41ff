// The seam between execution and checking. The engine calls it and learns nothing from it.
#pragma once

#include <span>

#include "sim/model/incident.h"

namespace fenceline {

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_region_created(const Region& /*region*/) {}
  // `by` frees it: a host thread, or a stream's own thread for hipFreeAsync. It is null when a
  // workgroup's LDS ends with the workgroup.
  virtual void on_region_destroyed(const Region& /*region*/, const Thread* /*by*/) {}
  // All accesses to the region so far come before all that follow.
  virtual void on_region_settled(const Region& /*region*/) {}

  virtual void on_access(const Access& /*access*/) {}
  virtual void on_reads(const Access& first, Repeats repeats) {
    repeats.for_each(first, [&](const Access& access) { on_access(access); });
  }
  virtual void on_wave_access(const WaveAccess& access) {
    for (uint32_t i = 0; i < access.lanes; ++i) on_access(access.at(i));
  }
  // Only if the observer has asked for that.
  virtual void on_settled(const SettledBatch& batch) {
    for (const SettledAccess& one : batch.accesses) on_access(batch.access_of(one));
  }
  // Lanes have made an atomic that the screen has taken.
  virtual void on_count(SiteId /*site*/) {}
  virtual void on_unwritten_use(const UnwrittenUse& /*use*/) {}
  // An atomic on ordinary host memory, which stands in as one region at address 0.
  virtual void on_host_atomic(const Access& /*access*/) {}
  virtual void on_stray_access(const StrayAccess& /*access*/) {}

  virtual void on_transfer(const TransferIssue& /*issue*/) {}
  // The thread has just completed its GPU's earlier transfers.
  virtual void on_quiet(Thread /*thread*/) {}

  // These three are reported just before they take effect. The wait is s_waitcnt vmcnt(0).
  virtual void on_wait(const Group& /*group*/, const LanesAt& /*lanes*/) {}
  virtual void on_fence(const Group& /*group*/, const LanesAt& /*lanes*/) {}
  virtual void on_barrier(const Group& /*group*/, std::span<const LanesAt> /*arrivals*/) {}
  // A ballot in a loop that polls with plain reads.
  virtual void on_vote(const LanesAt& /*lanes*/, LaneMask /*votes*/) {}
  // Live lanes have gone round a barrier at which others of their wavefront stand.
  virtual void on_barrier_bypassed(const LanesAt& /*waiting*/, const LanesAt& /*others*/) {}

  // A launch, copy or fill begins, knowing `start`.
  virtual void on_activity_started(ActivityId /*activity*/, const VectorClock& /*start*/) {}
  // Its stream has also waited for what `known` has, though in a way that orders no memory for it.
  virtual void on_activity_follows(ActivityId /*activity*/, const VectorClock& /*known*/) {}
  virtual void on_activity_ended(ActivityId /*activity*/) {}

  // A host thread has waited in a call that names no GPU or stream, and so acts on its current GPU.
  virtual void on_current_gpu_drained(Thread /*host*/, SiteId /*call*/, DeviceId /*gpu*/) {}
  // The thread has passed the test of a loop that might have had to wait.
  virtual void on_wait_passed(ThreadId /*thread*/, SiteId /*back_edge*/, uint64_t /*wanted*/) {}

  // Nothing can run. The engine may next let stalled lanes out of lockstep; unless that ends in
  // on_stall_ended, the stall was a deadlock and what came after it could not have happened.
  virtual void on_stall(const Stall& /*stall*/) {}
  virtual void on_stall_ended() {}
  // The stall was a deadlock, and the engine now does what hardware would not, to see what comes of
  // it.
  virtual void on_probe(ProbeStep /*step*/) {}

  // The thread is in a wait that is going to give up, although others could run.
  virtual void on_give_up(Thread /*thread*/, SiteId /*wait*/) {}
  virtual void on_incident(const Incident& /*incident*/) {}
  virtual void on_diagnostic(const Diagnostic& /*diagnostic*/) {}
  virtual void on_run_ended() {}
};

}  // namespace fenceline
