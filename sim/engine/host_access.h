// Accesses by host threads and by streams, which unlike a kernel may use ordinary host memory.
#pragma once

#include "sim/engine/memory.h"

namespace fenceline {

// The block that holds the bytes, or null for ordinary host memory. Bytes that are freed or out
// of bounds are reported, and give null too.
Block* locate_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                      bool writes);

}  // namespace fenceline
