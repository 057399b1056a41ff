// What a wavefront's addresses mean, and its atomics.
#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/quick_access.h"
#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"
#include "sim/support/round_up.h"

namespace fenceline {
namespace {

// Roughly what an atomic costs to simulate, in plain accesses.
constexpr uint64_t kAccessesPerAtomic = 20;

}  // namespace

using Why = StrayAccess::Why;

void Wavefront::make_frames(uint64_t size, uint64_t alignment) {
  const std::span<abi::Lane> owners = wave_code_ ? std::span(&wave_code_->lane, 1) : lanes_;
  size = round_up(size, alignment);
  frames_ = std::make_unique<std::byte[]>(size * owners.size() + alignment);
  uintptr_t next = round_up(reinterpret_cast<uintptr_t>(frames_.get()), alignment);
  for (abi::Lane& lane : owners) lane.frame = to_pointer(std::exchange(next, next + size));
  frame_size_ = wave_code_ ? 0 : size;  // Wave code has no locals in memory.
}

Thread Wavefront::thread_after_accesses() {
  machine_.memory().flush_lanes();
  return accessor(kNoSite).thread;
}

bool Wavefront::is_private(uintptr_t address, uint64_t size) const {
  const uintptr_t in_frame = address - reinterpret_cast<uintptr_t>(port_.lane->frame);
  if (size <= frame_size_ && in_frame <= frame_size_ - size) return true;
  const auto stack_bottom = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return stack_bottom < address && address < stack_top_ && size <= stack_top_ - address;
}

Allocation* Wavefront::stray(const Accessor& by, Why why, uintptr_t address, uint64_t size,
                             bool writes, const Allocation* near) {
  // Another lane might have been the first to stray.
  if (wave_code_) leave_wave_code();
  machine_.observer().on_stray_access({by.thread.id(), by.site, writes, why, address, size, near});
  const auto mapped = [&](uintptr_t byte) {
    if (near->kind == RegionKind::kShared) return workgroup_.in_lds(byte);
    return machine_.memory().address_space.is_mapped_around(*near, byte);
  };
  if (!near || !mapped(address) || !mapped(address + size - 1)) machine_.stop();
  if (in_atomic_ && why != Why::kNoPeerAccess) machine_.stop();
  return nullptr;
}

Allocation* Wavefront::locate(const Accessor& by, uintptr_t address, uint64_t size, bool writes) {
  if (Allocation* allocation =
          workgroup_.begin_lds_access(*port_.lane, machine_.sites()[by.site], address)) {
    if (!allocation->contains(address, size))
      return stray(by, Why::kOutside, address, size, writes, allocation);
    if (workgroup_.lds_loads) check_arrival(by, *allocation, address, size, writes);
    return allocation;
  }
  if (Allocation* allocation = machine_.memory().address_space.find(address)) {
    if (allocation->process != workgroup_.launch.stream.context.process.id) {
      stray(by, Why::kOtherProcess, address, size, writes, allocation);
      machine_.stop();
    }
    if (allocation->freed) return stray(by, Why::kFreed, address, size, writes, allocation);
    if (!allocation->contains(address, size)) {
      return stray(by, Why::kOutside, address, size, writes, allocation);
    }
    const Stream& stream = workgroup_.launch.stream;
    if (stream.context.may_access(*allocation)) return allocation;
    if (!allocation->readable_by.contains(stream.device)) {
      stray(by, Why::kNoPeerAccess, address, size, writes, allocation);
    } else if (writes) {
      stray(by, Why::kReadOnly, address, size, writes, allocation);
    }
    return allocation;
  }
  if (is_private(address, size)) return nullptr;
  if (const Allocation* orphan = machine_.memory().address_space.find_orphan(address)) {
    if (wave_code_) leave_wave_code();
    machine_.observer().on_stray_access(
        {by.thread.id(), by.site, writes, Why::kFreed, address, size, orphan});
    machine_.stop();
  }
  const bool constant = workgroup_.launch.stream.context.process.has_constant(address, size);
  if (constant && !writes) return nullptr;
  return stray(by, constant ? Why::kReadOnly : Why::kUnmapped, address, size, writes, nullptr);
}

Allocation* Wavefront::allocation_holding(uintptr_t address, uint64_t size) {
  Allocation* allocation = workgroup_.in_lds(address)
                               ? &workgroup_.shared_near(address)
                               : machine_.memory().address_space.find(address);
  return allocation && allocation->holds(address, size) ? allocation : nullptr;
}

bool Wavefront::screens(ClaimKind kind, Thread by, Allocation& allocation, uintptr_t address,
                        uint64_t size) {
  if (allocation.kind != RegionKind::kShared)
    return machine_.memory().screen.take(kind, by, allocation, address, size);
  if (!allocation.is_screened) return false;
  LdsScreen& screen = *workgroup_.lds_screen;
  const uint32_t variable = &allocation - workgroup_.shared.data();
  const uint64_t offset = address - allocation.base;
  if (!screen.take(kind, variable, by.index(), offset, size)) workgroup_.doubt_lds();
  return true;
}

bool Wavefront::execute_atomic(const Site& site, const LanesAt& lanes, SharedLoad& shared) {
  abi::Lane& lane = *port_.lane;
  const bool writes = site.op != Op::kLoad;
  const Accessor by = accessor(lanes.site);
  Allocation* allocation = locate(by, lane.address, site.size, writes);
  if (allocation && lane.address % site.size != 0) {
    if (site.cache_bits) machine_.stop({MisalignedCacheBits{}, machine_.running(by.site)});
    stray(by, Why::kMisaligned, lane.address, site.size, writes, allocation);
  }
  const Launch& launch = workgroup_.launch;
  if (allocation && launch.screened.only_counts &&
      (allocation->kind == RegionKind::kShared || launch.stream.context.may_access(*allocation)) &&
      screens(ClaimKind::kCount, by.thread, *allocation, lane.address, site.size)) {
    lane.value = machine_.memory().count(by, *allocation, lane.address, lane.value);
    return true;
  }
  const AtomicOperands operands{lane.value, lane.compare,
                                taints_.empty() ? nullptr : &taints_[lane.lane], lanes.lanes};
  lane.value = allocation
                   ? machine_.memory().atomic(by, *allocation, lane.address, operands, shared)
                   : machine_.memory().private_atomic(by, lane.address, operands);
  if (machine_.process().take_break_request()) lane.trap = 1;
  return false;
}

void Wavefront::execute_atomic(const LanesAt& lanes) {
  const Site& site = machine_.sites()[lanes.site];
  const bool only_counts = workgroup_.launch.screened.only_counts;
  if (only_counts) prepare_port();
  SharedLoad shared;
  in_atomic_ = true;
  LaneMask in_lds = site.shared_variable < 0 ? 0 : lanes.lanes;
  const LaneMask counted =
      only_counts ? QuickAccess::count_in_lds(machine_, site, lanes_.data(), in_lds) : 0;
  bool has_counted = counted != 0;
  for_each_lane(lanes.lanes & ~counted, [&](uint32_t index) {
    port_.lane = &lanes_[index];
    if (workgroup_.in_lds(port_.lane->address)) in_lds |= lane_bit(index);
    has_counted |= (only_counts && QuickAccess(machine_, *port_.lane).count(site)) ||
                   execute_atomic(site, lanes, shared);
  });
  in_atomic_ = false;
  if (wave_code_) {
    wave_code_->lds_pending |= in_lds;
    wave_code_->lds_unsettled |= in_lds;
  }
  if (has_counted) {
    poller_.shorten_naps();
    machine_.observer().on_count(lanes.site);
    machine_.memory().screen.note_count();
  }
  ++group_.now;
  machine_.budget().count_accesses(std::popcount(lanes.lanes) * kAccessesPerAtomic);
  just_signalled = site.op != Op::kLoad;
}

}  // namespace fenceline
