#include "sim/runtime/hip/call.h"

#include <fmt/core.h>

#include "sim/engine/memory/host_access.h"
#include "sim/runtime/hip/visible_gpus.h"
#include "sim/runtime/process.h"
#include "sim/runtime/processes/group.h"

namespace fenceline::hip {
namespace {

constexpr size_t kMaxFailures = 1000;
constexpr uintptr_t kLegacyStream = 1;
constexpr uintptr_t kPerThreadStream = 2;

// Whatever the GPUs have done so far, these give the same results and order the same work.
constexpr auto kBlindToOrder = std::to_array<std::string_view>({
    "__hipPopCallConfiguration",
    "__hipPushCallConfiguration",
    "hipDeviceGetAttribute",
    "hipDeviceSynchronize",
    "hipEventCreate",
    "hipEventCreateWithFlags",
    "hipEventDestroy",
    "hipEventRecord",
    "hipEventSynchronize",
    "hipExtMallocWithFlags",
    "hipFree",
    "hipGetDevice",
    "hipGetDeviceCount",
    "hipGetDeviceProperties",
    "hipGetLastError",
    "hipLaunchKernel",
    "hipMalloc",
    "hipMemcpy",
    "hipMemcpy2D",
    "hipMemcpyAsync",
    "hipMemcpyDtoD",
    "hipMemcpyDtoH",
    "hipMemcpyFromSymbol",
    "hipMemcpyHtoD",
    "hipMemcpyToSymbol",
    "hipMemset",
    "hipMemsetAsync",
    "hipModuleLaunchKernel",
    "hipPeekAtLastError",
    "hipSetDevice",
    "hipStreamCreate",
    "hipStreamCreateWithFlags",
    "hipStreamDestroy",
    "hipStreamSynchronize",
    "hipStreamWaitEvent",
    "the launch",
});
static_assert(std::ranges::is_sorted(kBlindToOrder));
// Those that change who may use memory are so only before there is any work.
constexpr auto kBlindAtFirst = std::to_array<std::string_view>(
    {"hipDeviceCanAccessPeer", "hipDeviceEnablePeerAccess", "hipGetSymbolAddress", "hipInit",
     "hipModuleGetFunction", "hipModuleLoad", "hipModuleLoadData"});

bool is_blind_to_order(std::string_view name, const Machine& machine) {
  return std::ranges::binary_search(kBlindToOrder, name) ||
         (machine.registry().activities() == 1 && std::ranges::count(kBlindAtFirst, name) != 0);
}

}  // namespace

Dependency Event::dependency() const {
  // AMD's runtime releases to the system whatever hipEventReleaseToDevice says.
  return {recorded, (flags & hipEventDisableSystemFence) != 0};
}

Runtime::Runtime() {
  Machine& machine = *current_machine();
  visible = visible_gpus(machine);
  ProcessGroup::current()->at_end([this, &machine](bool program_failed) {
    for (const Failure& failure : failures) {
      if (!failure.seen || (program_failed && (failure.is_suspicion || failure.call == calls))) {
        machine.observer().on_diagnostic(failure.diagnostic);
      }
    }
  });
}

Call::Call(std::string_view name, Kind kind)
    : name(name),
      process(*Process::current()),
      machine(process.machine()),
      host(machine.host()),
      site(host.where().site),
      runtime(process.state<Runtime>()),
      thread(process.states_of(host).state<Runtime::PerThread>()) {
  if (!Turn::is_callers()) refuse("on a thread that it does not control");
  if (!std::exchange(thread.has_called, true) && !runtime.visible.empty())
    host.device = runtime.visible.front();
  if (!is_blind_to_order(name, machine)) machine.note_order_observed();
  if (kind == Kind::kSilent) return;
  process.is_rank = process.has_used_hip = true;
  if (process.was_forked_after_hip) {
    process.stop({.kind = Diagnostic::Kind::kApiMisuse,
                  .what = fmt::format(
                      "{} is called in a process that was forked after its parent had used HIP; "
                      "fork before the first HIP call, or exec",
                      name),
                  .where = host.where(),
                  .cause = "forked-after-init"});
  }
  thread.last_result = hipSuccess;
  if (is_before(7)) decline(hipSuccess);
  if (kind == Kind::kQuery) return;
  if (host.has_timed_out) host.leave_wait();
  ++runtime.calls;
  host.spin();
}

bool Call::require(bool condition, std::string_view why, hipError_t code) {
  if (!condition && !failed()) fail(code, why);
  return !failed();
}

bool Call::require_given(std::initializer_list<const void*> pointers) {
  return require(std::ranges::count(pointers, nullptr) == 0, "an argument is null");
}

GpuContext* Call::context(int ordinal, hipError_t code) {
  if (ordinal >= 0 && ordinal < std::ssize(runtime.visible))
    return &process.context(runtime.visible[ordinal]);
  fail(code,
       fmt::format("there is no GPU {} among {} (see --gpus)", ordinal, runtime.visible.size()));
  return nullptr;
}

int Call::ordinal_of(DeviceId gpu) const {
  const auto found = std::ranges::find(runtime.visible, gpu);
  return found == runtime.visible.end() ? hipInvalidDeviceId
                                        : static_cast<int>(found - runtime.visible.begin());
}

Allocation& Call::open_here(Allocation& allocation) const {
  process.group.share();
  Allocation* opened = machine.memory().address_space.open(allocation, process.id);
  if (!opened) machine.stop_at({LimitReached::Which::kAddressSpace, allocation.size});
  process.group.catch_up();
  return *opened;
}

Stream* Call::stream(hipStream_t handle, hipError_t code) {
  const auto number = std::bit_cast<uintptr_t>(handle);
  const bool per_thread =
      number == kPerThreadStream || (!handle && process.image().unit_of(site).per_thread_stream);
  if (!per_thread && number <= kLegacyStream) return &context().null_stream();
  if (per_thread) {
    Stream*& own = thread.own_streams[host.device];
    if (!own) own = &context().add_stream(StreamKind::kBlocking, 0);
    return own;
  }
  Stream** found = find(runtime.streams, handle, "the stream", code);
  return found ? *found : nullptr;
}

Event* Call::event(hipEvent_t handle) {
  const auto* found = find(runtime.events, handle, "the event", hipErrorInvalidHandle);
  return found ? found->get() : nullptr;
}

uint32_t Call::hip_version() const {
  const uint32_t own = process.image().unit_of(site).hip_version;
  return own != 0 ? own : HIP_VERSION;
}

Allocation* Call::allocation_at(const void* pointer) const {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Allocation* allocation = machine.memory().address_space.find_whole(address);
  if (allocation && allocation->is_reservation)
    allocation = machine.memory().address_space.find(address);
  return allocation && allocation->process == process.id && allocation->is_allocated() &&
                 allocation->contains(address, 1)
             ? allocation
             : nullptr;
}

void Call::note_result(void* out, const void* data, size_t size) const {
  const auto address = reinterpret_cast<uintptr_t>(out);
  write_on_host(machine, host.accessor(site), address, size, data);
  machine.memory().unwritten.overwrite(address, size);
}

void Call::refuse(std::string_view what) const { process.refuse(fmt::format("{} {}", name, what)); }

Recorded Call::fail(hipError_t code, std::string_view why, Diagnostic::Kind kind) {
  if (failed()) return {error};
  const bool seen = returns_to_program && !machine.sites()[site].result_ignored;
  // Of the failures that the program has seen, only the latest can still be reported.
  if (runtime.failures.size() >= kMaxFailures && runtime.failures.back().seen) {
    runtime.failures.pop_back();
  }
  decline(code);
  thread.last_failure = runtime.failures.size();
  runtime.failures.push_back(
      {{.kind = kind,
        .what = fmt::format("{} failed with {}: {}", name, hipGetErrorName(code), why),
        .where = {host.where().thread, site}},
       runtime.calls,
       seen});
  return {code};
}

Recorded Call::decline(hipError_t code) {
  thread.last_failure.reset();
  error = thread.last_error = thread.last_result = code;
  return {code};
}

Recorded Call::not_ready() {
  if (is_before(7)) return decline(hipErrorNotReady);
  return {thread.last_result = hipErrorNotReady};
}

void Call::suspect(std::string_view why) const {
  if (runtime.failures.size() >= kMaxFailures) return;
  runtime.failures.push_back({{.kind = Diagnostic::Kind::kApiMisuse,
                               .what = fmt::format("{} {}, and the program then fails", name, why),
                               .where = {host.where().thread, site}},
                              runtime.calls,
                              true,
                              true});
}

}  // namespace fenceline::hip
