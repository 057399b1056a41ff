// Finds counts that grow for ever in a hang, and whose values as such steer nothing. Their reads
// are marked, so that a new value is not taken for progress.
#pragma once

#include "sim/compiler/loops/slice.h"
#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Whether the use is as the value that an atomic store writes.
bool is_stored_value(Unit& unit, const llvm::Use& use);

// Returns whether the loop only waits for the turn of a ticket that an outer loop draws.
bool mark_ticket_wait(Unit& unit, const llvm::Loop& loop);

// Marks the loads that are only printed, or compared with what they read in the round before.
// Returns the variables that keep those earlier values.
std::vector<const llvm::PHINode*> mark_heartbeats(Unit& unit, const llvm::Loop& loop,
                                                  RoleOf role_of);

}  // namespace fenceline::compiler
