// What the device library tells the simulator. device/backend/hip.* has the other side.
#include <fmt/core.h>

#include "sim/engine/gpu/workgroup.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

Thread lane() { return current_machine()->wavefront()->thread_after_accesses(); }

bool is_removed(SiteId site) { return current_machine()->sites()[site].scope == Scope::kThread; }

TransferIssue::Buffer buffer_at(uintptr_t address, uint64_t size) {
  const Allocation* allocation = current_machine()->wavefront()->allocation_holding(address, size);
  if (allocation) current_machine()->memory().screen.close(*allocation, lane());
  return {allocation, allocation ? address - allocation->base : 0};
}

}  // namespace

FENCELINE_EXPORT void fenceline_on_transfer(SiteId site, uintptr_t source, uintptr_t destination,
                                            uint64_t size, uint32_t is_put, uint32_t blocking,
                                            uint32_t signalled) {
  if (size == 0) return;
  current_machine()->note_order_observed();
  if (blocking == 0 &&
      current_machine()->wavefront()->is_private(is_put != 0 ? source : destination, size)) {
    Process::current()->refuse("a non-blocking put or get whose buffer is a local variable", site);
  }
  const TransferIssue::Buffer to = buffer_at(destination, size);
  const Transfer transfer =
      issue_transfer(lane(), to.region ? to.region->device : kHost, signalled != 0);
  current_machine()->observer().on_transfer(
      {lane(), site, transfer, is_put != 0, blocking != 0, buffer_at(source, size), to, size});
}

FENCELINE_EXPORT void fenceline_on_fence(SiteId site) {
  if (!is_removed(site)) fence_transfers(lane());
}

FENCELINE_EXPORT void fenceline_on_quiet(SiteId site) {
  if (is_removed(site)) return;
  complete_transfers(lane(), lane().group().device);
  current_machine()->observer().on_quiet(lane());
}

// Whether a thread of the lane's workgroup returned before its latest barrier.
FENCELINE_EXPORT int fenceline_on_absence(SiteId /*site*/) {
  return current_machine()->registry()[lane().group().id].left_at ? 1 : 0;
}

// `names` has those of the arguments, with a comma after each.
FENCELINE_EXPORT void fenceline_on_arguments(SiteId site, const char* names, uint32_t member,
                                             uint32_t members, uint64_t a, uint64_t b, uint64_t c,
                                             uint64_t d, uint64_t e) {
  const uint32_t own =
      current_machine()->registry().activity_of(lane().group().id).rank_of(lane().id());
  const auto difference = current_machine()->wavefront()->workgroup().team_calls.add(
      site, own - member, member, members, {a, b, c, d, e});
  if (!difference) return;
  std::string_view name = names;
  for (size_t i = 0; i < difference->argument; ++i) name.remove_prefix(name.find(',') + 1);
  Process::current()->stop(
      {.kind = Diagnostic::Kind::kApiMisuse,
       .what = fmt::format(
           "members {} and {} of a team differ in the {} of a call that they make together",
           difference->other_member, member, name.substr(0, name.find(','))),
       .where = current_machine()->running(site),
       .cause = "different-arguments"});
}

// `what` has a "{}" for each of the numbers that it uses.
FENCELINE_EXPORT void fenceline_on_misuse(SiteId site, const char* cause, const char* what,
                                          uintptr_t pointer, int a, int b, int c) {
  Process::current()->stop(
      {.kind = Diagnostic::Kind::kApiMisuse,
       .what = fmt::format(fmt::runtime(what), a, b, c),
       .where = current_machine()->running(site),
       .cause = cause,
       .region = current_machine()->wavefront()->allocation_holding(pointer, 0)});
}

// The run goes on, because what is still running may show the cause.
FENCELINE_EXPORT void fenceline_on_failure(const char* cause, const char* what) {
  Process::current()->expect_failure({.kind = Diagnostic::Kind::kProgramFailed,
                                      .what = what,
                                      .where = current_machine()->running(),
                                      .cause = cause});
}

FENCELINE_EXPORT void fenceline_on_host_quiet() {
  complete_transfers(current_machine()->host().thread(), current_machine()->host().device);
}

FENCELINE_EXPORT void fenceline_on_heap_allocate(uintptr_t address, uint64_t size) {
  AddressSpace& address_space = current_machine()->memory().address_space;
  current_machine()->strategy().touch({Resource::Kind::kMappings});
  address_space.carve(*address_space.find_whole(address), address, size,
                      current_machine()->running().site);
}

FENCELINE_EXPORT void fenceline_on_heap_free(uintptr_t address) {
  AddressSpace& address_space = current_machine()->memory().address_space;
  current_machine()->strategy().touch({Resource::Kind::kMappings});
  address_space.free(*address_space.find(address), current_machine()->host().thread(),
                     current_machine()->running().site);
}

}  // namespace fenceline
