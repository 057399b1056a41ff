// Memory that each launch of a graph allocates anew, at one address.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// Both record a failure in the call. The first stores the address among the parameters.
NodeWork allocation_work(Call& call, hipMemAllocNodeParams* parameters);
NodeWork free_work(Call& call, void* pointer);
// The work has become a node.
void note_graph_memory(const Call& call, const NodeWork& work);
// Before a launch. Returns false if an earlier launch has left memory that it would allocate.
bool prepare_graph_memory(Call& call, const Executable& executable, Stream& stream);

}  // namespace fenceline::hip
