// What every HIP call has in common: its thread, its line, its handles and its errors.
#pragma once

#include <hip/hip_runtime_api.h>

#include <optional>
#include <string_view>

#include "sim/runtime/handles.h"
#include "sim/runtime/hip/graph.h"
#include "sim/runtime/process.h"

namespace fenceline::hip {

struct Event {
  DeviceId device{};
  unsigned flags = 0;
  std::shared_ptr<Completion> recorded;
  // If it was last recorded in a capture, the nodes that it stands for.
  std::weak_ptr<Capture> capture;
  std::vector<NodeId> frontier;
  const Stream* stream = nullptr;  // That has last recorded it.

  Dependency dependency() const;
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
    hipError_t last_result = hipSuccess;  // Of the latest call, whether it failed or not.
    std::optional<size_t> last_failure;
    std::vector<LaunchConfiguration> configurations;
    bool in_chevron_launch = false;
    bool has_called = false;
    bool has_chosen_device = false;
    std::vector<hipCtx_t> contexts;           // As a stack.
    std::map<DeviceId, Stream*> own_streams;  // hipStreamPerThread.
    hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;
  };
  // A failed call is the program's business if it looks at the error. It is reported if nobody
  // does, or if the program gives up straight after.
  struct Failure {
    Diagnostic diagnostic;
    uint64_t call = 0;
    bool seen = false;
    bool is_suspicion = false;  // The call has succeeded. Any later failure may be its doing.
  };

  Runtime();

  std::vector<DeviceId> visible;  // By their ordinals in this process.

  Handles<hipStream_t, Stream*> streams;
  Handles<hipEvent_t, std::shared_ptr<Event>> events;
  Handles<hipFunction_t, LoadedKernel> functions;
  Handles<hipGraph_t, std::shared_ptr<Graph>> graphs;
  Handles<hipGraphExec_t, Executable> executables;
  std::map<NodeId, std::weak_ptr<Graph>> graph_of_node;
  uint64_t nodes_made = 0;
  std::vector<std::shared_ptr<Capture>> captures;  // Those in progress.
  uint32_t captures_begun = 0;
  std::vector<Failure> failures;
  uint64_t calls = 0;
  uint64_t synchronizations = 0;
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
  // A call that only reads fixed facts is no scheduling point. A silent one leaves the last error
  // alone too.
  enum class Kind : uint8_t { kSilent, kQuery, kWork };

  explicit Call(std::string_view name, Kind kind = Kind::kWork);

  // That of the thread's current GPU.
  GpuContext& context() const { return process.context(host.device); }
  int ordinal_of(DeviceId gpu) const;
  // The headers that the caller was built with.
  uint32_t hip_version() const;
  // They number some enumerations in another way.
  bool has_hip_5_headers() const { return hip_version() < 60'000'000; }
  // Whether it is to behave as a ROCm before that one. Headers of HIP 5 stand for the latest.
  bool is_before(uint32_t major, uint32_t minor = 0) const {
    return !has_hip_5_headers() && hip_version() < major * 10'000'000 + minor * 100'000;
  }
  bool failed() const { return error != hipSuccess; }
  // Fails unless the condition holds. Returns false after any failure, of which the first counts.
  bool require(bool condition, std::string_view why, hipError_t code = hipErrorInvalidValue);
  bool require_given(std::initializer_list<const void*> pointers);

  // These return null, having recorded the failure in `error`, for a bad argument.
  GpuContext* context(int ordinal, hipError_t code = hipErrorInvalidDevice);
  Stream* stream(hipStream_t handle, hipError_t code = hipErrorContextIsDestroyed);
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

  // Gives any process's allocation a further address, in this one.
  Allocation& open_here(Allocation& allocation) const;

  // Adds work to the stream, or to the graph that it is capturing.
  Recorded submit(Stream& stream, NodeWork work);
  // For a call that AMD's runtime carries out at once, even in a stream that is capturing.
  void report_if_capturing(const Stream& stream) const;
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
  // For a call that every capture in the process forbids: fails with the code, and invalidates
  // them.
  bool has_no_captures(hipError_t code, std::string_view why);
  // Since ROCm 7, some calls fail during a capture and leave it intact.
  bool is_supported_in_captures();

  // Records and returns an error that is the program's mistake.
  Recorded fail(hipError_t code, std::string_view why,
                Diagnostic::Kind kind = Diagnostic::Kind::kApiMisuse);
  // Records and returns an error that correct programs meet and may ignore.
  Recorded decline(hipError_t code);
  Recorded not_ready();
  // The call succeeds, but not as most would expect. That is reported if the program fails.
  void suspect(std::string_view why) const;

  // Ends the run, because Fenceline cannot model this use of the call.
  [[noreturn]] void refuse(std::string_view what) const;

  // Stores a result through the program's pointer, unless the call has failed.
  template <class Out, class Value>
  Recorded give(Out* out, const Value& value) {
    if (require(out != nullptr, "the result pointer is null")) give_if_wanted(out, value);
    return {error};
  }
  // The same for a pointer that may be null. It may be into HIP memory.
  template <class Out, class Value>
  void give_if_wanted(Out* out, const Value& value) const {
    if (!out) return;
    const auto result = static_cast<Out>(value);
    note_result(out, &result, sizeof result);
    *out = result;
  }
  // Gives the count if `out` is null. Otherwise it fills that many places, the spare ones with
  // nulls.
  template <class Out, class Values>
  Recorded give_list(Out* out, size_t* count, const Values& values) {
    if (!require_given({count})) return {error};
    for (size_t i = 0; out && i < *count; ++i)
      give(&out[i], i < values.size() ? std::bit_cast<Out>(values[i]) : Out{});
    return give(count, out ? std::min(*count, values.size()) : values.size());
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

hipCtx_t context_handle(DeviceId gpu);

constexpr auto kQuery = Call::Kind::kQuery;
constexpr auto kSilent = Call::Kind::kSilent;

}  // namespace fenceline::hip
