// What the host side needs of a backend beyond the HIP runtime.
#pragma once

#include <cstddef>

namespace fenceline::device::backend {

// How many times further apart than they need be a heap's allocations lie. The simulator watches
// the space between them for overruns.
size_t heap_spread(size_t heap_bytes);

// These tell the simulator of what it cannot see in HIP calls.
void note_allocation(void* start, size_t bytes);
void note_free(void* start);
void note_quiet();
// Why the program is about to exit with an error.
void note_failure(const char* cause, const char* what);

}  // namespace fenceline::device::backend
