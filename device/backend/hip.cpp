// The host side for real GPUs, and for the simulator in their place.
#include "host.h"

// Only the simulator's runtime defines these.
extern "C" {
[[gnu::weak]] void fenceline_on_heap_allocate(void* start, size_t bytes);
[[gnu::weak]] void fenceline_on_heap_free(void* start);
[[gnu::weak]] void fenceline_on_host_quiet();
[[gnu::weak]] void fenceline_on_failure(const char* cause, const char* what);
}

namespace fenceline::device::detail::backend {

size_t heap_spread(size_t heap_bytes) {
  constexpr size_t kLargestSpreadHeap = size_t{32} << 30;  // So that it still fits its GPU.
  return fenceline_on_heap_allocate && heap_bytes <= kLargestSpreadHeap ? 3 : 1;
}

void note_allocation(void* start, size_t bytes) {
  if (fenceline_on_heap_allocate) fenceline_on_heap_allocate(start, bytes);
}

void note_free(void* start) {
  if (fenceline_on_heap_free) fenceline_on_heap_free(start);
}

void note_quiet() {
  if (fenceline_on_host_quiet) fenceline_on_host_quiet();
}

void note_failure(const char* cause, const char* what) {
  if (fenceline_on_failure) fenceline_on_failure(cause, what);
}

void note_rank(bool /*begins*/) {}
void note_meeting(bool /*begins*/) {}
void note_kernel(const void* /*kernel*/, size_t /*argument_bytes*/, KernelCaller /*caller*/) {}

}  // namespace fenceline::device::detail::backend
