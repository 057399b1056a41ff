// Memory that one forked run after another uses, so that none has to fault in pages of its own.
#pragma once

namespace fenceline {

// In the process that forks.
void map_warm_memory();
// In a child, which must be the only one, and must not fork.
void use_warm_memory();

}  // namespace fenceline
