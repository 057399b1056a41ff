// Communicators and groups.
#pragma once

#include "sim/runtime/mpi/call.h"

namespace fenceline::mpi {

// The same ranks with a context of their own. It is collective, and orders nothing.
Communicator duplicate(const Call& call, Communicator& parent);

}  // namespace fenceline::mpi
