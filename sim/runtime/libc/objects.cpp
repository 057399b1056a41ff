#include "sim/runtime/libc/objects.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

using HostObjects = std::unordered_map<const void*, HostObject>;

}  // namespace

int HostObject::notify(Machine& machine, int count) {
  int notified = 0;
  for (; notified < count && !unnotified.empty(); ++notified) {
    const bool must_choose = unnotified.size() > static_cast<size_t>(count - notified);
    const size_t index = must_choose ? machine.strategy().choose(unnotified.size()) : 0;
    unnotified[index]->wake();
    unnotified.erase(unnotified.begin() + static_cast<ptrdiff_t>(index));
  }
  return notified;
}

HostCall::HostCall(Machine& machine, const void* address)
    : machine(machine),
      self(machine.host()),
      object(Process::of(machine).state<HostObjects>()[address]),
      address(address) {
  if (machine.hosts().size() > 1) self.spin();
  touch();
}

void HostCall::touch() const {
  machine.strategy().touch({Resource::Kind::kHostObject, reinterpret_cast<uintptr_t>(address)});
}

bool HostCall::wait_until(const HostThread::Wait& wait, const std::function<bool()>& done) const {
  const bool in_time = self.wait_until(wait, done);
  touch();
  return in_time;
}

bool HostCall::await_notice(std::string_view call, std::optional<Nanoseconds> deadline) const {
  std::vector<HostThread*>& unnotified = object.unnotified;
  unnotified.push_back(&self);
  self.wait_until({.call = call, .deadline = deadline},
                  [&] { return std::ranges::find(unnotified, &self) == unnotified.end(); });
  // Without a deadline only a notice ends the wait, so there is no other order to try.
  if (deadline) touch();
  return std::erase(unnotified, &self) == 0;
}

HostObject* HostCall::reset(const void* address) {
  Machine* machine = current_machine();
  if (!machine) return nullptr;
  return &(Process::of(*machine).state<HostObjects>()[address] = {});
}

}  // namespace fenceline
