#include "sim/runtime/hip/nodes.h"

#include "sim/runtime/hip/launch.h"

namespace fenceline::hip {

NodeWork kernel_work(Call& call, const hipKernelNodeParams* parameters) {
  if (!call.require(parameters && parameters->func, "the parameters or the function are null"))
    return {};
  const hipKernelNodeParams& p = *parameters;
  return {prepare_launch(call, kernel_of(call, p.func), {p.gridDim, p.blockDim, p.sharedMemBytes},
                         p.kernelParams, p.extra)
              .value_or(KernelCall{}),
          hipGraphNodeTypeKernel, p};
}

NodeWork host_work(Call& call, const hipHostNodeParams* parameters) {
  if (!call.require(parameters && parameters->fn, "the function is null")) return {};
  return {HostCallback{[p = *parameters] { p.fn(p.userData); }}, hipGraphNodeTypeHost, *parameters};
}

NodeWork event_work(Call& call, hipGraphNodeType type, hipEvent_t event) {
  const auto* found = call.find(call.runtime.events, event, "the event");
  return {Marker{}, type, event, found ? *found : nullptr};
}

NodeWork child_work(Call& call, hipGraph_t graph) {
  const auto child = graph_of(call, graph);
  if (!child || !call.require(child->order().has_value(), "the graph has a cycle")) return {};
  return {.type = hipGraphNodeTypeGraph, .child = clone(call, *child)};
}

bool may_replace(const NodeWork& before, const NodeWork& after) {
  if (const auto* copy = std::get_if<hipMemcpy3DParms>(&before.given))
    return copy->kind == std::get<hipMemcpy3DParms>(after.given).kind;
  if (before.type != hipGraphNodeTypeGraph) return true;
  const auto is_alike = [&](NodeId a, NodeId b) {
    const NodeWork& own = before.child->nodes.at(a).does;
    const NodeWork& other = after.child->nodes.at(b).does;
    return own.type == other.type && may_replace(own, other);
  };
  const auto own = before.child->order();
  const auto other = after.child->order();
  return own && other && std::ranges::equal(*own, *other, is_alike);
}

void replace_work(Node& node, NodeWork work, SiteId site) {
  node.site = site;
  if (work.type != hipGraphNodeTypeGraph) {
    node.does = std::move(work);
    return;
  }
  const std::vector<NodeId> own = *node.does.child->order();
  const std::vector<NodeId> other = *work.child->order();
  for (size_t i = 0; i < own.size(); ++i) {
    const Node& given = work.child->nodes.at(other[i]);
    replace_work(node.does.child->nodes.at(own[i]), given.does, given.site);
  }
}

}  // namespace fenceline::hip
