// Up to 64 work-items that advance together. This is the unit that gets scheduled.
#pragma once

#include <memory>
#include <vector>

#include "sim/engine/gpu/lds_loads.h"
#include "sim/engine/memory/memory.h"
#include "sim/engine/scheduler.h"

namespace fenceline {

class Workgroup;
struct KernelCall;

// How far the other lanes of a wavefront may run while some of its lanes wait.
enum class Lockstep : uint8_t {
  kStrict,      // Not at all, as on hardware.
  kUpToFences,  // Up to the first instruction that the waiting lanes might have joined in.
  kUpToLaneOps,
  kOff,
};

// Each lane is a coroutine that runs alone through plain code and suspends at every instruction
// that involves others. The lanes at the earliest position carry theirs out together and go on.
// In wave code all lanes are one coroutine, which itself finds those at the earliest position.
class Wavefront final : public Task {
 public:
  Wavefront(Machine& machine, Workgroup& workgroup, uint32_t index);

  void step() override;
  void wake() override;

  uint64_t operand(uint32_t lane) const { return lane < lanes_.size() ? lanes_[lane].value : 0; }
  // In a run that tracks unwritten values.
  ThreadTaints& taints(uint32_t lane) { return taints_[lane]; }
  LaneMask live() const { return live_; }

  const LanesAt& at_barrier() const { return at_barrier_; }
  // Whether a lane has an LDS access that neither a wait nor the barrier's own fence covers.
  bool has_pending_lds() const;
  // Whether a lane has returned with an LDS access since its last barrier of all threads.
  bool has_left_unsettled_lds() const;
  void leave_barrier(uint64_t result, bool is_full);
  void wake_if_polling_through_barrier();
  // Parks lanes wherever they stand, until something that they have read changes. Returns its id.
  WaveId freeze(LaneMask lanes, std::span<const Poller::Read> reads);

  // Returns whether that lets any lanes go on.
  bool set_lockstep(Lockstep lockstep);
  ThreadAt waiting_lane() const;
  void describe(Stall& stall) const;

  // Whether it is carrying out an atomic for its lanes, none of which is running.
  bool in_atomic() const { return in_atomic_; }

  // The rest is for the hooks that the running lane calls.
  Accessor accessor(SiteId site) {
    return {Thread(group_, index_ * kWaveSize + port_.lane->lane), site, &poller_};
  }
  // For a hook that changes what the lane knows, or frees memory.
  Thread thread_after_accesses();
  const KernelCall& call() const;
  Workgroup& workgroup() const { return workgroup_; }
  // A number that no other live wavefront of its compute unit has.
  uint32_t slot();
  bool in_wave_code() const { return wave_code_.has_value(); }
  // Has the run start again, with this kernel's lanes one by one.
  [[noreturn]] void leave_wave_code() const;
  // For all its lanes.
  void make_frames(uint64_t size, uint64_t alignment);
  // The allocation that holds the bytes. Null if they are private or constant, or if the access
  // strays harmlessly; one that would fault ends the run.
  Allocation* locate(const Accessor& by, uintptr_t address, uint64_t size, bool writes);
  // The allocation that holds the bytes, whoever may access it.
  Allocation* allocation_holding(uintptr_t address, uint64_t size);
  // Whether the screen has taken the running lane's access, which its GPU must be allowed to make.
  bool screens(ClaimKind kind, Thread by, Allocation& allocation, uintptr_t address, uint64_t size);
  bool is_private(uintptr_t address, uint64_t size) const;

 private:
  enum class Next : uint8_t { kGoOn, kYield, kWait };
  // The live lanes that stand at a site.
  struct Place {
    LaneMask lanes;
    SiteId site;
    uint32_t position;
  };
  // What it keeps of abi::Wave and the port while others run.
  struct WaveCode {
    abi::Lane lane{};  // It has the coroutine, and stands for any lane that a hook is called for.
    LaneMask lds_pending = 0;
    LaneMask lds_unsettled = 0;
    LaneMask in_step = ~LaneMask{0};
    int64_t fuel = abi::kFuel;
    uint32_t turns_apart = 0;  // Suspensions in a row at which some live lanes were elsewhere.
    bool wants_results = false;
  };

  Lanes together(LaneMask mask) const;
  LanesAt earliest(LaneMask candidates) const;
  uint64_t& taken_slots() const;
  void prepare_port();
  void make_lanes(uint32_t count);
  void start();
  void resume(LaneMask mask);
  template <class Run>
  void run_lanes(LaneMask mask, const Run& run);
  void refuel();
  // Iterations. Those of lanes that have run dry are `unfinished`.
  void count_fuel(uint64_t all, uint64_t unfinished);
  void after_running();
  void start_wave_code();
  void resume_wave_code(LaneMask mask);
  void run_wave_code(abi::KernelEntry code, const void* argument);
  void take_operands();
  void note_places(LaneMask moved);

  Next advance(bool& acted);
  bool out_of_lockstep() const { return parked_ != 0 && lockstep_ != Lockstep::kStrict; }
  bool may_run_ahead(Op op) const;
  std::optional<LanesAt> before_barrier(const LanesAt& waiting, LaneMask others);
  Next back_edge(const LanesAt& lanes);
  void execute(const LanesAt& lanes);
  void execute_atomic(const LanesAt& lanes);
  // Returns whether the screen has taken it.
  bool execute_atomic(const Site& site, const LanesAt& lanes, SharedLoad& shared);
  LdsLoads::Moment present_moment() const;
  void load_to_lds(const LanesAt& lanes);
  // Completes the loads to LDS that the instruction waits for, if any.
  void wait_for_loads(const LanesAt& lanes);
  void check_arrival(const Accessor& by, const Allocation& variable, uintptr_t address,
                     uint64_t size, bool writes);
  uint64_t read_clock(SiteId site);

  Allocation* stray(const Accessor& by, StrayAccess::Why why, uintptr_t address, uint64_t size,
                    bool writes, const Allocation* near);

  Machine& machine_;
  abi::Port& port_;
  Workgroup& workgroup_;
  Group& group_;  // The workgroup's.
  uint32_t index_;

  std::vector<abi::Lane>
      lanes_;  // Empty until its first step, and in wave code only as far as operands need.
  std::optional<WaveCode> wave_code_;
  std::vector<ThreadTaints> taints_;  // Empty unless the run tracks them.
  std::unique_ptr<std::byte[]> frames_;
  uint64_t frame_size_ = 0;
  uintptr_t stack_top_ = 0;  // Locals that live across no suspension lie below it.

  LaneMask live_ = 0;
  LaneMask parked_ = 0;
  LaneMask counting_ = 0;   // Those that are parked in a loop that counts its iterations.
  LaneMask frozen_ = 0;     // Those that are parked before an instruction.
  LaneMask resumable_ = 0;  // Their instruction is done, but they have not gone on yet.
  std::vector<Place> places_;
  LanesAt at_barrier_;
  std::optional<uint8_t> slot_;  // Taken when it is first asked for.
  bool running_ = false;
  bool in_atomic_ = false;
  bool polls_through_barrier_ = false;
  Lockstep lockstep_ = Lockstep::kStrict;
  uint32_t iterations_ = 0;      // Of the wavefront as a whole.
  uint64_t own_iterations_ = 0;  // Of its lanes, as far as they count towards the limit.

  Poller poller_;

  SiteId clock_site_ = kNoSite;
  Nanoseconds clock_lead_ = 0;
};

}  // namespace fenceline
