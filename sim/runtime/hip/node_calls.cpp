// Adding each type of node, and reading and changing what it does.
#include "sim/runtime/hip/copies.h"
#include "sim/runtime/hip/graph_memory.h"
#include "sim/runtime/hip/nodes.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;
using hip::Node;
using hip::node_of;
using hip::NodeWork;

namespace {

constexpr auto kForGraph = hip::Target::kGraph;

// In the order in which HIP 6 numbers them.
constexpr std::array kLaterNodeTypes{hipGraphNodeTypeKernel,
                                     hipGraphNodeTypeMemcpy,
                                     hipGraphNodeTypeMemset,
                                     hipGraphNodeTypeHost,
                                     hipGraphNodeTypeGraph,
                                     hipGraphNodeTypeEmpty,
                                     hipGraphNodeTypeWaitEvent,
                                     hipGraphNodeTypeEventRecord,
                                     hipGraphNodeTypeExtSemaphoreSignal,
                                     hipGraphNodeTypeExtSemaphoreWait,
                                     hipGraphNodeTypeMemAlloc,
                                     hipGraphNodeTypeMemFree,
                                     hipGraphNodeTypeMemcpyFromSymbol,
                                     hipGraphNodeTypeMemcpyToSymbol,
                                     hipGraphNodeTypeBatchMemOp};

struct NewNode {
  hipGraphNode_t* handle;
  hipGraph_t graph;
  const hipGraphNode_t* after;
  size_t count;
};

hipError_t add_to_graph(Call& call, const NewNode& place, NodeWork work) {
  call.require_given({place.handle});
  const auto graph = hip::graph_of(call, place.graph);
  if (!graph) return call.error;
  Node node{std::move(work), call.host.device, call.site,
            hip::nodes_in(call, *graph, place.after, place.count)};
  if (call.failed()) return call.error;
  hip::note_graph_memory(call, node.does);
  return call.give(place.handle,
                   std::bit_cast<hipGraphNode_t>(hip::add_node(call, graph, std::move(node))));
}

// A node may be added with such a copy, but not changed to it.
void refuse_copy_onto_itself(Call& call, const NodeWork& work) {
  const auto* copy = std::get_if<Copy>(&work.work);
  call.require(!copy || copy->extent.rows() != 1 || copy->to.address != copy->from.address,
               "the source is the destination");
}

hipError_t set_in_graph(Call& call, hipGraphNode_t handle, NodeWork work) {
  refuse_copy_onto_itself(call, work);
  Node* node = node_of(call, handle, work.type);
  if (!node) return call.error;
  node->does = std::move(work);
  node->site = call.site;
  return hipSuccess;
}

hipError_t set_in_executable(Call& call, hipGraphExec_t executable, hipGraphNode_t handle,
                             NodeWork work) {
  refuse_copy_onto_itself(call, work);
  Node* node = node_of(call, executable, handle);
  if (call.require(node && node->does.type == work.type, "the node is of another type") &&
      call.require(hip::may_replace(node->does, work),
                   "a copy goes in another direction, or a child graph has another shape",
                   work.child ? hipErrorUnknown : hipErrorInvalidValue))
    hip::replace_work(*node, std::move(work), call.site);
  return call.error;
}

template <class Given>
hipError_t give_stated(Call& call, hipGraphNode_t handle, hipGraphNodeType type, Given* out) {
  const Node* node = node_of(call, handle, type);
  return node ? call.give(out, std::get<Given>(node->does.given)) : call.error;
}

NodeWork copy_node_work(Call& call, void* to, const void* from, size_t size, hipMemcpyKind kind) {
  call.require(size != 0, "the size is 0");
  call.require_given({to, from});
  call.require(kind != hipMemcpyDeviceToHost || call.allocation_at(from) || !call.allocation_at(to),
               "the kind contradicts the direction");
  call.require(kind != hipMemcpyHostToDevice || call.allocation_at(to) || !call.allocation_at(from),
               "the kind contradicts the direction");
  return hip::copy_work(call, to, from, size, kind, kForGraph);
}

NodeWork from_symbol_work(Call& call, void* to, const void* symbol, size_t size, size_t offset,
                          hipMemcpyKind kind) {
  call.require(!symbol || to != symbol, "the source is the destination");
  return copy_node_work(
      call, to, hip::bytes_of_symbol(call, symbol, size, offset, kind, hipMemcpyDeviceToHost), size,
      kind);
}

NodeWork to_symbol_work(Call& call, const void* symbol, const void* from, size_t size,
                        size_t offset, hipMemcpyKind kind) {
  call.require(!symbol || from != symbol, "the source is the destination");
  return copy_node_work(
      call, hip::bytes_of_symbol(call, symbol, size, offset, kind, hipMemcpyHostToDevice), from,
      size, kind);
}

// AMD's runtime checks the kind when such a node is changed, and not when it is added. `other` is
// the side that is not the symbol, and `host_kind` the kind that it has if it is on the host.
void check_symbol_change(Call& call, const void* other, hipMemcpyKind kind,
                         hipMemcpyKind host_kind) {
  if (!other) return;
  const Allocation* allocation = call.allocation_at(other);
  const bool is_plain = allocation && allocation->kind == RegionKind::kDevice && allocation->coarse;
  const bool within_gpus = kind == hipMemcpyDeviceToDevice || kind == hipMemcpyDeviceToDeviceNoCU;
  call.require(!call.process.program().variables.contains(other), "both sides are symbols");
  call.require(
      kind == hipMemcpyDefault || (kind == host_kind ? !is_plain : within_gpus && allocation),
      "the kind contradicts the direction",
      host_kind == hipMemcpyDeviceToHost ? hipErrorInvalidMemcpyDirection : hipErrorInvalidValue);
}

void check_symbol_update(Call& call, hipGraphExec_t executable, hipGraphNode_t handle,
                         const void* other, hipMemcpyKind kind, hipMemcpyKind host_kind) {
  const Node* node = node_of(call, executable, handle);
  if (const auto* before = node ? std::get_if<hipMemcpy3DParms>(&node->does.given) : nullptr) {
    const Allocation* earlier = call.allocation_at(
        (host_kind == hipMemcpyDeviceToHost ? before->dstPtr : before->srcPtr).ptr);
    const Allocation* later = call.allocation_at(other);
    call.require(before->kind == kind && (!earlier || !later || earlier->device == later->device),
                 "the kind of the copy, or its GPU, is not the node's");
  }
  check_symbol_change(call, other, kind, host_kind);
}

NodeWork memset_node_work(Call& call, const hipMemsetParams* parameters) {
  if (!call.require(parameters && parameters->height != 0 && parameters->width != 0,
                    "the parameters are null or cover no bytes"))
    return {};
  call.require(parameters->elementSize <= 4 && std::has_single_bit(parameters->elementSize),
               "an element must have 1, 2 or 4 bytes");
  return call.failed() ? NodeWork{} : hip::fill_work(call, *parameters, kForGraph);
}

NodeWork driver_box_work(Call& call, const HIP_MEMCPY3D* box) {
  const hipMemcpy3DParms parameters = hip::from_driver_box(call, box);
  return call.failed() ? NodeWork{} : hip::box_work(call, &parameters, kForGraph);
}

NodeWork batch_node_work(Call& call, const hipBatchMemOpNodeParams* parameters) {
  if (!call.require_given({parameters})) return {};
  return hip::batch_work(call, parameters->paramArray, parameters->count, parameters->flags,
                         kForGraph);
}

NodeWork any_work(Call& call, hipGraphNodeParams* p, bool adds) {
  if (!call.require_given({p})) return {};
  const auto number = std::bit_cast<uint32_t>(p->type);
  const hipGraphNodeType type = call.has_hip_5_headers()          ? p->type
                                : number < kLaterNodeTypes.size() ? kLaterNodeTypes[number]
                                                                  : hipGraphNodeTypeCount;
  switch (type) {
    case hipGraphNodeTypeKernel: return hip::kernel_work(call, &p->kernel);
    case hipGraphNodeTypeMemcpy: return hip::box_work(call, &p->memcpy.copyParams, kForGraph);
    case hipGraphNodeTypeMemset: return memset_node_work(call, &p->memset);
    case hipGraphNodeTypeHost: return hip::host_work(call, &p->host);
    case hipGraphNodeTypeGraph: return hip::child_work(call, p->graph.graph);
    case hipGraphNodeTypeWaitEvent:
    case hipGraphNodeTypeEventRecord: return hip::event_work(call, type, p->eventWait.event);
    case hipGraphNodeTypeMemAlloc:
    case hipGraphNodeTypeMemFree:
      if (!call.require(adds, "a node that allocates or frees cannot be changed",
                        hipErrorNotSupported))
        return {};
      return type == hipGraphNodeTypeMemAlloc ? hip::allocation_work(call, &p->alloc)
                                              : hip::free_work(call, p->free.dptr);
    case hipGraphNodeTypeExtSemaphoreSignal:
    case hipGraphNodeTypeExtSemaphoreWait:
      call.fail(hipErrorNotSupported, "the node has an external semaphore");
      return {};
    default:
      call.fail(hipErrorInvalidValue, "no node of that type can be made in this way");
      return {};
  }
}

Node* node_with_attribute(Call& call, hipGraphNode_t handle, int attribute, const void* value) {
  call.require_given({value});
  call.require(attribute == hipKernelNodeAttributeAccessPolicyWindow ||
                   attribute == hipKernelNodeAttributeCooperative ||
                   attribute == hipKernelNodeAttributePriority,
               "the attribute is unknown");
  return node_of(call, handle, hipGraphNodeTypeKernel);
}

}  // namespace

// A call that adds a node, changes one in its graph, or changes one in an executable graph.
#define FENCELINE_ADD(name, work, ...)                                        \
  FENCELINE_EXPORT hipError_t name(hipGraphNode_t* node, hipGraph_t graph,    \
                                   const hipGraphNode_t* after,               \
                                   size_t count __VA_OPT__(, ) __VA_ARGS__) { \
    Call call(__func__, kQuery);                                              \
    return add_to_graph(call, {node, graph, after, count}, work);             \
  }
#define FENCELINE_SET(name, work, ...)                                 \
  FENCELINE_EXPORT hipError_t name(hipGraphNode_t node, __VA_ARGS__) { \
    Call call(__func__, kQuery);                                       \
    return set_in_graph(call, node, work);                             \
  }
#define FENCELINE_UPDATE(name, work, ...)                                                         \
  FENCELINE_EXPORT hipError_t name(hipGraphExec_t executable, hipGraphNode_t node, __VA_ARGS__) { \
    Call call(__func__, kQuery);                                                                  \
    return set_in_executable(call, executable, node, work);                                       \
  }
// All three. The calls are named hipGraphAdd<type>Node<form>, and hipGraph<type>Node<verb><form>.
#define FENCELINE_NODE(type, verb, form, work, ...)                  \
  FENCELINE_ADD(hipGraphAdd##type##Node##form, work, __VA_ARGS__)    \
  FENCELINE_SET(hipGraph##type##Node##verb##form, work, __VA_ARGS__) \
  FENCELINE_UPDATE(hipGraphExec##type##Node##verb##form, work, __VA_ARGS__)

FENCELINE_NODE(Kernel, SetParams, , hip::kernel_work(call, p), const hipKernelNodeParams* p)
FENCELINE_NODE(Memset, SetParams, , memset_node_work(call, p), const hipMemsetParams* p)
FENCELINE_NODE(Host, SetParams, , hip::host_work(call, p), const hipHostNodeParams* p)
FENCELINE_NODE(BatchMemOp, SetParams, , batch_node_work(call, p), const hipBatchMemOpNodeParams* p)
FENCELINE_NODE(EventRecord, SetEvent, , hip::event_work(call, hipGraphNodeTypeEventRecord, event),
               hipEvent_t event)
FENCELINE_NODE(EventWait, SetEvent, , hip::event_work(call, hipGraphNodeTypeWaitEvent, event),
               hipEvent_t event)
FENCELINE_NODE(Memcpy, SetParams, 1D, copy_node_work(call, to, from, size, kind), void* to,
               const void* from, size_t size, hipMemcpyKind kind)
#define FENCELINE_SYMBOL_NODE(form, work, other, host_kind, ...)                                \
  FENCELINE_ADD(hipGraphAddMemcpyNode##form, work, __VA_ARGS__)                                 \
  FENCELINE_SET(hipGraphMemcpyNodeSetParams##form,                                              \
                (check_symbol_change(call, other, kind, host_kind), work), __VA_ARGS__)         \
  FENCELINE_UPDATE(hipGraphExecMemcpyNodeSetParams##form,                                       \
                   (check_symbol_update(call, executable, node, other, kind, host_kind), work), \
                   __VA_ARGS__)
FENCELINE_SYMBOL_NODE(FromSymbol, from_symbol_work(call, to, symbol, size, offset, kind), to,
                      hipMemcpyDeviceToHost, void* to, const void* symbol, size_t size,
                      size_t offset, hipMemcpyKind kind)
FENCELINE_SYMBOL_NODE(ToSymbol, to_symbol_work(call, symbol, from, size, offset, kind), from,
                      hipMemcpyHostToDevice, const void* symbol, const void* from, size_t size,
                      size_t offset, hipMemcpyKind kind)
FENCELINE_ADD(hipGraphAddMemcpyNode, hip::box_work(call, p, kForGraph), const hipMemcpy3DParms* p)
FENCELINE_SET(hipGraphMemcpyNodeSetParams, hip::box_work(call, p, kForGraph),
              const hipMemcpy3DParms* p)
FENCELINE_UPDATE(hipGraphExecMemcpyNodeSetParams, hip::box_work(call, p, kForGraph),
                 hipMemcpy3DParms* p)
FENCELINE_ADD(hipDrvGraphAddMemcpyNode, (call.require_given({context}), driver_box_work(call, p)),
              const HIP_MEMCPY3D* p, hipCtx_t context)
FENCELINE_SET(hipDrvGraphMemcpyNodeSetParams, driver_box_work(call, p), const HIP_MEMCPY3D* p)
FENCELINE_UPDATE(hipDrvGraphExecMemcpyNodeSetParams, driver_box_work(call, p),
                 const HIP_MEMCPY3D* p, hipCtx_t /*context*/)
FENCELINE_ADD(hipGraphAddChildGraphNode, hip::child_work(call, child), hipGraph_t child)
FENCELINE_UPDATE(hipGraphExecChildGraphNodeSetParams, hip::child_work(call, child),
                 hipGraph_t child)
FENCELINE_ADD(hipGraphAddNode, any_work(call, p, true), hipGraphNodeParams* p)
FENCELINE_SET(hipGraphNodeSetParams, any_work(call, p, false), hipGraphNodeParams* p)
FENCELINE_UPDATE(hipGraphExecNodeSetParams, any_work(call, p, false), hipGraphNodeParams* p)
FENCELINE_ADD(hipGraphAddMemAllocNode, hip::allocation_work(call, p), hipMemAllocNodeParams* p)
FENCELINE_ADD(hipGraphAddMemFreeNode, hip::free_work(call, pointer), void* pointer)
FENCELINE_ADD(hipDrvGraphAddMemFreeNode, hip::free_work(call, pointer), hipDeviceptr_t pointer)
FENCELINE_ADD(hipGraphAddEmptyNode, NodeWork{})

#undef FENCELINE_NODE
#undef FENCELINE_UPDATE
#undef FENCELINE_SET
#undef FENCELINE_ADD

FENCELINE_EXPORT hipError_t hipGraphNodeGetType(hipGraphNode_t handle, hipGraphNodeType* type) {
  Call call(__func__, kQuery);
  const Node* node = node_of(call, handle);
  if (!node) return call.error;
  const auto number = std::ranges::find(kLaterNodeTypes, node->does.type) - kLaterNodeTypes.begin();
  return call.has_hip_5_headers() ? call.give(type, node->does.type) : call.give(type, number);
}

// The list points into the node's own copy of the arguments.
FENCELINE_EXPORT hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t handle,
                                                        hipKernelNodeParams* out) {
  Call call(__func__, kQuery);
  Node* node = node_of(call, handle, hipGraphNodeTypeKernel);
  if (!node) return call.error;
  auto& launch = std::get<KernelCall>(node->does.work);
  node->argument_list.clear();
  for (const Argument& argument : launch.kernel.info->arguments)
    node->argument_list.push_back(launch.arguments.data() + argument.offset);
  hipKernelNodeParams parameters = std::get<hipKernelNodeParams>(node->does.given);
  parameters.kernelParams = node->argument_list.data();
  parameters.extra = nullptr;
  return call.give(out, parameters);
}

FENCELINE_EXPORT hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node,
                                                        hipMemcpy3DParms* out) {
  Call call(__func__, kQuery);
  return give_stated(call, node, hipGraphNodeTypeMemcpy, out);
}

FENCELINE_EXPORT hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams* out) {
  Call call(__func__, kQuery);
  return give_stated(call, node, hipGraphNodeTypeMemset, out);
}

FENCELINE_EXPORT hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams* out) {
  Call call(__func__, kQuery);
  return give_stated(call, node, hipGraphNodeTypeHost, out);
}

FENCELINE_EXPORT hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node,
                                                          hipMemAllocNodeParams* out) {
  Call call(__func__, kQuery);
  return give_stated(call, node, hipGraphNodeTypeMemAlloc, out);
}

FENCELINE_EXPORT hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* out) {
  Call call(__func__, kQuery);
  return give_stated(call, node, hipGraphNodeTypeEventRecord, out);
}

FENCELINE_EXPORT hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t* out) {
  Call call(__func__, kQuery);
  return give_stated(call, node, hipGraphNodeTypeWaitEvent, out);
}

FENCELINE_EXPORT hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t handle, void* out) {
  Call call(__func__, kQuery);
  const Node* node = node_of(call, handle, hipGraphNodeTypeMemFree);
  if (!node) return call.error;
  return call.give(static_cast<void**>(out),
                   to_pointer(std::get<Lifetime>(node->does.work).allocation->base));
}

FENCELINE_EXPORT hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t handle,
                                                           hipGraph_t* graph) {
  Call call(__func__, kQuery);
  const Node* node = node_of(call, handle, hipGraphNodeTypeGraph);
  return node ? call.give(graph, hip::handle_of(call, node->does.child)) : call.error;
}

// As in AMD's runtime, they are kept and change nothing.
FENCELINE_EXPORT hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t handle,
                                                           hipKernelNodeAttrID attribute,
                                                           const hipKernelNodeAttrValue* value) {
  Call call(__func__, kQuery);
  Node* node = node_with_attribute(call, handle, attribute, value);
  if (node && attribute == hipKernelNodeAttributeAccessPolicyWindow) {
    const hipAccessPolicyWindow& window = value->accessPolicyWindow;
    call.require(window.num_bytes == 0 && window.hitRatio >= 0 && window.hitRatio <= 1 &&
                     window.missProp != hipAccessPropertyPersisting,
                 "the window is not empty, or its ratio or its policy is out of range");
  }
  if (!call.failed()) node->attributes[attribute] = *value;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t handle,
                                                           hipKernelNodeAttrID attribute,
                                                           hipKernelNodeAttrValue* value) {
  Call call(__func__, kQuery);
  Node* node = node_with_attribute(call, handle, attribute, value);
  return node ? call.give(value, node->attributes[attribute]) : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from,
                                                             hipGraphNode_t to) {
  Call call(__func__, kQuery);
  const Node* source = node_of(call, from, hipGraphNodeTypeKernel);
  if (Node* target = node_of(call, to, hipGraphNodeTypeKernel))
    target->attributes = source->attributes;
  return call.error;
}
