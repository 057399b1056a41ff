// Instantiating, updating and launching graphs.
#include <ranges>
#include "sim/runtime/hip/graph_memory.h"
#include "sim/runtime/hip/nodes.h"
#include "sim/runtime/hip/user_objects.h"

using namespace fenceline;
using hip::Call;
using hip::Executable;
using hip::executable_of;
using hip::Graph;
using hip::kQuery;
using hip::Node;
using hip::NodeId;

namespace {

hip::Recorded instantiate(Call& call, hipGraphExec_t* made, hipGraph_t handle,
                          unsigned long long flags) {
  call.require_given({made});
  const auto graph = hip::graph_of(call, handle);
  if (!graph) return {call.error};
  call.require(graph->order().has_value(), "the graph has a cycle");
  if (!call.require(!graph->is_instantiated || !graph->has_memory_nodes(),
                    "a graph that allocates or frees memory can be instantiated only once",
                    hipErrorNotSupported))
    return {call.error};
  graph->is_instantiated = true;
  Executable executable{graph->snapshot(), flags};
  hip::share_user_objects(call, *graph, executable.graph);
  return call.give(made, call.runtime.executables.add(std::move(executable)));
}

hipGraphExecUpdateResult compare_nodes(const Node& before, const Node& after,
                                       const std::map<NodeId, NodeId>& partners) {
  if (before.does.type != after.does.type) return hipGraphExecUpdateErrorNodeTypeChanged;
  if (before.device != after.device && after.does.type != hipGraphNodeTypeHost &&
      after.does.type != hipGraphNodeTypeEmpty)
    return hipGraphExecUpdateErrorUnsupportedFunctionChange;
  if (!hip::may_replace(before.does, after.does)) return hipGraphExecUpdateErrorParametersChanged;
  const auto partner = [&](NodeId id) { return partners.at(id); };
  return std::ranges::is_permutation(before.after, after.after | std::views::transform(partner))
             ? hipGraphExecUpdateSuccess
             : hipGraphExecUpdateErrorTopologyChanged;
}

// Nodes are paired in the order in which they could run.
std::pair<hipGraphExecUpdateResult, NodeId> update(Graph& own, Graph given) {
  const std::vector<NodeId> before = *own.order();
  const std::optional<std::vector<NodeId>> after = given.order();
  if (!after || after->size() != before.size()) return {hipGraphExecUpdateErrorTopologyChanged, {}};
  std::map<NodeId, NodeId> partners;
  for (size_t i = 0; i < before.size(); ++i) {
    Node& node = own.nodes.at(before[i]);
    Node& other = given.nodes.at((*after)[i]);
    partners[(*after)[i]] = before[i];
    if (const auto result = compare_nodes(node, other, partners);
        result != hipGraphExecUpdateSuccess)
      return {result, (*after)[i]};
    hip::replace_work(node, std::move(other.does), other.site);
    node.capture = other.capture;
  }
  return {hipGraphExecUpdateSuccess, {}};
}

Node* switchable_node(Call& call, hipGraphExec_t executable, hipGraphNode_t handle) {
  Node* node = hip::node_of(call, executable, handle);
  const bool fits = node && (node->does.type == hipGraphNodeTypeKernel ||
                             node->does.type == hipGraphNodeTypeMemcpy ||
                             node->does.type == hipGraphNodeTypeMemset);
  return call.require(fits, "the node is no kernel, copy or memset") ? node : nullptr;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                                                hipGraphNode_t* /*faulty*/, char* /*log*/,
                                                size_t /*log_size*/) {
  Call call(__func__);
  return instantiate(call, executable, graph, 0);
}

FENCELINE_EXPORT hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable,
                                                         hipGraph_t graph,
                                                         unsigned long long flags) {
  Call call(__func__);
  constexpr unsigned long long kKnown =
      hipGraphInstantiateFlagAutoFreeOnLaunch | hipGraphInstantiateFlagUseNodePriority;
  call.require((flags & ~kKnown) == 0 && (flags != kKnown || !call.is_before(7)),
               "the flags are unknown");
  return instantiate(call, executable, graph, flags);
}

FENCELINE_EXPORT hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* executable,
                                                          hipGraph_t graph,
                                                          hipGraphInstantiateParams* parameters) {
  Call call(__func__);
  if (!call.require_given({parameters})) return call.error;
  call.require(parameters->flags <= hipGraphInstantiateFlagUseNodePriority &&
                   std::popcount(parameters->flags) <= 1,
               "the flags are unknown, or more than one");
  instantiate(call, executable, graph, parameters->flags);
  call.give_if_wanted(&parameters->errNode_out, nullptr);
  call.give_if_wanted(&parameters->result_out,
                      call.failed() ? hipGraphInstantiateError : hipGraphInstantiateSuccess);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphExecGetFlags(hipGraphExec_t handle, unsigned long long* flags) {
  Call call(__func__, kQuery);
  const Executable* executable = executable_of(call, handle);
  return executable ? call.give(flags, executable->flags) : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  Call call(__func__, kQuery);
  if (executable_of(call, executable)) call.stream(stream);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphExecUpdate(hipGraphExec_t handle, hipGraph_t graph_handle,
                                               hipGraphNode_t* faulty,
                                               hipGraphExecUpdateResult* result) {
  Call call(__func__, kQuery);
  call.require_given({faulty, result});
  Executable* executable = executable_of(call, handle);
  const auto graph = hip::graph_of(call, graph_handle);
  if (!graph) return call.error;
  const auto [outcome, node] = update(executable->graph, graph->snapshot());
  call.give(faulty, std::bit_cast<hipGraphNode_t>(node));
  call.give(result, outcome);
  call.require(outcome == hipGraphExecUpdateSuccess,
               outcome == hipGraphExecUpdateErrorParametersChanged
                   ? "a copy goes in another direction, or a child graph has another shape"
                   : "the two graphs differ in shape or in their GPUs",
               hipErrorGraphExecUpdateFailure);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t handle,
                                                   unsigned enabled) {
  Call call(__func__, kQuery);
  if (Node* node = switchable_node(call, executable, handle)) node->is_enabled = enabled != 0;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t handle,
                                                   unsigned* enabled) {
  Call call(__func__, kQuery);
  const Node* node = switchable_node(call, executable, handle);
  return node ? call.give(enabled, node->is_enabled) : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t stream_handle) {
  Call call(__func__);
  Executable* executable = executable_of(call, handle);
  Stream* stream = executable ? call.stream(stream_handle) : nullptr;
  if (!stream || !hip::prepare_graph_memory(call, *executable, *stream)) return call.error;
  call.report_if_capturing(*stream);
  executable->launch(call, *stream);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGraphExecDestroy(hipGraphExec_t handle) {
  Call call(__func__);
  Executable* executable = executable_of(call, handle);
  if (!executable) return call.error;
  for (Stream* branch : executable->branches) branch->close();
  const auto objects = std::move(executable->graph.objects);
  std::vector<Dependency> launches;
  for (const auto& [stream, last] : executable->last_launches) launches.push_back({last});
  call.runtime.executables.remove(handle);
  if (objects.empty()) return hipSuccess;

  // Launches that are still running keep the objects alive.
  const auto release = [&process = call.process, objects] {
    hip::release_user_objects(process, objects);
  };
  for (const Dependency& launch : launches)
    call.machine.strategy().touch({Resource::Kind::kProgress, raw(launch.on->device)});
  if (std::ranges::all_of(launches, [](const Dependency& launch) { return launch.on->done; })) {
    release();
  } else {
    call.context()
        .add_stream(StreamKind::kBranch, 0)
        .enqueue(HostCallback{release}, call.site, launches);
  }
  return hipSuccess;
}
