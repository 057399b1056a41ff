#include "sim/engine/probes.h"

#include <utility>

#include "sim/engine/machine.h"
#include "sim/engine/streams/stream.h"

namespace fenceline {
namespace {

// Every workgroup that starts may stay, so the room is limited to that of this many compute units.
constexpr uint32_t kMaxAddedUnits = 2048;
// A host may launch on each GPU in turn, and wait each time.
constexpr uint32_t kMaxTimesSetAside = MachineOptions::kMaxGpus;

uint64_t value_that_passes(const ExitTest& test, uint64_t wanted) {
  if (test.relation == Relation::kLess) return wanted - 1;
  return test.relation == Relation::kGreater || test.relation == Relation::kNotEqual ? wanted + 1
                                                                                     : wanted;
}

}  // namespace

void Probes::begin(ProbeStep step) {
  if (!std::exchange(has_begun_, true)) {
    machine_.budget().limit_what_is_left();
    if (step != ProbeStep::kRelease) machine_.hold_hosts();
  }
  machine_.observer().on_probe(step);
}

bool Probes::go_on(const Stall& stall) {
  const Probe probe = machine_.options().probe;
  if (has_begun_ ? probe == Probe::kRelease : stall.polls.empty()) return false;
  if (probe == Probe::kRelease) {
    begin(ProbeStep::kRelease);
    for (const Stall::Poll& poll : stall.polls) release(poll);
    return true;
  }
  if (!stall.not_resident.empty() && added_units_ < kMaxAddedUnits && times_set_aside_ == 0) {
    begin(ProbeStep::kMoreRoom);
    added_units_ += machine_.options().compute_units;
    add_room();
    return true;
  }
  if (!stall.not_resident.empty() && times_set_aside_ == 0) begin(ProbeStep::kOutOfRoom);
  begin(ProbeStep::kSetAside);
  if (++times_set_aside_ <= kMaxTimesSetAside && set_aside()) return true;
  // They come last, because one that goes on may find wrong results and end the program.
  if (probe != Probe::kHostsToo || std::exchange(has_released_hosts_, true)) return false;
  times_set_aside_ = 1;
  machine_.release_hosts();
  return true;
}

void Probes::add_room() {
  for (const Device& gpu : machine_.devices()) machine_.device(gpu.id).add_room();
}

bool Probes::set_aside() {
  bool any = false;
  for (const Device& gpu : machine_.devices()) {
    for (Stream* stream : gpu.streams) any |= stream->set_aside();
  }
  add_room();
  return any;
}

void Probes::release(const Stall::Poll& poll) {
  const ExitTest& test = machine_.sites()[poll.who.site].test;
  AddressSpace& space = machine_.memory().address_space;
  for (const Stall::Word& word : poll.words) {
    const Site& read = machine_.sites()[word.site];
    if (!is_atomic(read.op) || (test.is_known() ? !read.is_tested : word.keeps_changing)) continue;
    // Whoever waits for LDS is released by the wavefronts that are.
    Allocation* allocation =
        word.region ? space.find(word.address()) : &space.host_memory(word.address());
    const bool is_at_hand =
        allocation && !(allocation->is_ordinary && machine_.registry().has_ranks);
    if (is_at_hand && !allocation->freed && (word.region || allocation->base == 0)) {
      machine_.memory().forge(
          *allocation, word.address(), word.size,
          test.is_known() ? value_that_passes(test, poll.wanted) : word.value + 1);
    }
  }
}

}  // namespace fenceline
