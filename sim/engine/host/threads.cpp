// Creating, ending and joining host threads.
#include <pthread.h>

#include <cerrno>

#include "sim/engine/host/libc.h"
#include "sim/engine/host/objects.h"
#include "sim/engine/host/process.h"

namespace fenceline {
namespace {

struct Child {
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
  HostThread* thread = nullptr;
  pthread_key_t exit_key{};
  std::vector<std::byte> signal_stack;
  HostObject end;
  bool ended = false;
  bool deferred = false;
};

// Runs as the destructor of a key, which is after those of thread_local variables. It puts itself
// off once, so that the program's own key destructors also run while the thread has its turn.
void end_thread(void* pointer) {
  Child& child = *static_cast<Child*>(pointer);
  if (!std::exchange(child.deferred, true)) {
    pthread_setspecific(child.exit_key, &child);
    return;
  }
  Machine::current()->strategy.touch({Resource::Kind::kHostObject, raw(child.thread->id)});
  child.end.release_from(*child.thread);
  child.ended = true;
  child.end.wake_all();
  child.thread->exit();
}

struct Children {
  Children() { pthread_key_create(&exit_key, end_thread); }

  pthread_key_t exit_key{};
  std::deque<Child> all;
  std::map<pthread_t, Child*> by_handle;
};

void* run_thread(void* pointer) {
  Child& child = *static_cast<Child*>(pointer);
  child.thread->await_turn();
  child.signal_stack = install_signal_stack();
  pthread_setspecific(child.exit_key, &child);
  return child.routine(child.argument);
}

}  // namespace
}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                                    void* (*routine)(void*), void* argument) noexcept {
  Machine* machine = Machine::current();
  if (!machine) return FENCELINE_REAL(pthread_create)(handle, attributes, routine, argument);
  auto& children = machine->attached<Children>();
  Child& child = children.all.emplace_back(
      Child{routine, argument, &machine->add_host_thread(), children.exit_key});
  if (FENCELINE_REAL(pthread_create)(handle, attributes, run_thread, &child) != 0) {
    machine->stop({.kind = Incident::Kind::kLimit,
                   .what = "this computer refused to start another thread",
                   .where = machine->running()});
  }
  children.by_handle[*handle] = &child;
  machine->host().yield();
  return 0;
}

FENCELINE_EXPORT void pthread_exit(void* result) {
  if (Machine* machine = Machine::current();
      machine && &machine->host() == &machine->hosts.front()) {
    machine->refuse("pthread_exit in the main thread");
  }
  FENCELINE_REAL(pthread_exit)(result);
  __builtin_trap();
}

FENCELINE_EXPORT int pthread_join(pthread_t handle, void** result) {
  if (Machine* machine = Machine::current()) {
    auto& by_handle = machine->attached<Children>().by_handle;
    const auto found = by_handle.find(handle);
    if (found == by_handle.end()) return ESRCH;
    Child& child = *found->second;
    HostThread& self = machine->host();
    machine->strategy.touch({Resource::Kind::kHostObject, raw(child.thread->id)});
    self.wait_until({"join", &child.end.waiters, std::nullopt, &child.thread},
                    [&] { return child.ended; });
    child.end.acquire_into(self);
  }
  return FENCELINE_REAL(pthread_join)(handle, result);
}
