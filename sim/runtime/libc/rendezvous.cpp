// Barriers, semaphores, one-time initialisation and futexes.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fcntl.h>
#include <cerrno>
#include <cstdarg>
#include <cstring>

#include "sim/runtime/libc/clocks.h"
#include "sim/runtime/libc/objects.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/process.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {
namespace {

int fail_with(int error) {
  errno = error;
  return -1;
}

// It is kept where the C library keeps it, so that a semaphore may be older than the run.
uint32_t& value_of(sem_t* semaphore) { return *reinterpret_cast<uint32_t*>(semaphore); }

int semaphore_wait(sem_t* semaphore, std::optional<Nanoseconds> deadline, int error) {
  const HostCall call(*current_machine(), semaphore);
  if (!call.wait_until({"a semaphore", &call.object.waiters, deadline},
                       [&] { return value_of(semaphore) > 0; })) {
    return fail_with(error);
  }
  --value_of(semaphore);
  call.object.acquire_into(call.self);
  return 0;
}

// Null unless one has been made under that name.
sem_t*& named_semaphore(const char* name) {
  auto& all = ProcessGroup::current()->state<std::map<std::string, sem_t*>>();
  const HostCall call(*current_machine(), &all);
  return all[name + std::strspn(name, "/")];
}

// Returns whether the caller is to run the initialiser, and then call end_once.
bool begin_once(const void* address, const std::function<bool()>& done) {
  const HostCall call(*current_machine(), address);
  HostObject& once = call.object;
  call.wait_until({"an initialiser", &once.waiters, std::nullopt, &once.owner},
                  [&] { return !once.owner; });
  once.acquire_into(call.self);
  if (done()) return false;
  once.owner = call.self.name;
  return true;
}

void end_once(const void* address) {
  const HostCall call(*current_machine(), address);
  call.object.release_from(call.self);
  call.object.owner.reset();
  call.object.wake_all();
}

// std::barrier, std::latch, std::future and atomic waits come here instead of to pthreads.
long futex(Machine& machine, const uint32_t* word, int operation, uint32_t value,
           const timespec* time) {
  const int command = operation & FUTEX_CMD_MASK;
  const HostCall call(machine, word);
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    if (!call.object.unnotified.empty()) call.object.release_from(call.self);
    return call.object.notify(machine, static_cast<int>(value));
  }
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) {
    Process::of(machine).refuse("futex operation " + std::to_string(command));
  }
  machine.strategy().touch({Resource::Kind::kWord, call.key, Resource::Use::kShared});
  if (*word != value) return fail_with(EAGAIN);
  std::optional<Nanoseconds> deadline =
      deadline_of((operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);
  if (time && command == FUTEX_WAIT) deadline = machine.scheduler().now() + duration_of(*time);
  if (!call.await_notice("a barrier, future or atomic wait", deadline)) {
    return fail_with(ETIMEDOUT);
  }
  call.object.acquire_into(call.self);
  return 0;
}

}  // namespace

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int pthread_barrier_init(pthread_barrier_t* barrier,
                                          const pthread_barrierattr_t* /*attributes*/,
                                          unsigned parties) noexcept {
  if (parties == 0) return EINVAL;
  if (HostObject* object = HostCall::reset(barrier)) object->parties = parties;
  return 0;
}

FENCELINE_EXPORT int pthread_barrier_destroy(pthread_barrier_t* /*barrier*/) noexcept { return 0; }

FENCELINE_EXPORT int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  const HostCall call(*current_machine(), barrier);
  HostObject& object = call.object;
  object.release_from(call.self);
  if (++object.count < object.parties) {
    call.await_notice("pthread_barrier_wait", std::nullopt);
    return 0;
  }
  // Everyone acquires now, before a fast thread can release into the next round.
  object.count = 0;
  object.acquire_into(call.self);
  for (HostThread* other : object.unnotified) object.acquire_into(*other);
  object.notify(call.machine, static_cast<int>(object.parties));
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

FENCELINE_EXPORT int sem_init(sem_t* semaphore, int /*shared*/, unsigned value) noexcept {
  HostCall::reset(semaphore);
  *semaphore = {};
  value_of(semaphore) = value;
  return 0;
}

// A named one is known to this run alone.
FENCELINE_EXPORT sem_t* sem_open(const char* name, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  const unsigned value = creates ? va_arg(rest, unsigned) : 0;
  va_end(rest);
  if (!current_machine()) return FENCELINE_REAL(sem_open)(name, flags, mode, value);
  sem_t*& named = named_semaphore(name);
  if (named ? creates && (flags & O_EXCL) != 0 : !creates) {
    errno = named ? EEXIST : ENOENT;
    return SEM_FAILED;
  }
  if (!named) sem_init(named = new sem_t, 1, value);
  return named;
}

FENCELINE_EXPORT int sem_close(sem_t* semaphore) noexcept {
  return current_machine() ? 0 : FENCELINE_REAL(sem_close)(semaphore);
}

FENCELINE_EXPORT int sem_unlink(const char* name) noexcept {
  if (!current_machine()) return FENCELINE_REAL(sem_unlink)(name);
  return std::exchange(named_semaphore(name), nullptr) ? 0 : fail_with(ENOENT);
}

FENCELINE_EXPORT int sem_post(sem_t* semaphore) noexcept {
  if (!current_machine()) return FENCELINE_REAL(sem_post)(semaphore);
  const HostCall call(*current_machine(), semaphore);
  call.object.release_from(call.self);
  ++value_of(semaphore);
  call.object.wake_all();
  return 0;
}

FENCELINE_EXPORT int sem_wait(sem_t* semaphore) {
  if (!current_machine()) return FENCELINE_REAL(sem_wait)(semaphore);
  return semaphore_wait(semaphore, std::nullopt, 0);
}
FENCELINE_EXPORT int sem_trywait(sem_t* semaphore) noexcept {
  if (!current_machine()) return FENCELINE_REAL(sem_trywait)(semaphore);
  return semaphore_wait(semaphore, 0, EAGAIN);
}
FENCELINE_EXPORT int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  if (!current_machine()) return FENCELINE_REAL(sem_clockwait)(semaphore, clock, time);
  return semaphore_wait(semaphore, deadline_of(clock, time), ETIMEDOUT);
}
FENCELINE_EXPORT int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}
FENCELINE_EXPORT int sem_getvalue(sem_t* semaphore, int* value) noexcept {
  if (current_machine()) HostCall(*current_machine(), semaphore).touch();
  *value = static_cast<int>(value_of(semaphore));
  return 0;
}

FENCELINE_EXPORT int pthread_once(pthread_once_t* once, void (*initialize)()) {
  constexpr pthread_once_t kDone = 2;  // As in glibc, which may have run it before the run began.
  // The runtime's copy of the C++ library comes here too, where nothing may yield or be ordered.
  if (!current_machine() || in_runtime(reinterpret_cast<uintptr_t>(once)))
    return FENCELINE_REAL(pthread_once)(once, initialize);
  if (!begin_once(once, [&] { return *once == kDone; })) return 0;
  const std::unique_ptr<const void, void (*)(const void*)> ends(once, end_once);
  initialize();
  *once = kDone;
  return 0;
}

// The compiler sends the program's guards for local statics here.
FENCELINE_EXPORT int fenceline_guard_acquire(const uint8_t* guard) {
  return begin_once(guard, [&] { return *guard != 0; }) ? 1 : 0;
}
FENCELINE_EXPORT void fenceline_guard_release(const uint8_t* guard) { end_once(guard); }
FENCELINE_EXPORT void fenceline_guard_abort(const uint8_t* guard) { end_once(guard); }

FENCELINE_EXPORT long syscall(long number, ...) noexcept {
  std::array<long, 6> a{};
  va_list list;
  va_start(list, number);
  for (long& argument : a) argument = va_arg(list, long);
  va_end(list);
  if (Machine* machine = current_machine(); machine && number == SYS_futex) {
    return futex(*machine, static_cast<const uint32_t*>(to_pointer(a[0])), static_cast<int>(a[1]),
                 a[2], static_cast<const timespec*>(to_pointer(a[3])));
  }
  if (Machine* machine = current_machine();
      machine &&
      std::ranges::count(std::array{SYS_clone, SYS_clone3, SYS_fork, SYS_vfork}, number) != 0)
    Process::of(*machine).refuse("a system call that starts a thread or a process");
  return with_errno(raw_syscall6(number, a[0], a[1], a[2], a[3], a[4], a[5]));
}
