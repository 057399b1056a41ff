// One simulated GPU.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/engine/block.h"
#include "sim/engine/occupancy.h"
#include "sim/engine/stream.h"

namespace fenceline {

class Device {
 public:
  Device(Machine& machine, DeviceId id);

  Stream& null_stream() { return streams.front(); }
  Stream& add_stream(StreamKind kind, int priority);
  // The least used of the queues of that priority.
  HardwareQueue& take_queue(int priority);

  bool has_shared_queue() const { return has_shared_queue_; }

  bool may_access(const Block& block) const {
    return block.device == id || block.is_pinned_or_managed() || peers[raw(block.device)] ||
           block.is_open_to(id);
  }

  // The addresses of this GPU's copies of a module's variables, which are made on first use.
  const std::vector<uintptr_t>& variables(const LoadedModule& module);

  // Says whether one of its blocks takes up memory. Saying the same again changes nothing.
  void set_counted(Block& block, bool counted);
  uint64_t free_bytes() const { return kMemoryPerGpu - std::min(bytes_allocated_, kMemoryPerGpu); }

  // A workgroup has left the compute unit; waiting launches may move in.
  void give_back(ComputeUnitId unit, const Room& room);

  DeviceId id;
  std::deque<Stream> streams;
  std::vector<Room> free_room;                   // For each compute unit.
  std::vector<bool> peers;                       // The GPUs whose memory this one may use.
  std::map<ComputeUnitId, uint64_t> wave_slots;  // Those that are taken.
  std::vector<Stream*> dispatching;
  std::shared_ptr<Completion> last_cooperative;
  uint32_t launches = 0;
  uint32_t flags = 0;

 private:
  Machine& machine_;
  uint64_t bytes_allocated_ = 0;
  bool has_shared_queue_ = false;
  std::map<int, std::vector<HardwareQueue>> queues_;
  std::map<const LoadedModule*, std::vector<uintptr_t>> variables_;
};

}  // namespace fenceline
