// What one process has on one GPU: its streams, hardware queues, peer access and device variables.
#pragma once

#include <deque>
#include <map>

#include "sim/engine/gpu/device.h"
#include "sim/engine/gpu/image.h"
#include "sim/engine/streams/callbacks.h"
#include "sim/engine/streams/stream.h"

namespace fenceline {

class GpuContext {
 public:
  // It begins with its null stream.
  GpuContext(Machine& machine, HostProcess& process, Device& gpu);

  Stream& null_stream() { return streams_.front(); }
  Stream& add_stream(StreamKind kind, int priority);
  const std::deque<Stream>& streams() const { return streams_; }
  // Makes the running host thread wait, in `call`, for all work so far in these streams.
  void drain(std::string_view call);

  // The least used of the queues of that priority.
  HardwareQueue& take_queue(int priority);
  HardwareQueue& share_queue(HardwareQueue& queue);
  bool has_shared_queue() const { return has_shared_queue_; }

  [[gnu::always_inline]] bool may_access(const Allocation& allocation) const {
    if (allocation.process != process.id) return false;
    if (allocation.is_mapping) return allocation.is_open_to(gpu.id);
    return allocation.device == gpu.id || allocation.is_pinned_or_managed() ||
           peers[raw(allocation.device)] || allocation.is_open_to(gpu.id);
  }

  // The addresses of its copies of a module's variables, which are made on first use.
  const std::vector<uintptr_t>& variables(const LoadedModule& module);

  HostProcess& process;
  Device& gpu;
  std::vector<bool> peers;  // The GPUs whose memory it may use.
  std::shared_ptr<Completion> last_cooperative;

 private:
  Machine& machine_;
  std::deque<Stream> streams_;
  bool has_shared_queue_ = false;
  std::map<int, std::vector<HardwareQueue>> queues_;
  std::map<const LoadedModule*, std::vector<uintptr_t>> variables_;
};

}  // namespace fenceline
