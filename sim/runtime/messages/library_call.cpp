#include "sim/runtime/messages/library_call.h"

#include <fmt/format.h>

#include "sim/engine/memory/host_access.h"

namespace fenceline {

LibraryCall::LibraryCall(std::string_view name, Kind kind)
    : name(name),
      process(*Process::current()),
      machine(process.machine()),
      host(machine.host()),
      site(host.where().site) {
  if (!Turn::is_callers()) refuse("on a thread that it does not control");
  machine.note_order_observed();
  if (kind == Kind::kQuery) return;
  host.spin();
  touch();
}

void LibraryCall::fail(std::string_view why, std::string cause, ThreadAt other) const {
  process.stop({.kind = Diagnostic::Kind::kApiMisuse,
                .what = fmt::format("{} {}", name, why),
                .where = host.where(),
                .cause = std::move(cause),
                .other = other});
}

void LibraryCall::refuse(std::string_view what) const {
  process.refuse(fmt::format("{} {}", name, what));
}

void LibraryCall::give_bytes(void* out, const void* data, size_t size) const {
  require(out != nullptr, "is given a null pointer for a result");
  const auto address = reinterpret_cast<uintptr_t>(out);
  write_on_host(machine, host.accessor(site), address, size, data);
  machine.memory().unwritten.overwrite(address, size);
  std::memcpy(out, data, size);
}

void LibraryCall::touch() const { machine.strategy().touch({Resource::Kind::kChannels}); }

}  // namespace fenceline
