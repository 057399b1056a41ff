// C11's threads. The C library's own would go round the runtime's pthreads.
#include <pthread.h>
#include <threads.h>

#include <bit>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "sim/runtime/port.h"

namespace {

int as_c11(int error) {
  if (error == 0) return thrd_success;
  return error == EBUSY ? thrd_busy : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

// In glibc they are the same objects.
pthread_mutex_t* as_posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* as_posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

FENCELINE_EXPORT int thrd_create(thrd_t* handle, thrd_start_t routine, void* argument) {
  using Start = std::pair<thrd_start_t, void*>;
  const auto run = [](void* pointer) {
    const Start start = *std::unique_ptr<Start>(static_cast<Start*>(pointer));
    return std::bit_cast<void*>(intptr_t{start.first(start.second)});
  };
  return as_c11(pthread_create(handle, nullptr, run, new Start(routine, argument)));
}

FENCELINE_EXPORT int thrd_join(thrd_t handle, int* result) {
  void* returned = nullptr;
  const int error = pthread_join(handle, &returned);
  if (error == 0 && result) *result = static_cast<int>(std::bit_cast<intptr_t>(returned));
  return as_c11(error);
}

FENCELINE_EXPORT void thrd_exit(int result) {
  pthread_exit(std::bit_cast<void*>(intptr_t{result}));
}
FENCELINE_EXPORT void thrd_yield() { sched_yield(); }
FENCELINE_EXPORT int thrd_sleep(const timespec* time, timespec* remaining) {
  return nanosleep(time, remaining);
}

FENCELINE_EXPORT int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

FENCELINE_EXPORT void call_once(once_flag* flag, void (*initialize)()) {
  pthread_once(&flag->__data, initialize);
}

FENCELINE_EXPORT int mtx_lock(mtx_t* mutex) { return as_c11(pthread_mutex_lock(as_posix(mutex))); }
FENCELINE_EXPORT int mtx_trylock(mtx_t* mutex) {
  return as_c11(pthread_mutex_trylock(as_posix(mutex)));
}
FENCELINE_EXPORT int mtx_unlock(mtx_t* mutex) {
  return as_c11(pthread_mutex_unlock(as_posix(mutex)));
}
FENCELINE_EXPORT int mtx_timedlock(mtx_t* mutex, const timespec* time) {
  return as_c11(pthread_mutex_timedlock(as_posix(mutex), time));
}

FENCELINE_EXPORT int cnd_signal(cnd_t* condition) {
  return as_c11(pthread_cond_signal(as_posix(condition)));
}
FENCELINE_EXPORT int cnd_broadcast(cnd_t* condition) {
  return as_c11(pthread_cond_broadcast(as_posix(condition)));
}
FENCELINE_EXPORT int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return as_c11(pthread_cond_wait(as_posix(condition), as_posix(mutex)));
}
FENCELINE_EXPORT int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  return as_c11(pthread_cond_timedwait(as_posix(condition), as_posix(mutex), time));
}
