// The copies, fills, allocations and frees that a stream carries out itself.
#pragma once

#include "sim/engine/memory/memory.h"
#include "sim/engine/streams/command.h"

namespace fenceline {

void run_copy(Machine& machine, const Accessor& by, const Copy& copy);
void run_fill(Machine& machine, const Accessor& by, const Fill& fill);

// An allocation counts as a write, so that a use which is not ordered after it is a race.
void run_lifetime(Machine& machine, const Accessor& by, const Lifetime& lifetime);

}  // namespace fenceline
