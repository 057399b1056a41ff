// OpenMP's locks, critical sections and reductions.
#include "sim/runtime/openmp/teams.h"
#include "sim/runtime/process.h"

namespace fenceline::openmp {
namespace {

enum class Nests : bool { kNo, kYes };

// These two return how often the thread then holds the lock.
int take_if_free(const HostCall& call, Nests nests) {
  HostObject& lock = call.object;
  if (lock.owner && (lock.owner != call.self.name || nests == Nests::kNo)) return 0;
  lock.owner = call.self.name;
  lock.acquire_into(call.self);
  return static_cast<int>(++lock.count);
}

int take(const void* address, std::string_view name, Nests nests = Nests::kNo) {
  const HostCall call(*current_machine(), address);
  HostObject& lock = call.object;
  call.wait_until({.call = name, .waiters = &lock.waiters, .holder = &lock.owner}, [&] {
    return !lock.owner || (lock.owner == call.self.name && nests == Nests::kYes);
  });
  return take_if_free(call, nests);
}

void give_up(const void* address) {
  const HostCall call(*current_machine(), address);
  HostObject& lock = call.object;
  if (lock.owner != call.self.name) {
    Process::current()->stop(
        {.kind = Diagnostic::Kind::kApiMisuse,
         .what = "an OpenMP lock is released by a thread that does not hold it",
         .where = call.self.where()});
  }
  lock.release_from(call.self);
  if (--lock.count != 0) return;
  lock.owner.reset();
  lock.wake_all();
}

// Clang's code then adds the thread's part to the result.
int32_t begin_reduction(const void* lock) {
  take(lock, "an OpenMP reduction");
  return 1;
}

}  // namespace

FENCELINE_EXPORT void fenceline_omp_init_lock(void* lock) { HostCall::reset(lock); }
FENCELINE_EXPORT void fenceline_omp_destroy_lock(void* lock) { HostCall::reset(lock); }
FENCELINE_EXPORT void fenceline_omp_set_lock(void* lock) { take(lock, "omp_set_lock"); }
FENCELINE_EXPORT void fenceline_omp_unset_lock(void* lock) { give_up(lock); }
FENCELINE_EXPORT int fenceline_omp_test_lock(void* lock) {
  return take_if_free({*current_machine(), lock}, Nests::kNo);
}

FENCELINE_EXPORT void fenceline_omp_init_nest_lock(void* lock) { HostCall::reset(lock); }
FENCELINE_EXPORT void fenceline_omp_destroy_nest_lock(void* lock) { HostCall::reset(lock); }
FENCELINE_EXPORT void fenceline_omp_set_nest_lock(void* lock) {
  take(lock, "omp_set_nest_lock", Nests::kYes);
}
FENCELINE_EXPORT void fenceline_omp_unset_nest_lock(void* lock) { give_up(lock); }
FENCELINE_EXPORT int fenceline_omp_test_nest_lock(void* lock) {
  return take_if_free({*current_machine(), lock}, Nests::kYes);
}

FENCELINE_EXPORT void fenceline_kmpc_critical(void* /*place*/, int32_t /*thread*/, void* lock) {
  take(lock, "an OpenMP critical section");
}
FENCELINE_EXPORT void fenceline_kmpc_critical_with_hint(void* place, int32_t thread, void* lock,
                                                        uint32_t /*hint*/) {
  fenceline_kmpc_critical(place, thread, lock);
}
FENCELINE_EXPORT void fenceline_kmpc_end_critical(void* /*place*/, int32_t /*thread*/, void* lock) {
  give_up(lock);
}

FENCELINE_EXPORT int32_t fenceline_kmpc_reduce_nowait(void* /*place*/, int32_t /*thread*/,
                                                      int32_t /*count*/, size_t /*size*/,
                                                      void* /*parts*/, void* /*combine*/,
                                                      void* lock) {
  return begin_reduction(lock);
}
FENCELINE_EXPORT void fenceline_kmpc_end_reduce_nowait(void* /*place*/, int32_t /*thread*/,
                                                       void* lock) {
  give_up(lock);
}

FENCELINE_EXPORT int32_t fenceline_kmpc_reduce(void* /*place*/, int32_t /*thread*/,
                                               int32_t /*count*/, size_t /*size*/, void* /*parts*/,
                                               void* /*combine*/, void* lock) {
  return begin_reduction(lock);
}
FENCELINE_EXPORT void fenceline_kmpc_end_reduce(void* /*place*/, int32_t /*thread*/, void* lock) {
  give_up(lock);
  barrier();
}

}  // namespace fenceline::openmp
