#include "sim/runtime/libc/objects.h"
#include <map>
#include <ranges>
#include "sim/runtime/process.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {
namespace {

using HostObjects = std::map<uintptr_t, HostObject>;

uintptr_t key_of(Machine& machine, const void* address) {
  return machine.memory().address_space.origin_of(reinterpret_cast<uintptr_t>(address));
}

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
      key(key_of(machine, address)),
      object(Process::of(machine).group.state<HostObjects>()[key]) {
  if (machine.hosts_started() > 1 && !Process::of(machine).is_interpreter()) self.spin();
  touch();
}

void HostCall::touch() const { machine.strategy().touch({Resource::Kind::kHostObject, key}); }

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
  return &(Process::of(*machine).group.state<HostObjects>()[key_of(*machine, address)] = {});
}

void inherit_host_objects(const Process& parent, const Process& child) {
  Machine& machine = parent.machine();
  auto& objects = parent.group.state<HostObjects>();
  const uintptr_t first = AddressSpace::first_origin_in(parent.id);
  const uintptr_t end = AddressSpace::first_origin_in(static_cast<ProcessId>(raw(parent.id) + 1));
  for (const auto& [key, object] :
       std::ranges::subrange(objects.lower_bound(first), objects.lower_bound(end))) {
    if (key >= end) break;
    HostObject& copy = objects[key - first + AddressSpace::first_origin_in(child.id)] = object;
    copy.waiters.clear();
    copy.unnotified.clear();
    if (copy.owner == machine.host().name) copy.owner = machine.hosts().back().name;
  }
}

}  // namespace fenceline
