// All that the machine needs from the process that hosts it.
#pragma once

#include "sim/abi/abi.h"

namespace fenceline {

class HostThread;

// In a checked program this is the runtime's Process. A unit test brings its own.
class HostProcess {
 public:
  virtual ~HostProcess() = default;

  // Lets `next` run, and returns when `self` has the turn again. A thread that has ended passes
  // null, and is not held.
  virtual void pass_turn(const HostThread* self, const HostThread& next) = 0;
  // Starts a host thread as the program itself would. The caller may yield.
  virtual void start_thread(void* (*routine)(void*), void* argument) = 0;
  // Asked after each lane's atomic: whether a debugger should stop where the lane goes on.
  virtual bool take_break_request() { return false; }

  // The run is ending at something that cannot be modelled. Observers still listen.
  virtual void on_refusal(SiteId /*site*/) {}
  // The run has ended, and its observers know. It must not return.
  virtual void end_run() = 0;
};

}  // namespace fenceline
