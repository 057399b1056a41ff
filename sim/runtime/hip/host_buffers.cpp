#include "sim/runtime/hip/host_buffers.h"

#include <fmt/format.h>

namespace fenceline::hip {
namespace {

bool overlaps_itself(const Copy& copy) {
  if (copy.to.address == copy.from.address && copy.to.pitch == copy.from.pitch) return false;
  const Extent& extent = copy.extent;
  for (uint64_t written = 0, read = 0; written < extent.rows() && read < extent.rows();) {
    const uintptr_t to = copy.to.start_of(written, extent);
    const uintptr_t from = copy.from.start_of(read, extent);
    if (std::max(to, from) - std::min(to, from) < extent.width) return true;
    ++(to < from ? written : read);
  }
  return false;
}

}  // namespace

std::shared_ptr<const HostAllocation> check_host_buffer(Process& process, std::string_view call,
                                                        uintptr_t address, uint64_t size,
                                                        std::string_view role) {
  auto found = process.program().host_allocations.find(address);
  if (!found || (!found->freed && size <= found->base + found->size - address)) return found;
  const char* what =
      std::array{"a host allocation", "a local variable", "a global variable"}[raw(found->kind)];
  process.stop(
      {.kind =
           found->freed ? Diagnostic::Kind::kApiUseAfterFree : Diagnostic::Kind::kApiOutOfBounds,
       .what = found->freed
                   ? fmt::format("the {} of {} is host memory that has been freed", role, call)
                   : fmt::format("the {} of {} is {} bytes at offset {} of {} of {} bytes", role,
                                 call, size, address - found->base, what, found->size),
       .where = process.machine().host().where(),
       .cause = found->freed ? "freed" : "past-end",
       .allocated_at = found->allocated_at,
       .freed_at = found->freed_at});
}

void check_overlap(const Call& call, const Copy& copy) {
  if (!overlaps_itself(copy)) return;
  call.machine.observer().on_diagnostic(
      {.kind = Diagnostic::Kind::kApiMisuse,
       .what = fmt::format("the source and the destination of {} overlap, and a GPU copies their "
                           "bytes in no fixed order",
                           call.name),
       .where = call.host.where(),
       .cause = "overlapping-copy"});
}

}  // namespace fenceline::hip
