// The host thread that runs one stream's callbacks.
#pragma once

#include "sim/engine/host_process.h"
#include "sim/engine/streams/command.h"

namespace fenceline {

class Machine;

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
