// What is kept about the memory that one process has apart from the simulator's.
#pragma once

#include <map>
#include <vector>

#include "sim/engine/memory/allocation.h"
#include "sim/model/taint_map.h"

namespace fenceline {

// A file, or anonymous memory, that processes map as shared.
struct SharedFile {
  uint16_t number = 0;
  Allocation* registered = nullptr;  // Once a process has given it to HIP.
};

struct OrdinaryMemory {
  struct SharedRange {
    uint64_t size = 0;
    SharedFile* file = nullptr;
    uint64_t offset = 0;
    Allocation* view = nullptr;  // Made on first use.
  };

  explicit OrdinaryMemory(ProcessId process) : process(process) {}

  // What a forked child starts with. It has no registered memory.
  void inherit(const OrdinaryMemory& parent) {
    taints = parent.taints;
    shared = parent.shared;
    for (auto& [base, range] : shared) range.view = nullptr;
  }

  const ProcessId process;
  std::vector<Allocation*> adopted;  // Registered with HIP, by address.
  std::map<uintptr_t, Allocation*> orphans;
  std::map<uintptr_t, SharedRange> shared;  // By address.
  Allocation* view = nullptr;               // Of all the rest. Made on first use.
  TaintMap taints;
};

}  // namespace fenceline
