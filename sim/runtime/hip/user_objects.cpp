#include "sim/runtime/hip/user_objects.h"

#include <climits>

using namespace fenceline;
using hip::Call;

namespace {

struct UserObject {
  void* data = nullptr;
  hipHostFn_t destroy = nullptr;
  uint64_t references = 0;
};

using UserObjects = Handles<hipUserObject_t, UserObject>;

// AMD's runtime lets a dead object be, so that gives null and no error.
UserObject* live_object(Call& call, hipUserObject_t handle, unsigned count) {
  call.require_given({handle});
  call.require(count >= 1 && count <= INT_MAX, "the count is 0 or too large");
  return call.failed() ? nullptr : call.process.state<UserObjects>().find(handle);
}

}  // namespace

void hip::share_user_objects(const Call& call, const Graph& from, Graph& to) {
  for (const auto& [handle, count] : from.objects) {
    UserObject* object = call.process.state<UserObjects>().find(handle);
    if (object && to.objects.emplace(handle, 1).second) ++object->references;
  }
  for (const auto& [id, node] : from.nodes) {
    if (node.does.child) share_user_objects(call, *node.does.child, to);
  }
}

void hip::release_user_objects(Process& process,
                               const std::map<hipUserObject_t, uint64_t>& references) {
  for (const auto& [handle, count] : references) {
    UserObject* object = process.state<UserObjects>().find(handle);
    if (!object || count > object->references || (object->references -= count) != 0) continue;
    const UserObject last = *object;
    process.state<UserObjects>().remove(handle);
    last.destroy(last.data);
  }
}

FENCELINE_EXPORT hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data,
                                                hipHostFn_t destroy, unsigned references,
                                                unsigned flags) {
  Call call(__func__, hip::kQuery);
  call.require_given({object, reinterpret_cast<void*>(destroy)});
  call.require(flags == hipUserObjectNoDestructorSync,
               "the flags must be hipUserObjectNoDestructorSync");
  if (!call.require(references >= 1 && references <= INT_MAX, "the count is 0 or too large"))
    return call.error;
  return call.give(object, call.process.state<UserObjects>().add({data, destroy, references}));
}

FENCELINE_EXPORT hipError_t hipUserObjectRetain(hipUserObject_t handle, unsigned count) {
  Call call(__func__, hip::kQuery);
  if (UserObject* object = live_object(call, handle, count)) object->references += count;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipUserObjectRelease(hipUserObject_t handle, unsigned count) {
  Call call(__func__, hip::kQuery);
  if (live_object(call, handle, count)) hip::release_user_objects(call.process, {{handle, count}});
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphRetainUserObject(hipGraph_t graph_handle,
                                                     hipUserObject_t handle, unsigned count,
                                                     unsigned flags) {
  Call call(__func__, hip::kQuery);
  call.require(flags <= hipGraphUserObjectMove, "the flags are unknown");
  const auto graph = hip::graph_of(call, graph_handle);
  UserObject* object = live_object(call, handle, count);
  if (!object) return call.error;
  graph->objects[handle] += flags == 0 ? count : std::min<uint64_t>(count, object->references);
  if (flags == 0) object->references += count;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGraphReleaseUserObject(hipGraph_t graph_handle,
                                                      hipUserObject_t handle, unsigned count) {
  Call call(__func__, hip::kQuery);
  const auto graph = hip::graph_of(call, graph_handle);
  if (!live_object(call, handle, count) || !graph->objects.contains(handle)) return call.error;
  const uint64_t released = std::min<uint64_t>(count, graph->objects[handle]);
  if ((graph->objects[handle] -= released) == 0) graph->objects.erase(handle);
  hip::release_user_objects(call.process, {{handle, released}});
  return hipSuccess;
}
