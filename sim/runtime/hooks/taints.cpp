// What the twins of compiled functions call, in a run that tracks unwritten values. A value wider
// than 8 bytes comes in pieces. sim/compiler/taints/tracking.cpp has the other side.
#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/machine.h"
#include "sim/runtime/port.h"

namespace fenceline {
namespace {

using abi::Origin;
using abi::Taint;

// The running lane or host thread at a site.
struct Tracker {
  explicit Tracker(SiteId site) : site(site) {}

  ThreadAt where() const {
    if (machine.wavefront()) return machine.running(site);
    const Accessor by = machine.host().accessor(site);
    return {by.thread.id(), by.site};
  }
  Allocation* allocation(uintptr_t address, uint64_t size) const {
    return machine.wavefront() ? machine.wavefront()->allocation_holding(address, size)
                               : machine.memory().address_space.find_holding(address, size);
  }

  SiteId site;
  Machine& machine = *current_machine();
  Unwritten& unwritten = machine.memory().unwritten;
};

ThreadTaints& own_taints() {
  Machine& machine = *current_machine();
  return machine.wavefront() ? machine.wavefront()->taints(fenceline_port.lane->lane)
                             : machine.host().taints;
}

Taint take_piece(std::vector<Taint>& pieces, uint32_t index) {
  return index < pieces.size() ? std::exchange(pieces[index], {}) : Taint{};
}

void put_piece(std::vector<Taint>& pieces, uint32_t index, Taint taint) {
  if (pieces.size() <= index) pieces.resize(index + 1);
  pieces[index] = taint;
}

Taint taint_of(uint64_t bits, Origin origin) { return {bits, bits == 0 ? 0 : origin}; }

}  // namespace

// A taint comes back in two registers, as LLVM returns a pair.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wreturn-type-c-linkage"

// Host code also runs between runs, when a test program checks a body.
FENCELINE_EXPORT Taint fenceline_taint_load(SiteId site, uintptr_t address, uint64_t size) {
  if (!current_machine()) return {};
  const Tracker at(site);
  const Allocation* allocation = at.allocation(address, size);
  const bool is_fresh = allocation && !allocation->written().all(address - allocation->base, size);
  return at.unwritten.load(is_fresh ? at.where() : ThreadAt{}, allocation, address, size);
}

FENCELINE_EXPORT void fenceline_taint_store(SiteId site, uintptr_t address, uint64_t size,
                                            uint64_t bits, Origin origin) {
  if (!current_machine()) return;
  const Tracker at(site);
  at.unwritten.store(bits != 0 ? at.where() : ThreadAt{}, at.allocation(address, size), address,
                     size, taint_of(bits, origin));
}

FENCELINE_EXPORT void fenceline_taint_fill(SiteId site, uintptr_t address, uint64_t size,
                                           uint64_t bits, Origin origin) {
  if (!current_machine()) return;
  if (bits == 0) return current_machine()->memory().unwritten.overwrite(address, size);
  for (uint64_t done = 0; done < size; done += kWordBytes) {
    fenceline_taint_store(site, address + done, std::min(kWordBytes, size - done),
                          bits * 0x0101010101010101, origin);
  }
}

FENCELINE_EXPORT void fenceline_taint_copy(SiteId site, uintptr_t to, uint64_t size,
                                           uintptr_t from) {
  if (!current_machine() || size == 0) return;
  const Tracker at(site);
  at.unwritten.copy(at.where(), at.allocation(to, size), to, at.allocation(from, size), from, size);
}

FENCELINE_EXPORT void fenceline_taint_use(SiteId site, uint32_t use, Origin origin) {
  if (origin == 0 || !current_machine()) return;
  const Tracker at(site);
  at.unwritten.use(at.where(), static_cast<abi::Use>(use), origin);
}

FENCELINE_EXPORT void fenceline_taint_use_bytes(SiteId site, uintptr_t address, uint64_t size,
                                                uint32_t to_file) {
  if (!current_machine() || size == 0) return;
  const Tracker at(site);
  at.unwritten.use_bytes(at.where(), at.allocation(address, size), address, size, to_file != 0);
}

FENCELINE_EXPORT void fenceline_taint_operand(uint32_t index, uint64_t bits, Origin origin) {
  own_taints().operands[index] = taint_of(bits, origin);
}

FENCELINE_EXPORT Taint fenceline_taint_result() {
  return std::exchange(own_taints().operands, {})[0];
}

// A twin takes its arguments as it begins. So one that is left over went to a library.
FENCELINE_EXPORT void fenceline_taint_pass(uint32_t index, uint64_t bits, Origin origin) {
  if (bits != 0 && current_machine()) put_piece(own_taints().arguments, index, {bits, origin});
}

FENCELINE_EXPORT Taint fenceline_taint_argument(uint32_t index) {
  return current_machine() ? take_piece(own_taints().arguments, index) : Taint{};
}

FENCELINE_EXPORT void fenceline_taint_called(SiteId site) {
  if (!current_machine() || own_taints().arguments.empty()) return;
  for (const Taint& left : std::exchange(own_taints().arguments, {}))
    fenceline_taint_use(site, raw(abi::Use::kCall), left.origin);
}

FENCELINE_EXPORT void fenceline_taint_return(uint32_t index, uint64_t bits, Origin origin) {
  if (current_machine()) put_piece(own_taints().returned, index, taint_of(bits, origin));
}

FENCELINE_EXPORT Taint fenceline_taint_returned(uint32_t index) {
  return current_machine() ? take_piece(own_taints().returned, index) : Taint{};
}

FENCELINE_EXPORT void fenceline_taint_issue() { ++own_taints().issued; }

// Memory instructions complete in the order of their issue.
FENCELINE_EXPORT void fenceline_taint_wait(uint32_t left_in_flight) {
  ThreadTaints& own = own_taints();
  own.completed = std::max(own.completed, own.issued - std::min(own.issued, left_in_flight));
}

// For the result of the instruction that was issued last.
FENCELINE_EXPORT Origin fenceline_taint_in_flight(SiteId site) {
  const Tracker at(site);
  return at.unwritten.origin_at(UnwrittenSource::Kind::kLoadInFlight, at.where(),
                                own_taints().issued);
}

FENCELINE_EXPORT uint32_t fenceline_taint_has_arrived(Origin origin) {
  const auto serial = current_machine()->memory().unwritten.serial_of(origin);
  return serial && *serial <= own_taints().completed ? 1 : 0;
}

#pragma GCC diagnostic pop

}  // namespace fenceline
