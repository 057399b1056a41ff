// A stretch of simulated memory that has one owner and one lifetime.
#pragma once

#include <cstdint>
#include <string>

#include "sim/abi/types.h"
#include "sim/model/ids.h"

namespace fenceline {

enum class RegionKind : uint8_t {
  kDevice,    // hipMalloc and its relatives.
  kPinned,    // hipHostMalloc, or host memory after hipHostRegister.
  kManaged,   // hipMallocManaged.
  kVariable,  // __device__ or __constant__.
  kShared,    // __shared__, in one workgroup.
};

struct Region {
  RegionId id{};
  RegionKind kind = RegionKind::kDevice;
  DeviceId device{};
  ProcessId process{};  // In which its address means something.
  bool coarse = false;  // Coherent with other GPUs and the host only between kernels.
  bool uncached = false;
  bool initialized = false;
  bool symmetric = false;    // One allocation inside a symmetric heap.
  bool is_mapping = false;   // Made by hipMemMap.
  bool from_pool = false;    // Allocated in stream order, or by a graph.
  bool from_kernel = false;  // By malloc or new in device code.
  bool is_ordinary = false;  // It is memory of one process's own, and not of the simulator's.
  uintptr_t base = 0;
  uint64_t size = 0;
  const std::string* name = nullptr;  // Variables only.
  SiteId allocated_at = kNoSite;
  SiteId freed_at = kNoSite;
  bool freed = false;
  uintptr_t to_origin = 0;
  TypeRef type;  // Of a variable, or as kernels have been given the memory.

  // Stands for its first byte, at whatever address and in whatever process that is seen.
  uintptr_t origin() const { return base + to_origin; }

  bool contains(uintptr_t address, uint64_t bytes) const {
    return bytes <= size && address - base <= size - bytes;
  }
  // It contains the bytes and has not been freed.
  bool holds(uintptr_t address, uint64_t bytes) const { return !freed && contains(address, bytes); }
  // The host and every GPU may use it, with no peer access.
  bool is_pinned_or_managed() const {
    return kind == RegionKind::kPinned || kind == RegionKind::kManaged;
  }
};

}  // namespace fenceline
