// What every HIP call has in common: its thread, its line, its handles and its errors.
#pragma once

#include <hip/hip_runtime_api.h>

#include <optional>
#include <string_view>

#include "sim/engine/machine.h"

namespace fenceline::hip {

struct Event {
  DeviceId device{};
  unsigned flags = 0;
  std::shared_ptr<Completion> recorded;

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
  };
  // A failed call is the program's business if it looks at the error. It is reported if nobody
  // does, or if the program gives up straight after.
  struct Failure {
    Incident incident;
    uint64_t call = 0;
    bool seen = false;
  };

  Runtime();

  Handles<hipStream_t, Stream*> streams;
  Handles<hipEvent_t, Event> events;
  std::map<TaskId, PerThread> threads;
  std::vector<Failure> failures;
  uint64_t calls = 0;
};

// An error code that has been recorded already, so that unlike a hipError_t it may be dropped.
struct Recorded {
  hipError_t code = hipSuccess;

  operator hipError_t() const { return code; }  // NOLINT(google-explicit-constructor)
};

class Call {
 public:
  // A call that only reads fixed facts is no scheduling point.
  enum class Kind : uint8_t { kQuery, kWork };

  explicit Call(std::string_view name, Kind kind = Kind::kWork);

  Device& device() const { return machine.devices[raw(host.device)]; }
  // These three return null, having recorded the failure in `error`, for a bad argument.
  Device* device(int ordinal);
  Stream* stream(hipStream_t handle);
  Event* event(hipEvent_t handle);

  // Records and returns an error that is the program's mistake.
  Recorded fail(hipError_t code, std::string_view why,
                Incident::Kind kind = Incident::Kind::kApiMisuse);
  // Records and returns an error that correct programs meet and may ignore.
  Recorded decline(hipError_t code);

  // Stores a result through the program's pointer.
  template <class Out, class Value>
  Recorded give(Out* out, const Value& value) {
    if (!out) return fail(hipErrorInvalidValue, "the result pointer is null");
    *out = static_cast<Out>(value);
    return {};
  }

  std::string_view name;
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
