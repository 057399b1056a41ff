// What kernels call.
#include <fmt/core.h>

#include "sim/threaded/workgroup.h"

namespace fenceline::threaded {
namespace {

Workgroup& workgroup() { return *Workgroup::current(); }

// Runs `action` under the lock, with the calling lane.
template <class Action>
void as_lane(const Action& action) {
  Workgroup& own = workgroup();
  const Workgroup::Pause pause;
  const Lock lock(Monitor::get().mutex);
  action(Monitor::get(), own);
}

}  // namespace

uint64_t atomic(const Atomic& operation) {
  return workgroup().atomic(__builtin_frame_address(0), operation);
}
void fence(OrderCode order) { workgroup().fence(__builtin_frame_address(0), order_of(order)); }
void sync_workgroup() { workgroup().sync_workgroup(__builtin_frame_address(0)); }
void sync_wavefront() { workgroup().sync_wavefront(__builtin_frame_address(0), 0); }
uint64_t from_first_lane(uint64_t value) {
  return workgroup().sync_wavefront(__builtin_frame_address(0), value);
}
int live_lanes() { return std::popcount(workgroup().live_lanes()); }

bool misses_threads() {
  bool misses = false;
  as_lane([&](Monitor& monitor, Workgroup& own) {
    misses = monitor.registry[own.group.id].left_at != nullptr;
  });
  return misses;
}

void note_transfer(const void* source, void* destination, uint64_t bytes, bool is_put,
                   bool blocking, bool signalled) {
  const void* frame = __builtin_frame_address(0);
  if (bytes == 0) return;
  as_lane([&](Monitor& monitor, Workgroup& own) {
    const auto buffer_at = [&](const void* pointer) {
      const auto address = reinterpret_cast<uintptr_t>(pointer);
      const Region* region = monitor.memory.find(address, bytes);
      return TransferIssue::Buffer{region, region ? address - region->base : 0};
    };
    const TransferIssue::Buffer to = buffer_at(destination);
    const Transfer transfer =
        issue_transfer(own.thread(), to.region ? to.region->device : kHost, signalled);
    monitor.checkers.on_transfer({own.thread(), own.site_of(frame, {}), transfer, is_put, blocking,
                                  buffer_at(source), to, bytes});
  });
}

void note_fence() {
  as_lane([](Monitor&, Workgroup& own) { fence_transfers(own.thread()); });
}

void note_quiet() {
  as_lane([](Monitor& monitor, Workgroup& own) {
    complete_transfers(own.thread(), own.group.device);
    monitor.checkers.on_quiet(own.thread());
  });
}

void misuse(const char* cause, const char* what, int a, int b, int c) {
  const void* frame = __builtin_frame_address(0);
  as_lane([&](Monitor& monitor, Workgroup& own) {
    monitor.stop({.kind = Diagnostic::Kind::kApiMisuse,
                  .what = fmt::format(fmt::runtime(what), a, b, c),
                  .where = {own.thread().id(), own.site_of(frame, {.op = Op::kCall})},
                  .cause = cause});
  });
  __builtin_trap();
}

}  // namespace fenceline::threaded
