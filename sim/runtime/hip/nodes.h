// Turns what a program states into the work of a node or a stream. Each records a failure in the
// call, and its result is then of no use.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

NodeWork kernel_work(Call& call, const hipKernelNodeParams* parameters);
NodeWork host_work(Call& call, const hipHostNodeParams* parameters);
NodeWork event_work(Call& call, hipGraphNodeType type, hipEvent_t event);
NodeWork child_work(Call& call, hipGraph_t graph);
NodeWork batch_work(Call& call, const hipStreamBatchMemOpParams* operations, unsigned count,
                    unsigned flags, Target target);

// Whether an executable graph accepts the one in place of the other, which has the same type.
bool may_replace(const NodeWork& before, const NodeWork& after);
// A child graph keeps its nodes' ids.
void replace_work(Node& node, NodeWork work, SiteId site);

}  // namespace fenceline::hip
