// A resident workgroup: its LDS, its wavefronts and its barrier.
#pragma once

#include <memory>
#include <vector>

#include "sim/engine/gpu/lds_loads.h"
#include "sim/engine/gpu/lds_screen.h"
#include "sim/engine/gpu/occupancy.h"
#include "sim/engine/gpu/teams.h"
#include "sim/engine/gpu/wavefront.h"

namespace fenceline {

class Launch;

class Workgroup {
 public:
  Workgroup(Launch& launch, uint64_t index, ComputeUnitId compute_unit);
  Workgroup(const Workgroup&) = delete;
  Workgroup& operator=(const Workgroup&) = delete;
  ~Workgroup();

  const std::vector<std::unique_ptr<Wavefront>>& wavefronts() const { return wavefronts_; }

  bool in_lds(uintptr_t address) const { return address - abi.lds_base < abi.lds_span; }
  // The variable that holds the address, or else the nearest.
  Allocation& shared_near(uintptr_t address);
  // The variable that the lane's access at the site means, or null if it is not to LDS.
  // If it is, the lane has an LDS access pending from now on.
  Allocation* begin_lds_access(abi::Lane& lane, const Site& site, uintptr_t address) {
    if (site.shared_variable < 0 && !in_lds(address)) return nullptr;
    lane.note_lds_access();
    return site.shared_variable >= 0 ? &shared[site.shared_variable] : &shared_near(address);
  }

  uint32_t barriers() const { return barriers_; }
  bool barrier_in_progress() const { return arrived_ != 0; }
  // That of the barrier in progress for a signal, and of the last complete one for an await.
  Resource barrier_resource(Resource::Use use) const {
    const uint32_t barrier = use == Resource::Use::kAwait ? barriers_ - 1 : barriers_;
    return {Resource::Kind::kBarrier, uint64_t{raw(group.id)} << 32 | barrier, use};
  }
  // Before its lanes run, so that a launch is screened as soon as the run is large enough.
  void offer_to_screen();
  // Two of its threads have claimed one piece.
  [[noreturn]] void doubt_lds() const;
  void arrive();
  // May destroy the workgroup and the calling wavefront.
  void wavefront_returned();

  Launch& launch;
  const ComputeUnitId compute_unit;
  Group group;
  abi::Workgroup abi{};
  TeamCalls team_calls;
  std::unique_ptr<LdsLoads> lds_loads;  // Null until the first.
  std::optional<LdsScreen> lds_screen;
  std::vector<Allocation> shared;  // In the order of the kernel's shared variables.

 private:
  void create_lds();
  void check_barrier();
  void screen_lds();
  void settle_screen();
  void settle_lds();

  std::vector<std::byte> lds_;
  std::vector<std::unique_ptr<Wavefront>> wavefronts_;
  uint32_t live_ = 0;
  uint32_t arrived_ = 0;
  uint32_t barriers_ = 0;
};

}  // namespace fenceline
