// Collective calls. A rank comes after those whose data it gets, and at a barrier after all.
#pragma once

#include "sim/runtime/mpi/call.h"

namespace fenceline::mpi {

// Takes the rank's part in the communicator's next collective, and waits for its end. With a
// `request`, it gives that instead.
int meet(const Call& call, const Communicator& communicator, Share share,
         MPI_Request* const* request = nullptr);

// Each rank's `size` bytes, in the order of the ranks.
void gather_from_all(const Call& call, const Communicator& communicator, const void* own, void* all,
                     uint64_t size);

}  // namespace fenceline::mpi
