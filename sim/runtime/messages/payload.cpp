#include "sim/runtime/messages/payload.h"

#include "sim/engine/memory/host_access.h"

namespace fenceline {

std::shared_ptr<Payload> Payload::read(Machine& machine, const Accessor& by,
                                       std::span<const Stretch> from) {
  uint64_t size = 0;
  for (const Stretch& stretch : from) size += stretch.size;
  auto payload = std::make_shared<Payload>(machine, size);
  uintptr_t next = payload->address();
  for (const Stretch& stretch : from)
    carry_on_host(machine, by, std::exchange(next, next + stretch.size), stretch.address,
                  stretch.size);
  return payload;
}

void Payload::write(const Accessor& by, std::span<const Stretch> to) const {
  uint64_t done = 0;
  for (const Stretch& stretch : to) {
    const uint64_t bytes = std::min(stretch.size, size() - done);
    if (bytes != 0) carry_on_host(machine_, by, stretch.address, address() + done, bytes);
    done += bytes;
  }
}

std::shared_ptr<Payload> Payload::copy(const Accessor& by) const {
  return read(machine_, by, {{{address(), size()}}});
}

void Payload::inherit_unwritten(const Accessor& by, const Payload& other,
                                uint64_t element_size) const {
  Unwritten& unwritten = machine_.memory().unwritten;
  if (!unwritten.is_tainted(other.address(), size())) return;
  for (uint64_t at = 0; at < size(); at += element_size) {
    if (unwritten.is_tainted(other.address() + at, element_size))
      carry_on_host(machine_, by, address() + at, other.address() + at, element_size);
  }
}

bool Payload::equals(std::span<const Stretch> source) const {
  const std::byte* next = bytes_.data();
  return std::ranges::all_of(source, [&](const Stretch& stretch) {
    return std::memcmp(std::exchange(next, next + stretch.size), to_pointer(stretch.address),
                       stretch.size) == 0;
  });
}

}  // namespace fenceline
