// Copies and fills between blocks and ordinary host memory.
#pragma once

#include "sim/engine/command.h"
#include "sim/engine/memory.h"

namespace fenceline {

void run_copy(Machine& machine, const Accessor& by, const Copy& copy);
void run_fill(Machine& machine, const Accessor& by, const Fill& fill);

// An allocation counts as a write, so that a use which is not ordered after it is a race.
void run_lifetime(Machine& machine, const Accessor& by, const Lifetime& lifetime);

// The block that holds the bytes, or null for ordinary host memory. Bytes that are freed or out
// of bounds are reported, and give null too.
Block* locate_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                      bool writes);

}  // namespace fenceline
