// One simulated GPU: the compute units and memory that all of its users share.
#pragma once

#include <map>
#include <vector>

#include "sim/engine/gpu/occupancy.h"
#include "sim/engine/memory/allocation.h"

namespace fenceline {

class Stream;

class Device {
 public:
  Device(DeviceId id, uint32_t compute_units, uint64_t memory_bytes)
      : id(id), free_room_(compute_units), memory_bytes_(memory_bytes) {}

  // Says whether one of its allocations takes up memory. Saying the same again changes nothing.
  void set_counted(Allocation& allocation, bool counted);
  uint64_t free_bytes() const { return memory_bytes_ - std::min(bytes_allocated_, memory_bytes_); }

  // Returns whether the compute unit had that much room.
  bool take(ComputeUnitId unit, const Room& room);
  // A workgroup has left the compute unit; waiting launches may move in.
  void give_back(ComputeUnitId unit, const Room& room);

  // For a probe: every compute unit takes workgroups as if it were empty.
  void add_room();

  const DeviceId id;
  std::vector<Stream*> streams;  // Of all its contexts, in the order of their creation.
  std::vector<Stream*> dispatching;
  std::map<ComputeUnitId, uint64_t> wave_slots;  // Those that are taken.
  uint32_t launches = 0;
  uint64_t work = 0;  // Its kernels' accesses and loop iterations.

 private:
  std::vector<Room> free_room_;  // For each compute unit.
  const uint64_t memory_bytes_;
  uint64_t bytes_allocated_ = 0;
  bool has_added_room_ = false;
};

}  // namespace fenceline
