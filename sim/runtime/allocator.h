// The arena from which the runtime allocates.
#pragma once

namespace fenceline {

// Memory that one forked run after another uses, so that none has to fault in pages of its own.
// This is for the process that forks.
void map_warm_memory();
// In a child, which must be the only one, and must share its arena before it forks.
void use_warm_memory();

// Moves all that the runtime has allocated into the file, behind the simulator's allocations. These
// two return false if this computer refuses.
bool share_arena(int file);
// In another process, before it has allocated anything.
bool join_arena(int file);

}  // namespace fenceline
