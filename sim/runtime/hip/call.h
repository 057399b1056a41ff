// What every HIP call has in common: its thread, its line, its handles and its errors.
#pragma once

#include <hip/hip_runtime_api.h>

#include <optional>
#include <string_view>

#include "sim/runtime/hip/graph.h"
#include "sim/runtime/process.h"

namespace fenceline::hip {

struct Event {
  DeviceId device{};
  unsigned flags = 0;
  std::shared_ptr<Completion> recorded;
  // If it was last recorded in a capture, the nodes that it stands for.
  std::weak_ptr<Capture> capture;
  std::set<NodeIndex> frontier;

  Dependency dependency() const;
};

// Handles are small numbers that are never reused, so a stale one is always recognised.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    next_ += 16;
    objects_.emplace(next_, std::move(object));
    return std::bit_cast<Handle>(next_);
  }
  Object* find(Handle handle) {
    const auto found = objects_.find(std::bit_cast<uintptr_t>(handle));
    return found == objects_.end() ? nullptr : &found->second;
  }
  bool empty() const { return objects_.empty(); }
  void remove(Handle handle) { objects_.erase(std::bit_cast<uintptr_t>(handle)); }

 private:
  uintptr_t next_ = 0x1000;
  std::map<uintptr_t, Object> objects_;
};

struct LaunchConfiguration {
  dim3 grid;
  dim3 block;
  size_t dynamic_lds = 0;
  hipStream_t stream = nullptr;
};

// The runtime's state for one run.
struct Runtime {
  struct PerThread {
    hipError_t last_error = hipSuccess;
    std::optional<size_t> last_failure;
    std::vector<LaunchConfiguration> configurations;
    bool in_chevron_launch = false;
    std::map<DeviceId, Stream*> own_streams;  // hipStreamPerThread.
    hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;
  };
  // A failed call is the program's business if it looks at the error. It is reported if nobody
  // does, or if the program gives up straight after.
  struct Failure {
    Diagnostic diagnostic;
    uint64_t call = 0;
    bool seen = false;
  };

  Runtime();

  Handles<hipStream_t, Stream*> streams;
  Handles<hipEvent_t, std::shared_ptr<Event>> events;
  Handles<hipFunction_t, LoadedKernel> functions;
  Handles<hipGraph_t, std::shared_ptr<Graph>> graphs;
  std::vector<std::shared_ptr<Capture>> captures;  // Those in progress.
  uint32_t captures_begun = 0;
  std::map<TaskId, PerThread> threads;
  std::vector<Failure> failures;
  uint64_t calls = 0;
};

// An error code that has been recorded already, so that unlike a hipError_t it may be dropped.
struct Recorded {
  hipError_t code = hipSuccess;

  operator hipError_t() const { return code; }  // NOLINT(google-explicit-constructor)
};

// Whether work is for a stream, or for a graph that may be launched at any later time.
enum class Target : bool { kStream, kGraph };

// By the time that a graph is launched, another may have made its own allocation anew.
inline bool is_usable(const Allocation& allocation, Target target) {
  return allocation.is_allocated() || (allocation.from_graph && target == Target::kGraph);
}

class Call {
 public:
  // A call that only reads fixed facts is no scheduling point.
  enum class Kind : uint8_t { kQuery, kWork };

  explicit Call(std::string_view name, Kind kind = Kind::kWork);

  // That of the thread's current GPU.
  GpuContext& context() const { return process.context(host.device); }
  // The headers that the caller was built with.
  uint32_t hip_version() const;
  bool is_hip_6_or_later() const { return hip_version() >= 60'000'000; }

  // These return null, having recorded the failure in `error`, for a bad argument.
  GpuContext* context(int ordinal);
  Stream* stream(hipStream_t handle);
  Event* event(hipEvent_t handle);
  template <class Handle, class Object>
  Object* find(Handles<Handle, Object>& handles, Handle handle, std::string_view what,
               hipError_t code = hipErrorInvalidValue) {
    Object* found = handles.find(handle);
    if (!found) fail(code, std::string(what) + " was destroyed or never created");
    return found;
  }

  // The live allocation that the pointer is into, or null.
  Allocation* allocation_at(const void* pointer) const;

  // Adds work to the stream, or to the graph that it is capturing.
  Recorded submit(Stream& stream, Work work);
  Recorded capture(Capture& capture, const Stream& stream, Node node);
  // Null unless the stream is capturing.
  std::shared_ptr<Capture> capture_of(const Stream& stream) const;
  // The thread's own capture in progress that work for this other stream may have been meant for.
  CaptureId capture_missed_by(const Stream& stream) const;
  Target target_of(const Stream& stream) const {
    return capture_of(stream) ? Target::kGraph : Target::kStream;
  }
  // Fails, and makes the capture's later calls and its end fail too.
  Recorded invalidate(Capture& capture, hipError_t code, std::string_view why);
  // For a call that allocates or waits: fails, and invalidates them, if captures in progress forbid
  // it.
  bool is_safe_to_interrupt_captures();

  // Records and returns an error that is the program's mistake.
  Recorded fail(hipError_t code, std::string_view why,
                Diagnostic::Kind kind = Diagnostic::Kind::kApiMisuse);
  // Records and returns an error that correct programs meet and may ignore.
  Recorded decline(hipError_t code);

  // Ends the run, because Fenceline cannot model this use of the call.
  [[noreturn]] void refuse(std::string_view what) const;

  // Stores a result through the program's pointer.
  template <class Out, class Value>
  Recorded give(Out* out, const Value& value) {
    if (!out) return fail(hipErrorInvalidValue, "the result pointer is null");
    give_if_wanted(out, value);
    return {};
  }
  // The same for a pointer that may be null. It may be into HIP memory.
  template <class Out, class Value>
  void give_if_wanted(Out* out, const Value& value) const {
    if (!out) return;
    const auto result = static_cast<Out>(value);
    note_result(out, &result, sizeof result);
    *out = result;
  }
  // Reports a write that the caller then makes itself. `data` may be null.
  void note_result(void* out, const void* data, size_t size) const;

  std::string_view name;
  Process& process;
  Machine& machine;
  HostThread& host;
  SiteId site;
  Runtime& runtime;
  Runtime::PerThread& thread;
  hipError_t error = hipSuccess;
  bool returns_to_program = true;  // False for <<<>>>, which has no result.
};

constexpr auto kQuery = Call::Kind::kQuery;

}  // namespace fenceline::hip
