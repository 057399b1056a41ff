#include "sim/runtime/mpi/windows.h"

#include <fmt/format.h>

#include "sim/model/synchronize.h"
#include "sim/runtime/mpi/collectives.h"
#include "sim/runtime/mpi/communicators.h"

namespace fenceline::mpi {
namespace {

using Windows = Handles<MPI_Win, Window>;

enum class Reach : bool { kOrigin, kTarget };

// A lock that its caller says nobody contends for.
constexpr int kUncheckedLock = 0;

Exposure& await_exposure(const Call& call, const Window& window, int target) {
  call.require_rank(window.ranks, target);
  auto& exposures = window.ranks.context->exposures;
  if (!exposures.contains(target))
    call.wait_until([&] { return exposures.contains(target); },
                    [target] { return fmt::format("rank {} has not made the window", target); });
  Exposure& exposure = exposures.at(target);
  acquire(call.host.thread(), exposure.made);
  return exposure;
}

int create_window(const Call& call, void* base, MPI_Aint size, int unit, MPI_Comm parent,
                  MPI_Win* out, void* allocated) {
  call.require(size >= 0 && unit > 0, "is given a negative size, or a unit that is not positive");
  Window window{duplicate(call, call.communicator(parent)), allocated};
  Context& context = *window.ranks.context;
  context.exposures[window.ranks.rank] = {
      {reinterpret_cast<uintptr_t>(base), static_cast<uint64_t>(size)},
      static_cast<uint64_t>(unit),
      release(call.host.thread())};
  for (uint32_t rank = 0; rank < context.members.size(); ++rank) call.wake(context, rank);
  call.give(out, call.process.state<Windows>().add(std::move(window)));
  return MPI_SUCCESS;
}

void flush(const Call& call, std::vector<Pending>& calls, Reach reach) {
  for (Pending& one : calls) {
    for (const auto& [sent, bytes] : std::exchange(one.sources, {})) {
      if (!sent->equals(bytes))
        call.fail(fmt::format("completes an {} whose buffer has been changed since its start",
                              one.call_name),
                  "buffer-in-use", one.start);
    }
  }
  for (Pending& one : calls) {
    if (const std::shared_ptr<Payload> result = std::move(one.result))
      result->write(one.at_origin ? one.at_origin->accessor() : call.host.accessor(call.site),
                    one.destination);
    if (one.at_origin) std::exchange(one.at_origin, nullptr)->join(call);
    if (one.at_target && reach == Reach::kTarget) std::exchange(one.at_target, nullptr)->join(call);
  }
  std::erase_if(calls, [](const Pending& one) { return !one.at_target; });
}

int flush_one(const Call& call, MPI_Win handle, int target, Reach reach) {
  Window& window = window_of(call, handle);
  if (target == MPI_PROC_NULL) return MPI_SUCCESS;
  call.require(window.locks.contains(target), "is called without a lock on that rank");
  flush(call, window.pending[target], reach);
  return MPI_SUCCESS;
}

int flush_all(const Call& call, Window& window, Reach reach) {
  for (auto& [target, calls] : window.pending) flush(call, calls, reach);
  return MPI_SUCCESS;
}

void lock(const Call& call, Window& window, int target, int type, int assertions) {
  call.require_rank(window.ranks, target);
  const bool is_checked = (assertions & MPI_MODE_NOCHECK) == 0;
  call.require(window.locks.try_emplace(target, is_checked ? type : kUncheckedLock).second,
               "is called with that rank locked already");
  if (!is_checked) return;
  Exposure& exposure = await_exposure(call, window, target);
  const bool is_exclusive = type == MPI_LOCK_EXCLUSIVE;
  call.wait_until(
      [&] { return !exposure.is_held_alone && (!is_exclusive || exposure.sharers == 0); },
      [target] { return fmt::format("another rank holds a lock on rank {}'s window", target); });
  acquire(call.host.thread(), exposure.after_exclusive);
  if (is_exclusive) acquire(call.host.thread(), exposure.after_shared);
  exposure.is_held_alone = is_exclusive;
  exposure.sharers += is_exclusive ? 0 : 1;
}

void unlock(const Call& call, Window& window, int target) {
  const auto held = window.locks.extract(target);
  call.require(!held.empty(), "is called without a lock on that rank");
  flush(call, window.pending[target], Reach::kTarget);
  if (held.mapped() == kUncheckedLock) return;
  Context& context = *window.ranks.context;
  Exposure& exposure = context.exposures.at(target);
  const bool was_exclusive = std::exchange(exposure.is_held_alone, false);
  exposure.sharers -= was_exclusive ? 0 : 1;
  (was_exclusive ? exposure.after_exclusive : exposure.after_shared)
      .join(release(call.host.thread()));
  for (uint32_t rank = 0; rank < context.members.size(); ++rank) call.wake(context, rank);
}

void require_flushed(const Call& call, const Window& window) {
  for (const auto& [target, calls] : window.pending) {
    if (!calls.empty())
      call.fail(fmt::format("is called with an {} that no fence, flush or unlock has completed",
                            calls.front().call_name),
                "never-completed", calls.front().start);
  }
}

}  // namespace

bool check_windows_left(const Call& call) {
  const Windows& left = call.process.state<Windows>();
  for (const Window& window : left.all()) require_flushed(call, window);
  return !left.empty();
}

Window& window_of(const Call& call, MPI_Win handle) {
  return call.find(call.process.state<Windows>(), handle, "a window");
}

const Exposure& Window::reach(const Call& call, int target) const {
  call.require_rank(ranks, target);
  call.require(is_between_fences || locks.contains(target),
               "is called with no lock on that rank, and after no MPI_Win_fence");
  return await_exposure(call, *this, target);
}

FENCELINE_EXPORT int MPI_Win_create(void* base, MPI_Aint size, int unit, MPI_Info /*hints*/,
                                    MPI_Comm ranks, MPI_Win* window) {
  return create_window(Call(__func__), base, size, unit, ranks, window, nullptr);
}

FENCELINE_EXPORT int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info /*hints*/, MPI_Comm ranks,
                                      void* base, MPI_Win* window) {
  const Call call(__func__);
  void* allocated = std::malloc(std::max<MPI_Aint>(size, 1));
  call.give(static_cast<void**>(base), allocated);
  return create_window(call, allocated, size, unit, ranks, window, allocated);
}

FENCELINE_EXPORT int MPI_Win_free(MPI_Win* handle) {
  const Call call(__func__);
  const Window& window = window_of(call, handle ? *handle : nullptr);
  call.require(window.locks.empty(), "is called with a lock still held");
  require_flushed(call, window);
  meet(call, window.ranks, {.is_barrier = true});
  std::free(window.allocated);
  call.free(call.process.state<Windows>(), handle, "a window");
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Win_fence(int assertions, MPI_Win handle) {
  const Call call(__func__);
  Window& window = window_of(call, handle);
  flush_all(call, window, Reach::kTarget);
  window.is_between_fences = (assertions & MPI_MODE_NOSUCCEED) == 0;
  return meet(call, window.ranks, {.is_barrier = true});
}

FENCELINE_EXPORT int MPI_Win_lock(int type, int target, int assertions, MPI_Win window) {
  const Call call(__func__);
  call.require(type == MPI_LOCK_EXCLUSIVE || type == MPI_LOCK_SHARED,
               "is given an unknown type of lock");
  if (target != MPI_PROC_NULL) lock(call, window_of(call, window), target, type, assertions);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Win_unlock(int target, MPI_Win window) {
  const Call call(__func__);
  if (target != MPI_PROC_NULL) unlock(call, window_of(call, window), target);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Win_lock_all(int assertions, MPI_Win handle) {
  const Call call(__func__);
  Window& window = window_of(call, handle);
  for (int target = 0; target < window.ranks.size(); ++target)
    lock(call, window, target, MPI_LOCK_SHARED, assertions);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Win_unlock_all(MPI_Win handle) {
  const Call call(__func__);
  Window& window = window_of(call, handle);
  for (int target = 0; target < window.ranks.size(); ++target) unlock(call, window, target);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Win_flush(int target, MPI_Win window) {
  return flush_one(Call(__func__), window, target, Reach::kTarget);
}

FENCELINE_EXPORT int MPI_Win_flush_local(int target, MPI_Win window) {
  return flush_one(Call(__func__), window, target, Reach::kOrigin);
}

FENCELINE_EXPORT int MPI_Win_flush_all(MPI_Win window) {
  const Call call(__func__);
  return flush_all(call, window_of(call, window), Reach::kTarget);
}

FENCELINE_EXPORT int MPI_Win_flush_local_all(MPI_Win window) {
  const Call call(__func__);
  return flush_all(call, window_of(call, window), Reach::kOrigin);
}

// A window has one copy of its memory, so there is only the turn to give up.
FENCELINE_EXPORT int MPI_Win_sync(MPI_Win window) {
  window_of(Call(__func__), window);
  return MPI_SUCCESS;
}

}  // namespace fenceline::mpi
