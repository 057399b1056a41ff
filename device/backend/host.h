// What the host side needs of a backend beyond the HIP runtime.
#pragma once

#include <cstddef>

namespace fenceline::device::detail::backend {

// How many times further apart than they need be a heap's allocations lie. The simulator watches
// the space between them for overruns.
size_t heap_spread(size_t heap_bytes);

// These tell the simulator of what it cannot see in HIP calls.
void note_allocation(void* start, size_t bytes);
void note_free(void* start);
void note_quiet();
// Why the program is about to exit with an error.
void note_failure(const char* cause, const char* what);

// These are for a backend whose checkers see no threads and no locks.
void note_rank(bool begins);
void note_meeting(bool begins);

// And this for one on which a kernel is an ordinary function, whose address says too little.
using KernelCaller = void (*)(const void* kernel, const void* argument);
void note_kernel(const void* kernel, size_t argument_bytes, KernelCaller caller);

// What hipLaunchKernel takes.
template <class Argument>
const void* address_of(void (*kernel)(Argument)) {
  note_kernel(reinterpret_cast<const void*>(kernel), sizeof(Argument),
              [](const void* own, const void* argument) {
                reinterpret_cast<void (*)(Argument)>(const_cast<void*>(own))(
                    *static_cast<const Argument*>(argument));
              });
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace fenceline::device::detail::backend
