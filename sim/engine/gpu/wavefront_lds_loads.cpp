// A wavefront's loads from global memory straight to LDS.
#include <cstring>

#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/gpu/workgroup.h"
#include "sim/engine/machine.h"
#include "sim/model/synchronize.h"

namespace fenceline {

LdsLoads::Moment Wavefront::present_moment() const {
  return {{live_, wave_of(group_.id, index_), group_.now}, workgroup_.barriers()};
}

// The lanes have read their bytes. The first one's address says where all of them go, side by side.
// The instruction is the whole wavefront's, so its lanes are ordered before and after it.
void Wavefront::load_to_lds(const LanesAt& lanes) {
  const Site& site = machine_.sites()[lanes.site];
  if (!workgroup_.lds_loads) workgroup_.lds_loads = std::make_unique<LdsLoads>();
  const auto load = workgroup_.lds_loads->issue(
      {{lanes.first_thread(), lanes.site}, present_moment(), site.compiler_wait});
  if (site.size == 0) return;
  const uintptr_t start = lanes_[first_lane(lanes.lanes)].address;
  fence(together(live_), Order::kAcqRel, Scope::kWavefront);
  for_each_lane(lanes.lanes, [&](uint32_t index) {
    abi::Lane& lane = *(port_.lane = &lanes_[index]);
    const Accessor by = accessor(lanes.site);
    const uintptr_t address = start + uint64_t{index} * std::bit_ceil(site.size);
    // It is vmcnt that counts this access, and not lgkmcnt.
    const uint8_t was_pending = lane.lds_pending;
    Allocation* variable = locate(by, address, site.size, true);
    lane.lds_pending = was_pending;
    const auto taints =
        taints_.empty() ? std::array<abi::Taint, 2>{} : std::exchange(taints_[index].operands, {});
    if (!variable) return;
    // Clang 22 gives scopes only to static variables, and only if several are left.
    const KernelInfo& kernel = *workgroup_.launch.call.kernel.info;
    load->has_own_scope = !kernel.shared_variables[variable - workgroup_.shared.data()].dynamic &&
                          variable->size < kernel.static_lds;
    const std::array words{lane.value, lane.compare};
    machine_.memory().write(by, *variable, address, site.size, words.data());
    std::memcpy(to_pointer(address), words.data(), site.size);
    for (uint64_t done = 0; done < site.size && !taints_.empty(); done += kWordBytes) {
      machine_.memory().unwritten.store({by.thread.id(), by.site}, variable, address + done,
                                        std::min(kWordBytes, site.size - done),
                                        taints[done / kWordBytes]);
    }
    workgroup_.lds_loads->fill(load, address, site.size);
  });
  fence(together(live_), Order::kAcqRel, Scope::kWavefront);
}

void Wavefront::wait_for_loads(const LanesAt& lanes) {
  LdsLoads& loads = *workgroup_.lds_loads;
  const Site& site = machine_.sites()[lanes.site];
  if (site.op == Op::kWaitForLoads && site.compiler_wait == CompilerWait::kNone) {
    loads.wait(present_moment(), lanes_[first_lane(lanes.lanes)].value);
  } else if (site.op == Op::kWaitForLoads) {
    loads.wait_if_known(present_moment(), site.compiler_wait);
  } else if (releases(site.order) && site.scope > Scope::kWorkgroup) {
    loads.wait(present_moment(), 0);
  } else if (site.fenced || (releases(site.order) && site.scope == Scope::kWorkgroup)) {
    loads.wait_if_known(present_moment(), CompilerWait::kAtRelease);
  }
}

void Wavefront::check_arrival(const Accessor& by, const Allocation& variable, uintptr_t address,
                              uint64_t size, bool writes) {
  const LdsLoads::Load* load =
      workgroup_.lds_loads->in_flight_for(by.thread, workgroup_.barriers(), address, size,
                                          machine_.sites()[by.site].op == Op::kLoadToLds);
  if (load)
    machine_.observer().on_incident(
        {LdsLoadInFlight{load->by, &variable, writes}, {by.thread.id(), by.site}});
}

}  // namespace fenceline
