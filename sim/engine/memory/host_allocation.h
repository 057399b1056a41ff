// A stretch of the program's ordinary memory, which a copy may name.
#pragma once

#include "sim/abi/abi.h"

namespace fenceline {

struct HostAllocation {
  enum class Kind : uint8_t { kHeap, kLocal, kGlobal };
  Kind kind = Kind::kHeap;
  bool freed = false;
  SiteId allocated_at = kNoSite;
  SiteId freed_at = kNoSite;
  uintptr_t base = 0;
  uint64_t size = 0;
};

}  // namespace fenceline
