// What the device library tells a checker, for the backends of real GPUs.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>

__device__ inline void fenceline_trap();

// On a GPU these do what they say here. Fenceline's compiler replaces them with its own.
extern "C" {
__device__ inline void fenceline_note_transfer(const void* /*source*/, void* /*destination*/,
                                               uint64_t /*bytes*/, int /*is_put*/, int /*blocking*/,
                                               int /*signalled*/) {}
__device__ inline void fenceline_note_fence() {}
__device__ inline void fenceline_note_quiet() {}
__device__ inline void fenceline_note_misuse(const char* /*cause*/, const char* /*what*/,
                                             const void* /*pointer*/, int /*a*/, int /*b*/,
                                             int /*c*/) {
  fenceline_trap();
}
// Whether a thread of the workgroup returned before its latest barrier. A GPU cannot tell.
__device__ inline int fenceline_note_absence() { return 0; }
__device__ inline void fenceline_note_arguments(const char* /*names*/, int /*member*/,
                                                int /*members*/, uint64_t /*a*/, uint64_t /*b*/,
                                                uint64_t /*c*/, uint64_t /*d*/, uint64_t /*e*/) {}
__device__ inline char* fenceline_heap_base(char* const* bases, int rank) { return bases[rank]; }
}
