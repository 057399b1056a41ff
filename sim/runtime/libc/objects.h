// The state of the host's locks, condition variables and futexes, found by address.
#pragma once

#include <unordered_map>

#include "sim/engine/machine.h"
#include "sim/runtime/process.h"

namespace fenceline {

struct HostObject {
  void release_from(HostThread& thread) { clock.join(release(thread.thread())); }
  void acquire_into(HostThread& thread) const { acquire(thread.thread(), clock); }
  void wake_all() const {
    for (Task* waiter : waiters) waiter->wake();
  }

  // Notifies up to `count` waiting threads, of the strategy's choice, and says how many.
  int notify(Machine& machine, int count);

  VectorClock clock;
  VectorClock readers_clock;  // Released by holders of a shared lock, for writers only.
  std::vector<Task*> waiters;
  std::vector<HostThread*> unnotified;
  std::optional<ThreadId> owner;
  uint32_t count = 0;  // A lock's depth or readers, a barrier's arrivals.
  uint32_t parties = 0;
  bool refused = false;  // A try-lock has failed, and its thread may be polling.
};

// One call on an object. It begins with a scheduling point.
struct HostCall {
  HostCall(Machine& machine, const void* address);

  // Tells the strategy that this step uses the object.
  void touch() const;

  // A wait ends in another step, which uses the object again. These return false if the deadline
  // came first.
  bool wait_until(const HostThread::Wait& wait, const std::function<bool()>& done) const;
  bool await_notice(std::string_view call, std::optional<Nanoseconds> deadline) const;

  // For an initialiser: whatever was at the address is forgotten.
  static HostObject* reset(const void* address);

  Machine& machine;
  HostThread& self;
  uintptr_t key;  // The same in all processes that share the object.
  HostObject& object;
};

// A forked child has copies of those that are in private memory. Its one thread is the latest.
void inherit_host_objects(const Process& parent, const Process& child);

}  // namespace fenceline
