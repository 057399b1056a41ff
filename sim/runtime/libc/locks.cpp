// Mutexes, spin locks, shared locks and condition variables. Outside a run there is one thread,
// so they do nothing.
#include <pthread.h>

#include <cerrno>
#include <climits>

#include "sim/runtime/libc/clocks.h"
#include "sim/runtime/libc/objects.h"
#include "sim/runtime/port.h"

namespace fenceline {
namespace {

using Deadline = std::optional<Nanoseconds>;

constexpr Nanoseconds kAtOnce = 0;

int refuse(HostObject& lock, Deadline deadline) {
  lock.refused = true;
  return deadline == kAtOnce ? EBUSY : ETIMEDOUT;
}

int kind_of(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

int lock(const volatile void* address, int kind, Deadline deadline) {
  if (!current_machine()) return 0;
  const HostCall call(*current_machine(), const_cast<const void*>(address));
  HostObject& lock = call.object;
  if (lock.owner == call.self.name && kind == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
  const auto available = [&] {
    return lock.count == 0 || (lock.owner == call.self.name && kind == PTHREAD_MUTEX_RECURSIVE);
  };
  if (!call.wait_until({"a lock", &lock.waiters, deadline, &lock.owner}, available)) {
    return refuse(lock, deadline);
  }
  lock.owner = call.self.name;
  ++lock.count;
  lock.acquire_into(call.self);
  acquire(call.self.thread(), lock.readers_clock);
  return 0;
}

int lock_shared(const void* address, Deadline deadline) {
  if (!current_machine()) return 0;
  const HostCall call(*current_machine(), address);
  HostObject& lock = call.object;
  if (!call.wait_until({"a lock", &lock.waiters, deadline, &lock.owner},
                       [&] { return !lock.owner; })) {
    return refuse(lock, deadline);
  }
  ++lock.count;
  lock.acquire_into(call.self);
  return 0;
}

int unlock(const HostCall& call) {
  HostObject& lock = call.object;
  if (lock.count == 0) return EPERM;
  (lock.owner ? lock.clock : lock.readers_clock).join(release(call.self.thread()));
  if (--lock.count == 0) {
    lock.owner.reset();
    lock.wake_all();
    if (std::exchange(lock.refused, false)) call.machine.note_progress();
  }
  return 0;
}

int unlock(const volatile void* address) {
  Machine* machine = current_machine();
  return machine ? unlock(HostCall(*machine, const_cast<const void*>(address))) : 0;
}

int wait(pthread_cond_t* condition, pthread_mutex_t* mutex, Deadline deadline) {
  Machine& machine = *current_machine();
  const HostCall call(machine, condition);
  // No scheduling point comes between the unlock and the wait.
  unlock(HostCall(machine, mutex));
  call.touch();
  const bool notified = call.await_notice("a condition variable", deadline);
  lock(mutex, kind_of(mutex), std::nullopt);
  return notified ? 0 : ETIMEDOUT;
}

int notify(pthread_cond_t* condition, int count) {
  if (Machine* machine = current_machine()) {
    HostCall(*machine, condition).object.notify(*machine, count);
  }
  return 0;
}

// glibc records pthread_condattr_setclock in this bit.
clockid_t clock_of(const pthread_cond_t* condition) {
  return (condition->__data.__wrefs & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

}  // namespace
}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return lock(mutex, kind_of(mutex), std::nullopt);
}
FENCELINE_EXPORT int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  return lock(mutex, kind_of(mutex), kAtOnce) == 0 ? 0 : EBUSY;
}
FENCELINE_EXPORT int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                             const timespec* time) noexcept {
  return lock(mutex, kind_of(mutex), deadline_of(clock, time)) == 0 ? 0 : ETIMEDOUT;
}
FENCELINE_EXPORT int pthread_mutex_timedlock(pthread_mutex_t* mutex,
                                             const timespec* time) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}
FENCELINE_EXPORT int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept { return unlock(mutex); }

FENCELINE_EXPORT int pthread_spin_lock(pthread_spinlock_t* spin) noexcept {
  return lock(spin, PTHREAD_MUTEX_NORMAL, std::nullopt);
}
FENCELINE_EXPORT int pthread_spin_trylock(pthread_spinlock_t* spin) noexcept {
  return lock(spin, PTHREAD_MUTEX_NORMAL, kAtOnce);
}
FENCELINE_EXPORT int pthread_spin_unlock(pthread_spinlock_t* spin) noexcept { return unlock(spin); }

FENCELINE_EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t* shared) noexcept {
  return lock(shared, PTHREAD_MUTEX_NORMAL, std::nullopt);
}
FENCELINE_EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t* shared) noexcept {
  return lock(shared, PTHREAD_MUTEX_NORMAL, kAtOnce);
}
FENCELINE_EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t* shared, clockid_t clock,
                                                const timespec* time) noexcept {
  return lock(shared, PTHREAD_MUTEX_NORMAL, deadline_of(clock, time)) == 0 ? 0 : ETIMEDOUT;
}
FENCELINE_EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t* shared,
                                                const timespec* time) noexcept {
  return pthread_rwlock_clockwrlock(shared, CLOCK_REALTIME, time);
}
FENCELINE_EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t* shared) noexcept {
  return lock_shared(shared, std::nullopt);
}
FENCELINE_EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t* shared) noexcept {
  return lock_shared(shared, kAtOnce);
}
FENCELINE_EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t* shared, clockid_t clock,
                                                const timespec* time) noexcept {
  return lock_shared(shared, deadline_of(clock, time)) == 0 ? 0 : ETIMEDOUT;
}
FENCELINE_EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t* shared,
                                                const timespec* time) noexcept {
  return pthread_rwlock_clockrdlock(shared, CLOCK_REALTIME, time);
}
FENCELINE_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t* shared) noexcept {
  return unlock(shared);
}

FENCELINE_EXPORT int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait(condition, mutex, std::nullopt);
}
FENCELINE_EXPORT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            clockid_t clock, const timespec* time) {
  return wait(condition, mutex, deadline_of(clock, time));
}
FENCELINE_EXPORT int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            const timespec* time) {
  return wait(condition, mutex, deadline_of(clock_of(condition), time));
}
FENCELINE_EXPORT int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return notify(condition, 1);
}
FENCELINE_EXPORT int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return notify(condition, INT_MAX);
}
