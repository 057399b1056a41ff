// How a kernel's wrong call ends.
#pragma once

#include "backend/backend.h"

namespace fenceline::device::detail {

// Ends the kernel: with a finding under Fenceline, and with a trap on a GPU. `what` has a "{}" for
// each of the numbers that it uses.
__device__ inline void misuse(const char* cause, const char* what, const void* pointer = nullptr,
                              int a = 0, int b = 0, int c = 0) {
  fenceline_note_misuse(cause, what, pointer, a, b, c);
}

}  // namespace fenceline::device::detail
