// Accesses by host threads and by streams, which unlike a kernel may use ordinary host memory.
#pragma once

#include "sim/engine/memory/memory.h"

namespace fenceline {

// The allocation that holds all the bytes, or null for ordinary host memory. Bytes that are freed
// or out of bounds are reported, and give null too.
Allocation* locate_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                           bool writes);

// These report a plain access that the caller then makes itself. Of ordinary host memory, only
// what is registered is checked, and one access may cover any number of such ranges.
void read_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size);
// `data` is the new contents, or null if unknown. `source` is its allocation, if it is in one.
void write_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                   const void* data, const Allocation* source = nullptr);
void copy_on_host(Machine& machine, const Accessor& by, uintptr_t to, uintptr_t from,
                  uint64_t size);
// Reports a copy and makes it, for the runtime. Unwritten bytes stay unwritten.
void carry_on_host(Machine& machine, const Accessor& by, uintptr_t to, uintptr_t from,
                   uint64_t size);

}  // namespace fenceline
