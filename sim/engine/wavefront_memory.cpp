// What a wavefront's addresses mean, and its atomics.
#include "sim/engine/launch.h"
#include "sim/engine/machine.h"
#include "sim/engine/round_up.h"
#include "sim/engine/wavefront.h"

namespace fenceline {
namespace {

// Roughly what an atomic costs to simulate, in plain accesses.
constexpr uint64_t kAccessesPerAtomic = 20;

}  // namespace

using Why = StrayAccess::Why;

void* Wavefront::allocate_frame(uint64_t size, uint64_t alignment) {
  if (!frames_) {
    frame_size_ = round_up(size, alignment);
    frames_ = std::make_unique<std::byte[]>(frame_size_ * lanes_.size() + alignment);
  }
  const uintptr_t first = (reinterpret_cast<uintptr_t>(frames_.get()) / alignment + 1) * alignment;
  return to_pointer(first + fenceline_port.lane->lane * frame_size_);
}

bool Wavefront::is_private(uintptr_t address, uint64_t size) const {
  const uintptr_t in_frame = address - reinterpret_cast<uintptr_t>(fenceline_port.lane->frame);
  if (size <= frame_size_ && in_frame <= frame_size_ - size) return true;
  const auto stack_bottom = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return stack_bottom < address && address < stack_top_ && size <= stack_top_ - address;
}

Block* Wavefront::stray(const Accessor& by, Why why, uintptr_t address, uint64_t size, bool writes,
                        const Block* near) {
  machine_.observer.on_stray_access({by.thread.id(), by.site, writes, why, address, size, near});
  const auto mapped = [&](uintptr_t byte) {
    if (near->kind == RegionKind::kShared) return workgroup_.in_lds(byte);
    return machine_.memory.heap.is_mapped_around(*near, byte);
  };
  if (!near || !mapped(address) || !mapped(address + size - 1)) machine_.stop();
  if (in_atomic_ && why != Why::kNoPeerAccess) machine_.stop();
  return nullptr;
}

Block* Wavefront::locate(const Accessor& by, uintptr_t address, uint64_t size, bool writes) {
  if (Block* block = workgroup_.begin_lds_access(machine_.sites[by.site], address)) {
    if (block->contains(address, size)) return block;
    return stray(by, Why::kOutside, address, size, writes, block);
  }
  if (Block* block = machine_.memory.heap.find(address)) {
    if (block->freed) return stray(by, Why::kFreed, address, size, writes, block);
    if (!block->contains(address, size)) {
      return stray(by, Why::kOutside, address, size, writes, block);
    }
    if (!workgroup_.launch.stream.gpu.may_access(*block)) {
      stray(by, Why::kNoPeerAccess, address, size, writes, block);
    }
    return block;
  }
  if (is_private(address, size)) return nullptr;
  if (const Block* orphan = machine_.memory.heap.find_orphan(address)) {
    machine_.observer.on_stray_access(
        {by.thread.id(), by.site, writes, Why::kFreed, address, size, orphan});
    machine_.stop();
  }
  const bool constant = machine_.image.is_constant(address, size);
  if (constant && !writes) return nullptr;
  return stray(by, constant ? Why::kReadOnly : Why::kUnmapped, address, size, writes, nullptr);
}

Block* Wavefront::block_holding(uintptr_t address, uint64_t size) {
  Block* block = workgroup_.in_lds(address) ? &workgroup_.shared_near(address)
                                            : machine_.memory.heap.find(address);
  return block && block->holds(address, size) ? block : nullptr;
}

void Wavefront::execute_atomic(const LanesAt& lanes) {
  const Site& site = machine_.sites[lanes.site];
  const bool writes = site.op != Op::kLoad;
  SharedLoad shared;
  in_atomic_ = true;
  for_each_lane(lanes.lanes, [&](uint32_t index) {
    abi::Lane& lane = lanes_[index];
    fenceline_port.lane = &lane;
    const Accessor by = accessor(lanes.site);
    Block* block = locate(by, lane.address, site.size, writes);
    if (block && lane.address % site.size != 0) {
      if (site.cache_bits) machine_.refuse("a misaligned access with cache bits", lanes.site);
      stray(by, Why::kMisaligned, lane.address, site.size, writes, block);
    }
    const AtomicOperands operands{lane.value, lane.compare,
                                  taints_.empty() ? nullptr : &taints_[index]};
    lane.value = block ? machine_.memory.atomic(by, *block, lane.address, operands, shared)
                       : machine_.memory.private_atomic(by, lane.address, operands);
  });
  in_atomic_ = false;
  ++workgroup_.group.now;
  machine_.accesses += std::popcount(lanes.lanes) * kAccessesPerAtomic;
  just_signalled = writes;
}

}  // namespace fenceline
