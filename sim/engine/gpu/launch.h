// A running kernel: makes its workgroups resident, in index order, as room allows.
#pragma once

#include <deque>
#include <map>

#include "sim/engine/gpu/occupancy.h"
#include "sim/engine/gpu/workgroup.h"
#include "sim/engine/streams/stream.h"

namespace fenceline {

class Launch {
 public:
  Launch(Machine& machine, Stream& stream, ActivityId activity, KernelCall given,
         const VectorClock& start);

  bool may_dispatch() const { return started_ < call.grid.volume() && !units_.empty(); }
  bool finished() const { return resident_.empty() && started_ == call.grid.volume(); }
  void dispatch();
  // The compute unit has more room than when it was last tried.
  void offer(ComputeUnitId unit);

  // Whether a wavefront of that many lanes, which is about to start, is to run them together.
  bool suits_wave_code(uint32_t lanes) const;

  // Destroys the workgroup.
  void retire(Workgroup& workgroup);
  VectorClock final_clock() const;

  template <class Visit>
  void for_each_wavefront(const Visit& visit) const {
    for (const auto& [index, workgroup] : resident_) {
      for (const auto& wavefront : workgroup->wavefronts()) visit(*wavefront);
    }
  }
  void describe(Stall& stall) const;

  Machine& machine;
  Stream& stream;
  const ActivityId activity;
  const KernelCall call;
  const VectorClock start;
  std::vector<abi::Lane> first_lanes;          // Those of a workgroup, as they begin.
  std::vector<abi::Wave::LocalIds> local_ids;  // The same for each of its wavefronts.
  uint64_t wave_instructions = 0;  // Accesses and iterations in wave code, and all their lanes.
  uint64_t lane_instructions = 0;
  Screen::Kernel screened;
  std::vector<bool> screens_variable;  // For each in LDS.

 private:
  // Null if it would lie beyond the argument.
  uintptr_t pointer_in(const Argument& argument, uint64_t offset) const;
  void type_allocations() const;
  void note_use_of_order() const;
  void describe_to_screen();

  Occupancy occupancy_;
  std::deque<ComputeUnitId> units_;  // Those that may have room, in the order to try them.
  std::map<uint64_t, std::unique_ptr<Workgroup>> resident_;
  uint64_t started_ = 0;
  bool contended_ = false;
  GroupId last_group_{};
  VectorClock retired_;
};

}  // namespace fenceline
