// The symmetric heaps of Python's libraries: Iris's, and that of PyTorch's SHMEM modules.
#include <fmt/core.h>

#include "sim/engine/gpu/workgroup.h"
#include "sim/runtime/hip/call.h"

namespace fenceline::python {
namespace {

struct ShmemWorld {
  struct Buffer {
    size_t size = 0;
    std::vector<uintptr_t> on_ranks;
  };

  int32_t rank = 0;
  int32_t ranks = 0;
  std::map<uintptr_t, Buffer> buffers;
};

[[noreturn]] void misuse(SiteId site, std::string cause, std::string what) {
  Process::current()->stop({.kind = Diagnostic::Kind::kApiMisuse,
                            .what = std::move(what),
                            .where = current_machine()->running(site),
                            .cause = std::move(cause)});
}

const ShmemWorld& world_of_kernel(SiteId site) {
  const auto& world =
      static_cast<Process&>(process_of(*current_machine()->wavefront())).state<ShmemWorld>();
  if (world.ranks == 0) {
    misuse(site, "outside-heap",
           "a kernel calls SHMEM, which has not started: call symm_mem.set_backend(\"NVSHMEM\"), "
           "and then symm_mem.empty");
  }
  return world;
}

}  // namespace

// A heap is never freed, so it stops taking up its GPU's memory.
FENCELINE_EXPORT void fenceline_python_carve(void* start, size_t size) {
  const hip::Call call("an allocation of Iris's", hip::kQuery);
  Allocation& heap = *call.allocation_at(start);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  call.machine.device(heap.device).set_counted(heap, false);
  call.machine.memory().address_space.carve(heap, reinterpret_cast<uintptr_t>(start), size,
                                            call.site);
}

// Only the first `size` bytes of a new allocation are a tensor's. HIP sees at least `extent`.
FENCELINE_EXPORT void fenceline_python_set_bounds(void* start, size_t size, size_t extent) {
  const hip::Call call("an allocation of PyTorch's", hip::kQuery);
  for (Allocation* one = call.allocation_at(start); one; one = one->backing) {
    const bool is_counted = one->counted;
    call.machine.device(one->device).set_counted(*one, false);
    one->padding = std::max(extent, one->extent()) - size;
    one->size = size;
    call.machine.device(one->device).set_counted(*one, is_counted);
  }
}

FENCELINE_EXPORT void fenceline_python_add_symmetric(int32_t rank, int32_t ranks,
                                                     const uintptr_t* on_ranks, size_t size) {
  auto& world = Process::current()->state<ShmemWorld>();
  world.rank = rank;
  world.ranks = ranks;
  world.buffers[on_ranks[rank]] = {size, {on_ranks, on_ranks + ranks}};
}

// device/triton_shmem.h has the other side of these.

FENCELINE_EXPORT int32_t fenceline_on_rank(SiteId site) { return world_of_kernel(site).rank; }
FENCELINE_EXPORT int32_t fenceline_on_ranks(SiteId site) { return world_of_kernel(site).ranks; }

FENCELINE_EXPORT uintptr_t fenceline_on_peer(SiteId site, uintptr_t address, int32_t rank) {
  const ShmemWorld& world = world_of_kernel(site);
  if (rank < 0 || rank >= world.ranks)
    misuse(site, "bad-rank",
           fmt::format("there is no rank {} in a world of {}", rank, world.ranks));
  if (auto found = world.buffers.upper_bound(address); found != world.buffers.begin()) {
    const auto& [start, buffer] = *--found;
    if (address - start <= buffer.size) return buffer.on_ranks[rank] + (address - start);
  }
  misuse(site, "outside-heap",
         fmt::format("the pointer is not into a tensor that rank {} has from symm_mem.empty",
                     world.rank));
}

FENCELINE_EXPORT void fenceline_on_ambiguity(SiteId site) {
  Process::current()->refuse(
      "NVSHMEM's comparison 3, which PyTorch documents as GE and NVSHMEM takes for LE; its GE is 5",
      site);
}

}  // namespace fenceline::python
