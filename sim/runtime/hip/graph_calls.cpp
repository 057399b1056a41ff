// Building, instantiating, updating and launching graphs.
#include "sim/runtime/hip/copies.h"
#include "sim/runtime/hip/launch.h"

using namespace fenceline;
using hip::Call;
using hip::Executable;
using hip::Graph;
using hip::Node;
using hip::NodeIndex;

namespace {

using NodePlace = std::pair<std::shared_ptr<Graph>, NodeIndex>;

struct GraphHandles {
  hipGraphNode_t handle_of(const NodePlace& place) {
    hipGraphNode_t& handle = by_place[{place.first.get(), place.second}];
    if (!handle) handle = nodes.add(place);
    return handle;
  }

  hip::Handles<hipGraphExec_t, std::shared_ptr<Executable>> executables;
  hip::Handles<hipGraphNode_t, NodePlace> nodes;
  std::map<std::pair<const Graph*, NodeIndex>, hipGraphNode_t> by_place;
};

GraphHandles& handles(const Call& call) { return call.process.state<GraphHandles>(); }

std::shared_ptr<Graph> graph_of(Call& call, hipGraph_t handle) {
  const auto* found = call.find(call.runtime.graphs, handle, "the graph");
  return found ? *found : nullptr;
}

std::shared_ptr<Executable> executable_of(Call& call, hipGraphExec_t handle) {
  const auto* found = call.find(handles(call).executables, handle, "the executable graph");
  return found ? *found : nullptr;
}

std::optional<NodeIndex> index_in(Call& call, const Graph& graph, hipGraphNode_t handle) {
  const NodePlace* place = handles(call).nodes.find(handle);
  if (place && place->first.get() == &graph) return place->second;
  call.fail(hipErrorInvalidValue, "a node is not in this graph");
  return std::nullopt;
}

// Does nothing if the call has failed already, in making the node.
hipError_t add_node(Call& call, hipGraphNode_t* added, hipGraph_t handle,
                    const hipGraphNode_t* after, size_t count, Node node) {
  const auto graph = call.error == hipSuccess ? graph_of(call, handle) : nullptr;
  if (!graph) return call.error;
  for (hipGraphNode_t earlier : std::span(after, count)) {
    const auto index = index_in(call, *graph, earlier);
    if (!index) return call.error;
    node.after.insert(*index);
  }
  node.device = call.host.device;
  node.site = call.site;
  const NodeIndex index = graph->next_index();
  graph->nodes.push_back(std::move(node));
  return call.give(added, handles(call).handle_of({graph, index}));
}

Work kernel_work(Call& call, const hipKernelNodeParams& p) {
  const LoadedKernel* kernel = hip::kernel_of(call, p.func);
  return hip::prepare_launch(call, kernel, {p.gridDim, p.blockDim, p.sharedMemBytes},
                             p.kernelParams, p.extra)
      .value_or(KernelCall{});
}

hipError_t change_kernel(Call& call, Node& node, const hipKernelNodeParams& parameters) {
  if (!std::holds_alternative<KernelCall>(node.work))
    return call.fail(hipErrorInvalidValue, "the node is not a kernel");
  Work work = kernel_work(call, parameters);
  if (call.error == hipSuccess) node.work = std::move(work);
  return call.error;
}

std::shared_ptr<hip::Event> shared_event(Call& call, hipEvent_t handle) {
  return call.event(handle) ? *call.runtime.events.find(handle) : nullptr;
}

bool is_acyclic(Call& call, const Graph& graph) {
  if (!graph.order()) call.fail(hipErrorInvalidValue, "the graph has a cycle");
  return call.error == hipSuccess;
}

hipError_t instantiate(std::string_view name, hipGraphExec_t* made, hipGraph_t handle) {
  Call call(name);
  const auto graph = graph_of(call, handle);
  if (!graph || !is_acyclic(call, *graph)) return call.error;
  return call.give(
      made, handles(call).executables.add(std::make_shared<Executable>(Executable{*graph, graph})));
}

hipGraphNodeType type_of(const Call& call, const Node& node) {
  if (node.child) return hipGraphNodeTypeGraph;
  if (node.records) return hipGraphNodeTypeEventRecord;
  if (node.waits_for) return hipGraphNodeTypeWaitEvent;
  // In the order of Work.
  constexpr std::array kTypes{hipGraphNodeTypeEmpty, hipGraphNodeTypeKernel, hipGraphNodeTypeMemcpy,
                              hipGraphNodeTypeMemset, hipGraphNodeTypeHost};
  if (node.work.index() >= kTypes.size()) call.refuse("for a stream's value or allocation");
  return kTypes[node.work.index()];
}

hipGraphExecUpdateResult compare_shapes(const Graph& a, const Graph& b) {
  if (!std::ranges::equal(a.nodes, b.nodes, {}, &Node::after, &Node::after))
    return hipGraphExecUpdateErrorTopologyChanged;
  const auto kind = [](const Node& node) { return node.work.index(); };
  return std::ranges::equal(a.nodes, b.nodes, {}, kind, kind)
             ? hipGraphExecUpdateSuccess
             : hipGraphExecUpdateErrorNodeTypeChanged;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  Call call(__func__, hip::kQuery);
  if (flags != 0) return call.fail(hipErrorInvalidValue, "the flags must be 0");
  return call.give(graph, call.runtime.graphs.add(std::make_shared<Graph>()));
}

FENCELINE_EXPORT hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t handle) {
  Call call(__func__, hip::kQuery);
  const auto graph = graph_of(call, handle);
  return graph ? call.give(clone, call.runtime.graphs.add(std::make_shared<Graph>(*graph)))
               : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphDestroy(hipGraph_t handle) {
  Call call(__func__, hip::kQuery);
  if (graph_of(call, handle)) call.runtime.graphs.remove(handle);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                                  const hipGraphNode_t* after, size_t count,
                                                  const hipKernelNodeParams* parameters) {
  Call call(__func__, hip::kQuery);
  return add_node(call, node, graph, after, count, {kernel_work(call, *parameters)});
}

FENCELINE_EXPORT hipError_t hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                                  const hipGraphNode_t* after, size_t count,
                                                  const hipMemcpy3DParms* parameters) {
  Call call(__func__, hip::kQuery);
  std::vector<Copy> slices = hip::slices_of(call, *parameters);
  if (slices.size() != 1) call.refuse("for other than one slice");
  return hip::admit(call, slices[0], hip::Target::kGraph)
             ? add_node(call, node, graph, after, count, {slices[0]})
             : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph,
                                                    const hipGraphNode_t* after, size_t count,
                                                    void* to, const void* from, size_t size,
                                                    hipMemcpyKind /*kind*/) {
  Call call(__func__, hip::kQuery);
  Copy copy{hip::rows(to), hip::rows(from), size};
  return hip::admit(call, copy, hip::Target::kGraph)
             ? add_node(call, node, graph, after, count, {copy})
             : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                                  const hipGraphNode_t* after, size_t count,
                                                  const hipMemsetParams* p) {
  Call call(__func__, hip::kQuery);
  if (p->elementSize > 4 || !std::has_single_bit(p->elementSize))
    return call.fail(hipErrorInvalidValue, "an element must have 1, 2 or 4 bytes");
  const Fill fill{hip::rows(p->dst, p->pitch), p->width * p->elementSize, p->height,
                  hip::repeated(p->value, p->elementSize)};
  return hip::is_valid(call, fill, hip::Target::kGraph)
             ? add_node(call, node, graph, after, count, {fill})
             : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph,
                                                const hipGraphNode_t* after, size_t count,
                                                const hipHostNodeParams* parameters) {
  Call call(__func__, hip::kQuery);
  return add_node(call, node, graph, after, count,
                  {HostCallback{[p = *parameters] { p.fn(p.userData); }}});
}

FENCELINE_EXPORT hipError_t hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph,
                                                 const hipGraphNode_t* after, size_t count) {
  Call call(__func__, hip::kQuery);
  return add_node(call, node, graph, after, count, {});
}

FENCELINE_EXPORT hipError_t hipGraphAddEventRecordNode(hipGraphNode_t* node, hipGraph_t graph,
                                                       const hipGraphNode_t* after, size_t count,
                                                       hipEvent_t event) {
  Call call(__func__, hip::kQuery);
  return add_node(call, node, graph, after, count, {.records = shared_event(call, event)});
}

FENCELINE_EXPORT hipError_t hipGraphAddEventWaitNode(hipGraphNode_t* node, hipGraph_t graph,
                                                     const hipGraphNode_t* after, size_t count,
                                                     hipEvent_t event) {
  Call call(__func__, hip::kQuery);
  return add_node(call, node, graph, after, count, {.waits_for = shared_event(call, event)});
}

FENCELINE_EXPORT hipError_t hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph,
                                                      const hipGraphNode_t* after, size_t count,
                                                      hipGraph_t handle) {
  Call call(__func__, hip::kQuery);
  const auto child = graph_of(call, handle);
  if (!child || !is_acyclic(call, *child)) return call.error;
  return add_node(call, node, graph, after, count, {.child = std::make_shared<Graph>(*child)});
}

FENCELINE_EXPORT hipError_t hipGraphAddDependencies(hipGraph_t handle, const hipGraphNode_t* from,
                                                    const hipGraphNode_t* to, size_t count) {
  Call call(__func__, hip::kQuery);
  const auto graph = graph_of(call, handle);
  for (size_t i = 0; graph && i < count; ++i) {
    const auto earlier = index_in(call, *graph, from[i]);
    const auto later = index_in(call, *graph, to[i]);
    if (!earlier || !later) break;
    (*graph)[*later].after.insert(*earlier);
  }
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphGetNodes(hipGraph_t handle, hipGraphNode_t* nodes,
                                             size_t* count) {
  Call call(__func__, hip::kQuery);
  const auto graph = graph_of(call, handle);
  if (!graph) return call.error;
  if (!nodes || !count) return call.give(count, graph->nodes.size());
  for (size_t i = 0; i < *count; ++i)
    call.give(&nodes[i],
              i < graph->nodes.size() ? handles(call).handle_of({graph, NodeIndex{i}}) : nullptr);
  return call.give(count, std::min(*count, graph->nodes.size()));
}

FENCELINE_EXPORT hipError_t hipGraphNodeGetType(hipGraphNode_t handle, hipGraphNodeType* type) {
  Call call(__func__, hip::kQuery);
  const NodePlace* place = call.find(handles(call).nodes, handle, "the node");
  if (!place) return call.error;
  // HIP 6 numbers them from 0.
  const int shift = call.is_hip_6_or_later() ? hipGraphNodeTypeKernel : 0;
  return call.give(type, type_of(call, (*place->first)[place->second]) - shift);
}

FENCELINE_EXPORT hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t handle,
                                                        const hipKernelNodeParams* parameters) {
  Call call(__func__, hip::kQuery);
  const NodePlace* place = call.find(handles(call).nodes, handle, "the node");
  return place ? change_kernel(call, (*place->first)[place->second], *parameters) : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                                                hipGraphNode_t* /*faulty*/, char* /*log*/,
                                                size_t /*log_size*/) {
  return instantiate(__func__, executable, graph);
}

// The flags concern memory nodes, priorities and uploads, none of which has an effect here.
FENCELINE_EXPORT hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable,
                                                         hipGraph_t graph,
                                                         unsigned long long /*flags*/) {
  return instantiate(__func__, executable, graph);
}

FENCELINE_EXPORT hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  Call call(__func__, hip::kQuery);
  return executable_of(call, executable) && call.stream(stream) ? hipSuccess : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t handle,
                                                            hipGraphNode_t node,
                                                            const hipKernelNodeParams* parameters) {
  Call call(__func__, hip::kQuery);
  const auto executable = executable_of(call, handle);
  const auto index = executable ? index_in(call, *executable->source, node) : std::nullopt;
  if (!index) return call.error;
  if (*index >= executable->graph.next_index())
    return call.fail(hipErrorInvalidValue, "the node was added after the graph was instantiated");
  return change_kernel(call, executable->graph[*index], *parameters);
}

FENCELINE_EXPORT hipError_t hipGraphExecUpdate(hipGraphExec_t handle, hipGraph_t graph_handle,
                                               hipGraphNode_t* faulty,
                                               hipGraphExecUpdateResult* result) {
  Call call(__func__, hip::kQuery);
  const auto executable = executable_of(call, handle);
  const auto graph = executable ? graph_of(call, graph_handle) : nullptr;
  call.give_if_wanted(faulty, nullptr);
  if (!graph || call.give(result, compare_shapes(executable->graph, *graph)) != hipSuccess)
    return call.error;
  if (*result != hipGraphExecUpdateSuccess)
    return call.fail(hipErrorGraphExecUpdateFailure, "the two graphs differ in shape");
  executable->graph = *graph;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t stream_handle) {
  Call call(__func__);
  const auto executable = executable_of(call, handle);
  Stream* stream = executable ? call.stream(stream_handle) : nullptr;
  if (!stream) return call.error;
  if (const auto capture = call.capture_of(*stream))
    return call.capture(*capture, *stream, {.child = std::make_shared<Graph>(executable->graph)});
  executable->launch(call, *stream);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGraphExecDestroy(hipGraphExec_t handle) {
  Call call(__func__, hip::kQuery);
  if (executable_of(call, handle)) handles(call).executables.remove(handle);
  return call.error;
}
