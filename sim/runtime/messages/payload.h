// Bytes on their way between ranks, which every process can read.
#pragma once

#include <memory>
#include <span>

#include "sim/engine/machine.h"

namespace fenceline {

// Bytes of the process that has the turn.
struct Stretch {
  uintptr_t address = 0;
  uint64_t size = 0;

  bool operator==(const Stretch&) const = default;
};

// Those that nothing had written stay unwritten wherever they arrive.
class Payload {
 public:
  Payload(Machine& machine, uint64_t size) : machine_(machine), bytes_(size) {}
  Payload(const Payload&) = delete;
  ~Payload() { machine_.memory().unwritten.overwrite(address(), size()); }

  // The accesses of these two are checked. A write ends with the payload.
  static std::shared_ptr<Payload> read(Machine& machine, const Accessor& by,
                                       std::span<const Stretch> from);
  void write(const Accessor& by, std::span<const Stretch> to) const;

  std::shared_ptr<Payload> copy(const Accessor& by) const;
  // After its elements have been combined with those of `other`.
  void inherit_unwritten(const Accessor& by, const Payload& other, uint64_t element_size) const;
  // Whether the bytes are still those that were read. That is no access.
  bool equals(std::span<const Stretch> source) const;

  std::byte* data() { return bytes_.data(); }
  uint64_t size() const { return bytes_.size(); }

 private:
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(bytes_.data()); }

  Machine& machine_;
  std::vector<std::byte> bytes_;
};

}  // namespace fenceline
