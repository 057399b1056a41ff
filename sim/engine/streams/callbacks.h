// The host thread that runs one stream's callbacks.
#pragma once

#include "sim/engine/streams/command.h"

namespace fenceline {

class Machine;

// AMD's runtime has one thread for all callbacks of a process, so one that blocks holds up the
// rest. HIP promises no order among them, so taking turns orders no memory.
struct CallbackTurn {
  bool is_taken = false;
  std::vector<Task*> waiters;
};

class CallbackThread {
 public:
  // Told what the thread knows when a callback has returned.
  using Done = std::function<void(const StreamClock&)>;

  CallbackThread(Machine& machine, CallbackTurn& turn, Done done)
      : machine_(machine), turn_(turn), done_(std::move(done)) {}

  // Called on a host thread, which may yield.
  void start();
  void run(const HostCallback& callback, SiteId site, const StreamClock& known);
  bool busy() const { return callback_ != nullptr; }

 private:
  [[noreturn]] void serve();

  Machine& machine_;
  CallbackTurn& turn_;
  Done done_;
  const HostCallback* callback_ = nullptr;
  SiteId site_ = kNoSite;
  std::shared_ptr<Completion> earlier_work_ = std::make_shared<Completion>();
  std::vector<Task*> idle_;
};

}  // namespace fenceline
