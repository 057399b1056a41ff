// What the loops of host and device code report about their waits and their rounds.
#include <cstring>

#include "sim/engine/gpu/wavefront.h"
#include "sim/runtime/port.h"

namespace fenceline {
namespace {

Repetition& repetition() { return *current_machine()->livelocks().repetition(); }

}  // namespace

FENCELINE_EXPORT void fenceline_wait_passed(SiteId back_edge, uint64_t wanted) {
  if (Machine* machine = current_machine())
    machine->observer().on_wait_passed(machine->running().thread, back_edge, wanted);
}

// These four are called only while the port says that loops are watched.
FENCELINE_EXPORT void fenceline_loop_state(uint64_t bits) { repetition().add_state(bits); }

FENCELINE_EXPORT void fenceline_loop_staged(uint64_t size) {
  for (uint64_t offset = 0; offset < size; offset += kWordBytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, &fenceline_port.staging[offset], std::min(kWordBytes, size - offset));
    repetition().add_state(bits);
  }
}

FENCELINE_EXPORT void fenceline_loop_round(abi::LoopId loop, SiteId back_edge) {
  if (current_machine()->wavefront())
    return repetition().note_round(loop, fenceline_port.lane->lane, back_edge, 0);
  repetition().note_round(loop, 0, back_edge,
                          reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
}

FENCELINE_EXPORT void fenceline_loop_left(abi::LoopId loop) { repetition().note_exit(loop); }

// `callee` is null if it is certain to be a library's.
FENCELINE_EXPORT void fenceline_host_call(const std::byte* callee) {
  if (fenceline_port.watching == 0) return;
  uint64_t prefix = 0;
  if (callee) std::memcpy(&prefix, callee - sizeof prefix, sizeof prefix);
  if (prefix != abi::kInstrumented) repetition().note_unknown_call();
}

}  // namespace fenceline
