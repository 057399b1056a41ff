// The program's ordinary memory, as far as it is known: what malloc has handed out, and the locals
// and globals that compiled code announces. Only HIP calls are checked against it.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "sim/engine/memory/host_allocation.h"
#include "sim/model/ids.h"

namespace fenceline {

class Machine;

class HostAllocations {
 public:
  HostAllocations() = default;
  // For a forked child, in which each has a life of its own.
  HostAllocations(const HostAllocations& parents);

  void add(const HostAllocation& allocation);
  // Its life ends, and its memory may be used again at once.
  void remove(Machine& machine, uintptr_t base, SiteId site);
  // The same for `free`, which holds the memory back for a while so that a use of it is seen.
  // Calls back with each address that is to be freed now.
  void quarantine(Machine& machine, uintptr_t base, SiteId site, void (*release)(void*));

  // The one that has this byte, or null. It says when its life ends, for as long as it is kept.
  std::shared_ptr<const HostAllocation> find(uintptr_t address) const;

 private:
  static void end(Machine& machine, HostAllocation& allocation, SiteId site);

  std::map<uintptr_t, std::shared_ptr<HostAllocation>> by_base_;
  std::deque<std::pair<uintptr_t, uint64_t>> held_back_;  // Bases and sizes, oldest first.
  uint64_t held_bytes_ = 0;
};

}  // namespace fenceline
