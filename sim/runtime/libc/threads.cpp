// Creating, ending and joining host threads.
#include <pthread.h>

#include <threads.h>
#include <cerrno>

#include "sim/runtime/endings.h"
#include "sim/runtime/libc/clocks.h"
#include "sim/runtime/libc/objects.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/threads.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

struct Child {
  Resource resource() const { return {Resource::Kind::kHostObject, raw(thread->id)}; }

  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
  HostThread* thread = nullptr;
  Turn* turn = nullptr;
  pthread_key_t exit_key{};
  std::vector<std::byte> signal_stack;
  HostObject end;
  bool ended = false;
  bool deferred = false;
};

std::vector<std::function<void()>>& last_work_of(const HostThread& thread) {
  struct LastWork : std::vector<std::function<void()>> {};
  return Process::current()->states_of(thread).state<LastWork>();
}

// Runs as the destructor of a key, which is after those of thread_local variables. It puts itself
// off once, so that the program's own key destructors also run while the thread has its turn.
void end_thread(void* pointer) {
  Child& child = *static_cast<Child*>(pointer);
  if (!std::exchange(child.deferred, true)) {
    pthread_setspecific(child.exit_key, &child);
    return;
  }
  for (const auto& work : std::exchange(last_work_of(*child.thread), {})) work();
  current_machine()->strategy().touch(child.resource());
  child.end.release_from(*child.thread);
  child.ended = true;
  child.end.wake_all();
  child.thread->exit();
}

struct Children {
  Children() { pthread_key_create(&exit_key, end_thread); }

  pthread_key_t exit_key{};
  // A detached thread's entry goes when its handle is used again.
  std::map<pthread_t, std::unique_ptr<Child>> by_handle;
  void* hidden = nullptr;
};

void* run_thread(void* pointer) {
  Child& child = *static_cast<Child*>(pointer);
  child.turn->await();
  child.signal_stack = install_signal_stack();
  pthread_setspecific(child.exit_key, &child);
  return child.routine(child.argument);
}

// Returns `error` if the deadline comes before the thread's end.
int join_thread(pthread_t handle, void** result, std::optional<Nanoseconds> deadline, int error) {
  Machine& machine = *current_machine();
  auto& by_handle = Process::of(machine).state<Children>().by_handle;
  const auto found = by_handle.find(handle);
  if (found == by_handle.end()) return ESRCH;
  Child& child = *found->second;
  HostThread& self = machine.host();
  // A join that can fail shows whether the thread has ended, and may be polled.
  if (deadline) self.spin();
  machine.strategy().touch(child.resource());
  const bool ended = self.wait_until({"join", &child.end.waiters, deadline, &child.end.owner},
                                     [&] { return child.ended; });
  if (deadline) machine.strategy().touch(child.resource());
  if (!ended) return error;
  child.end.acquire_into(self);
  // The real thread has given up its turn, but may not be gone yet.
  const int joined = FENCELINE_REAL(pthread_join)(handle, result);
  if (joined != 0) return joined;
  Process::of(machine).remove_thread(*child.thread);
  by_handle.erase(handle);
  return 0;
}

}  // namespace

void at_end_of_thread(std::function<void()> work) {
  last_work_of(current_machine()->host()).push_back(std::move(work));
}

void hide_own_exit(Process& process, bool is_hidden) {
  auto* children = process.state_if_any<Children>();
  if (!children) return;
  if (is_hidden) children->hidden = pthread_getspecific(children->exit_key);
  pthread_setspecific(children->exit_key, is_hidden ? nullptr : children->hidden);
}

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                                    void* (*routine)(void*), void* argument) noexcept {
  Machine* machine = current_machine();
  if (!machine) return FENCELINE_REAL(pthread_create)(handle, attributes, routine, argument);
  auto& children = Process::of(*machine).state<Children>();
  const auto [thread, turn] = Process::of(*machine).add_thread();
  auto child = std::make_unique<Child>(routine, argument, thread, turn, children.exit_key);
  child->end.owner = thread->name;
  if (FENCELINE_REAL(pthread_create)(handle, attributes, run_thread, child.get()) != 0)
    machine->stop_at({LimitReached::Which::kSystemThread});
  if (const auto old = std::exchange(children.by_handle[*handle], std::move(child));
      old && old->ended)
    Process::of(*machine).remove_thread(*old->thread);
  if (!Process::of(*machine).is_interpreter()) machine->host().yield();
  return 0;
}

FENCELINE_EXPORT void pthread_exit(void* result) {
  if (Machine* machine = current_machine();
      machine && &Turn::own() == Process::of(*machine).first_turn) {
    Process::of(*machine).refuse("pthread_exit in the main thread");
  }
  FENCELINE_REAL(pthread_exit)(result);
  __builtin_trap();
}

FENCELINE_EXPORT int pthread_join(pthread_t handle, void** result) {
  if (!current_machine()) return FENCELINE_REAL(pthread_join)(handle, result);
  return join_thread(handle, result, std::nullopt, 0);
}

FENCELINE_EXPORT int pthread_tryjoin_np(pthread_t handle, void** result) noexcept {
  if (!current_machine()) return FENCELINE_REAL(pthread_tryjoin_np)(handle, result);
  return join_thread(handle, result, 0, EBUSY);
}

FENCELINE_EXPORT int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock,
                                          const timespec* time) {
  if (!current_machine()) return FENCELINE_REAL(pthread_clockjoin_np)(handle, result, clock, time);
  return join_thread(handle, result, deadline_of(clock, time), ETIMEDOUT);
}

FENCELINE_EXPORT int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* time) {
  return pthread_clockjoin_np(handle, result, CLOCK_REALTIME, time);
}
