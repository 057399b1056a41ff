// Work in a stream, and what its end means for those who wait for it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "sim/engine/gpu/image.h"
#include "sim/engine/memory/allocation.h"
#include "sim/engine/memory/host_allocation.h"
#include "sim/engine/scheduler.h"
#include "sim/model/events.h"
#include "sim/model/group.h"
#include "sim/model/thread_registry.h"

namespace fenceline {

// What a stream or a host thread can pass on to later work.
struct StreamClock {
  VectorClock everywhere;
  std::map<DeviceId, VectorClock>
      on_device;  // Released at device scope: only work there may use it.

  void join(const StreamClock& other) {
    everywhere.join(other.everywhere);
    for (const auto& [device, clock] : other.on_device) on_device[device].join(clock);
  }
};

struct Completion {
  Resource resource(Resource::Use use) const { return {Resource::Kind::kCompletion, raw(id), use}; }

  CompletionId id{};
  bool done = false;
  DeviceId device{};
  std::optional<ActivityId> activity;  // The last at or before it in its stream.
  StreamClock known;
  Nanoseconds time = 0;  // As events measure it.
  std::vector<Task*> waiters;
};

struct Dependency {
  std::shared_ptr<Completion> on;
  bool device_scope = false;
  bool only_waits = false;  // It orders no memory.

  // What waiting for it, once it is done, adds to `known`.
  void pass_on(StreamClock& known) const {
    if (only_waits) return;
    if (!device_scope) return known.join(on->known);
    known.join({{}, on->known.on_device});
    known.on_device[on->device].join(on->known.everywhere);
  }
};

// Only waits for its dependencies: an event, or a wait for one.
struct Marker {};

// What a cooperative launch adds. Each barrier is a count of arrivals, at address 0 if there is
// none.
struct Cooperation {
  uintptr_t counter = 0;
  // The rest is about the grids of all GPUs.
  uintptr_t multi_counter = 0;
  uint32_t grids = 0;
  uint32_t rank = 0;
  uint64_t workgroups = 0;
  uint64_t threads = 0;
  uint64_t threads_before = 0;
};

struct KernelCall {
  LoadedKernel kernel;
  Dim3 grid;
  Dim3 block;
  uint32_t dynamic_lds = 0;
  std::vector<std::byte> arguments;
  Cooperation cooperation;
};

struct Extent {
  bool is_empty() const { return width == 0 || height == 0 || depth == 0; }
  uint64_t rows() const { return height * depth; }

  uint64_t width = 0;  // In bytes.
  uint64_t height = 1;
  uint64_t depth = 1;
};

// Rows of bytes at a fixed distance from each other, in slices that are too.
struct Rows {
  // Rows are counted through all slices.
  uintptr_t start_of(uint64_t row, const Extent& extent) const {
    return address + row / extent.height * slice_pitch + row % extent.height * pitch;
  }
  uint64_t span(const Extent& extent) const {
    return start_of(extent.rows() - 1, extent) - address + extent.width;
  }

  uintptr_t address = 0;
  uint64_t pitch = 0;
  uint64_t slice_pitch = 0;
  std::shared_ptr<const HostAllocation> host;  // If they are ordinary host memory that is known.
};

struct Copy {
  Rows to;
  Rows from;
  Extent extent;
  std::vector<std::byte> staged;  // Holds a source that was pageable memory.
  bool returns_early = false;     // Its call is no asynchronous one, and yet does not wait for it.
  uint64_t batch = 0;
};

struct Fill {
  Rows to;
  Extent extent;
  uint32_t pattern = 0;  // Four bytes, repeated.
  bool returns_early = false;
};

struct HostCallback {
  std::function<void()> function;
};

// An atomic by the stream itself. A load is repeated until `is_awaited` accepts its value.
struct ValueOperation {
  SiteId site = kNoSite;
  uintptr_t address = 0;
  uint64_t value = 0;
  std::function<bool(uint64_t)> is_awaited;
};

// The start or end of the life of a stream-ordered allocation.
struct Lifetime {
  Allocation* allocation = nullptr;
  bool ends = false;
};

// A library's work that has to meet that of other streams, as a collective does.
struct Exchange {
  // One launch of it.
  class Attempt {
   public:
    virtual ~Attempt() = default;
    // Returns whether it is complete. If it is not, it has seen to it that `stream` will be woken.
    virtual bool advance(Thread by, Task& stream) = 0;
    // Fills in what it waits in.
    virtual void describe(Stall::Blocked& blocked) const = 0;
  };

  std::function<std::unique_ptr<Attempt>()> begin;
  // The latest of those that run one after the other, in whatever streams.
  std::shared_ptr<std::shared_ptr<Completion>> line;
};

using Work =
    std::variant<Marker, KernelCall, Copy, Fill, HostCallback, ValueOperation, Lifetime, Exchange>;

}  // namespace fenceline
