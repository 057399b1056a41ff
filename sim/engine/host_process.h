// A process of the program, and all that the machine needs from it.
#pragma once

#include "sim/engine/gpu/image.h"
#include "sim/engine/memory/ordinary_memory.h"
#include "sim/schedule/task.h"

namespace fenceline {

class HostThread;

// AMD's runtime has one thread for all callbacks of a process, so one that blocks holds up the
// rest. HIP promises no order among them, so taking turns orders no memory.
struct CallbackTurn {
  bool is_taken = false;
  std::vector<Task*> waiters;
};

// In a checked program this is the runtime's Process. A unit test brings its own.
class HostProcess {
 public:
  explicit HostProcess(ProcessId id = {}, uint32_t rank = 0) : id(id), rank(rank), memory(id) {}
  virtual ~HostProcess() = default;

  // Lets `next` run, which is a host thread or a task that only its own process can step. It
  // returns when `self` has the turn again. A thread that has ended passes null, and is not held.
  virtual void pass_turn(const HostThread* self, Task& next) = 0;
  // Starts a host thread as the program itself would. The caller may yield.
  virtual void start_thread(void* (*routine)(void*), void* argument) = 0;
  // Whether it has that code, at the same addresses.
  virtual bool has_loaded(const LoadedModule& /*module*/) const { return true; }
  // Whether the bytes lie inside one read-only constant of its device code.
  virtual bool has_constant(uintptr_t /*address*/, uint64_t /*size*/) const { return false; }
  virtual bool has_device_function(const void* /*address*/) const { return false; }
  // Asked after each lane's atomic: whether a debugger should stop where the lane goes on.
  virtual bool take_break_request() { return false; }
  // The run is ending at something that cannot be modelled. Observers still listen.
  virtual void on_refusal(SiteId /*site*/) {}
  // The run has ended, and its observers know. It must not return.
  virtual void end_run() = 0;

  const ProcessId id;
  const uint32_t rank;
  OrdinaryMemory memory;
  CallbackTurn callback_turn;
  std::vector<ManagedVariable> managed;
};

HostProcess& process_of(const Task& task);

}  // namespace fenceline
