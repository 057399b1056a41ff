// The C library's allocator, with a note of what it hands out.
#include <cerrno>

#include "sim/engine/memory/host_access.h"
#include "sim/engine/repetition.h"
#include "sim/runtime/process.h"

extern "C" {
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* pointer, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* pointer);
}

namespace fenceline {
namespace {

// The C library also allocates as a thread begins and ends, when it is another's turn.
Machine* machine_in_turn() { return Turn::is_callers() ? current_machine() : nullptr; }

void* noted(void* pointer, size_t size) {
  if (Machine* machine = machine_in_turn(); machine && pointer) {
    Process::of(*machine).program().host_allocations.add(
        {.allocated_at = SiteId{fenceline_port.call_site},
         .base = reinterpret_cast<uintptr_t>(pointer),
         .size = size});
    if (fenceline_port.watching != 0)
      machine->livelocks().repetition()->note_allocation(reinterpret_cast<uintptr_t>(pointer),
                                                         size);
  }
  return pointer;
}

// A realloc that takes unwritten values along. Null if there are none.
void* move_unwritten(Machine& machine, void* pointer, size_t size) {
  const auto from = reinterpret_cast<uintptr_t>(pointer);
  const auto old = Process::of(machine).program().host_allocations.find(from);
  if (!old || !machine.memory().unwritten.is_tainted(from, old->size)) return nullptr;
  void* moved = noted(__libc_malloc(size), size);
  if (!moved) return nullptr;
  const Accessor by = machine.host().accessor(SiteId{fenceline_port.call_site});
  carry_on_host(machine, by, reinterpret_cast<uintptr_t>(moved), from,
                std::min<uint64_t>(size, old->size));
  Process::of(machine).program().host_allocations.quarantine(machine, from, by.site, __libc_free);
  return moved;
}

}  // namespace
}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT void* malloc(size_t size) noexcept { return noted(__libc_malloc(size), size); }

FENCELINE_EXPORT void* calloc(size_t count, size_t size) noexcept {
  return noted(__libc_calloc(count, size), count * size);
}

FENCELINE_EXPORT void* memalign(size_t alignment, size_t size) noexcept {
  return noted(__libc_memalign(alignment, size), size);
}

FENCELINE_EXPORT void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return noted(__libc_memalign(alignment, size), size);
}

FENCELINE_EXPORT int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  if (alignment < sizeof(void*) || !std::has_single_bit(alignment)) return EINVAL;
  void* pointer = noted(__libc_memalign(alignment, size), size);
  if (!pointer) return ENOMEM;
  *result = pointer;
  return 0;
}

FENCELINE_EXPORT void* realloc(void* pointer, size_t size) noexcept {
  Machine* machine = machine_in_turn();
  if (void* moved = machine && size != 0 ? move_unwritten(*machine, pointer, size) : nullptr)
    return moved;
  void* moved = __libc_realloc(pointer, size);
  if (!machine || (!moved && size != 0)) return moved;
  if (moved != pointer) {
    Process::of(*machine).program().host_allocations.remove(
        *machine, reinterpret_cast<uintptr_t>(pointer), SiteId{fenceline_port.call_site});
  }
  return noted(moved, size);
}

FENCELINE_EXPORT void free(void* pointer) noexcept {
  Machine* machine = machine_in_turn();
  if (!machine || !pointer) return __libc_free(pointer);
  if (fenceline_port.watching != 0)
    machine->livelocks().repetition()->note_free(reinterpret_cast<uintptr_t>(pointer));
  Process::of(*machine).program().host_allocations.quarantine(
      *machine, reinterpret_cast<uintptr_t>(pointer), SiteId{fenceline_port.call_site},
      __libc_free);
}
