// The program's objects whose lives are tied to graphs.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// Gives `to` one reference to each object that `from` or a child of it has any to.
void share_user_objects(const Call& call, const Graph& from, Graph& to);
// An object's destructor runs on the calling thread.
void release_user_objects(Process& process, const std::map<hipUserObject_t, uint64_t>& references);

}  // namespace fenceline::hip
