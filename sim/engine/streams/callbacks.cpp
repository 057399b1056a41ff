#include "sim/engine/streams/callbacks.h"

#include "sim/engine/machine.h"

namespace fenceline {

void CallbackThread::start() {
  machine_.process().start_thread(
      [](void* self) -> void* { static_cast<CallbackThread*>(self)->serve(); }, this);
}

void CallbackThread::run(const HostCallback& callback, SiteId site, const StreamClock& known) {
  callback_ = &callback;
  site_ = site;
  earlier_work_->known = known;
  for (Task* thread : idle_) thread->wake();
}

void CallbackThread::serve() {
  HostThread& self = machine_.host();
  while (true) {
    self.wait_until({.waiters = &idle_}, [&] { return busy(); });
    self.learn({earlier_work_});
    machine_.port().call_site = raw(site_);
    machine_.strategy().touch({Resource::Kind::kMappings});
    // The callbacks of all streams run one at a time.
    self.wait_until({.call = "hipLaunchHostFunc", .waiters = &turn_.waiters},
                    [&] { return !turn_.is_taken; });
    turn_.is_taken = true;
    callback_->function();
    machine_.strategy().touch({Resource::Kind::kMappings});
    turn_.is_taken = false;
    for (Task* thread : turn_.waiters) thread->wake();
    callback_ = nullptr;
    done_(self.hand_over());
  }
}

}  // namespace fenceline
