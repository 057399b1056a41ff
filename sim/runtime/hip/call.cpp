#include "sim/runtime/hip/call.h"

#include <fmt/core.h>

#include "sim/engine/memory/host_access.h"
#include "sim/runtime/process.h"

namespace fenceline::hip {
namespace {

// hipEventDisableSystemFence, which HIP 5.2's header does not have yet.
constexpr unsigned kDisableSystemFence = 0x20000000;
constexpr size_t kMaxFailures = 1000;
constexpr uintptr_t kLegacyStream = 1;
constexpr uintptr_t kPerThreadStream = 2;

}  // namespace

Dependency Event::dependency() const {
  return {recorded, (flags & (hipEventReleaseToDevice | kDisableSystemFence)) != 0};
}

Runtime::Runtime() {
  Machine& machine = *current_machine();
  Process::current()->at_end([this, &machine](bool program_failed) {
    for (const Failure& failure : failures) {
      if (!failure.seen || (program_failed && failure.call == calls)) {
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
      thread(runtime.threads[host.id]) {
  if (!Turn::is_callers()) refuse("on a thread that it does not control");
  if (kind == Kind::kQuery) return;
  if (host.has_timed_out) host.leave_wait();
  ++runtime.calls;
  host.spin();
}

GpuContext* Call::context(int ordinal) {
  if (ordinal >= 0 && static_cast<size_t>(ordinal) < machine.devices().size()) {
    return &process.context(static_cast<DeviceId>(ordinal));
  }
  fail(hipErrorInvalidDevice,
       fmt::format("there is no GPU {} among {} (see --gpus)", ordinal, machine.devices().size()));
  return nullptr;
}

Stream* Call::stream(hipStream_t handle) {
  const auto number = std::bit_cast<uintptr_t>(handle);
  const bool per_thread =
      number == kPerThreadStream || (!handle && process.image().unit_of(site).per_thread_stream);
  if (!per_thread && number <= kLegacyStream) return &context().null_stream();
  if (per_thread) {
    Stream*& own = thread.own_streams[host.device];
    if (!own) own = &context().add_stream(StreamKind::kBlocking, 0);
    return own;
  }
  Stream** found = find(runtime.streams, handle, "the stream", hipErrorContextIsDestroyed);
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
  return allocation && allocation->is_allocated() && allocation->contains(address, 1) ? allocation
                                                                                      : nullptr;
}

Recorded Call::submit(Stream& stream, Work work) {
  if (const auto open = capture_of(stream)) return capture(*open, stream, {std::move(work)});
  stream.enqueue(std::move(work), site, {}, {capture_missed_by(stream), true});
  return {};
}

void Call::note_result(void* out, const void* data, size_t size) const {
  const auto address = reinterpret_cast<uintptr_t>(out);
  write_on_host(machine, host.accessor(site), address, size, data);
  machine.memory().unwritten.overwrite(address, size);
}

void Call::refuse(std::string_view what) const { process.refuse(fmt::format("{} {}", name, what)); }

Recorded Call::fail(hipError_t code, std::string_view why, Diagnostic::Kind kind) {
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
  error = thread.last_error = code;
  return {code};
}

}  // namespace fenceline::hip
