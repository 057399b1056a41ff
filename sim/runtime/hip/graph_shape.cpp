// Graphs as a whole, and their edges.
#include <fmt/core.h>

#include <cstdio>

#include "sim/runtime/hip/user_objects.h"

using namespace fenceline;
using hip::Call;
using hip::Graph;
using hip::graph_of;
using hip::kQuery;
using hip::NodeId;

namespace {

hipError_t change_edges(Call& call, hipGraph_t handle, const hipGraphNode_t* from,
                        const hipGraphNode_t* to, size_t count, bool adds) {
  const auto graph = graph_of(call, handle);
  if (!graph || count == 0 || !call.require_given({from, to})) return call.error;
  for (size_t i = 0; i < count; ++i) {
    const std::array pair{from[i], to[i]};
    const std::vector<NodeId> ids = hip::nodes_in(call, *graph, pair.data(), pair.size());
    if (call.failed()) break;
    std::vector<NodeId>& after = graph->nodes.at(ids[1]).after;
    if (!call.require((std::ranges::count(after, ids[0]) == 0) == adds,
                      adds ? "the edge is there already" : "there is no such edge"))
      break;
    if (adds) {
      after.push_back(ids[0]);
    } else {
      std::erase(after, ids[0]);
    }
  }
  return call.error;
}

// The handles and references of its children end with it.
void end_graph(const Call& call, Graph& graph) {
  for (auto& [id, node] : graph.nodes) {
    call.runtime.graph_of_node.erase(id);
    if (node.does.child) end_graph(call, *node.does.child);
  }
  hip::release_user_objects(call.process, std::exchange(graph.objects, {}));
  call.runtime.graphs.remove(graph.handle);
}

}  // namespace

FENCELINE_EXPORT hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  Call call(__func__, kQuery);
  call.require(flags == 0, "the flags must be 0");
  return call.give(graph, hip::handle_of(call, std::make_shared<Graph>()));
}

FENCELINE_EXPORT hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t handle) {
  Call call(__func__, kQuery);
  call.require_given({clone});
  const auto graph = graph_of(call, handle);
  if (!graph || !call.require(!graph->has_memory_nodes(), "the graph allocates or frees memory",
                              hipErrorNotSupported))
    return call.error;
  return call.give(clone, hip::handle_of(call, hip::clone(call, *graph)));
}

FENCELINE_EXPORT hipError_t hipGraphDestroy(hipGraph_t handle) {
  Call call(__func__, kQuery);
  if (const auto graph = graph_of(call, handle)) end_graph(call, *graph);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGraphDestroyNode(hipGraphNode_t handle) {
  Call call(__func__, kQuery);
  const auto graph = hip::owner_of(call, handle);
  const auto id = std::bit_cast<NodeId>(handle);
  if (!graph || !call.require(!std::holds_alternative<Lifetime>(graph->nodes.at(id).does.work),
                              "the node allocates or frees memory", hipErrorNotSupported))
    return call.error;
  if (const auto child = graph->nodes.at(id).does.child) end_graph(call, *child);
  graph->nodes.erase(id);
  for (auto& [other, node] : graph->nodes) std::erase(node.after, id);
  for (const auto& capture : call.runtime.captures) {
    for (auto& [stream, frontier] : capture->frontiers) std::erase(frontier, id);
  }
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                                    const hipGraphNode_t* to, size_t count) {
  Call call(__func__, kQuery);
  return change_edges(call, graph, from, to, count, true);
}

FENCELINE_EXPORT hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                                       const hipGraphNode_t* to, size_t count) {
  Call call(__func__, kQuery);
  return change_edges(call, graph, from, to, count, false);
}

FENCELINE_EXPORT hipError_t hipGraphGetNodes(hipGraph_t handle, hipGraphNode_t* nodes,
                                             size_t* count) {
  Call call(__func__, kQuery);
  const auto graph = graph_of(call, handle);
  const auto order = graph ? graph->order() : std::nullopt;
  return call.require(order.has_value(), "the graph has a cycle")
             ? call.give_list(nodes, count, *order)
             : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphGetRootNodes(hipGraph_t handle, hipGraphNode_t* nodes,
                                                 size_t* count) {
  Call call(__func__, kQuery);
  const auto graph = graph_of(call, handle);
  if (!graph) return call.error;
  std::vector<NodeId> roots;
  for (const auto& [id, node] : graph->nodes) {
    if (node.after.empty()) roots.push_back(id);
  }
  return call.give_list(nodes, count, roots);
}

FENCELINE_EXPORT hipError_t hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t* from,
                                             hipGraphNode_t* to, size_t* count) {
  Call call(__func__, kQuery);
  call.require(count && !from == !to, "the count, or only one of the lists, is null");
  const auto graph = graph_of(call, handle);
  if (!graph) return call.error;
  std::vector<NodeId> tails;
  std::vector<NodeId> heads;
  for (const auto& [id, later] : graph->followers()) {
    tails.insert(tails.end(), later.size(), id);
    heads.insert(heads.end(), later.begin(), later.end());
  }
  size_t room = *count;
  call.give_list(from, &room, tails);
  return call.give_list(to, count, heads);
}

FENCELINE_EXPORT hipError_t hipGraphNodeGetDependencies(hipGraphNode_t handle,
                                                        hipGraphNode_t* nodes, size_t* count) {
  Call call(__func__, kQuery);
  const hip::Node* node = hip::node_of(call, handle);
  return node ? call.give_list(nodes, count, node->after) : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t handle,
                                                          hipGraphNode_t* nodes, size_t* count) {
  Call call(__func__, kQuery);
  const auto graph = hip::owner_of(call, handle);
  return graph ? call.give_list(nodes, count, graph->followers()[std::bit_cast<NodeId>(handle)])
               : call.error;
}

FENCELINE_EXPORT hipError_t hipGraphNodeFindInClone(hipGraphNode_t* found, hipGraphNode_t original,
                                                    hipGraph_t handle) {
  Call call(__func__, kQuery);
  hip::node_of(call, original);
  const auto graph = graph_of(call, handle);
  if (!graph) return call.error;
  for (const auto& [id, node] : graph->nodes) {
    if (node.original == std::bit_cast<NodeId>(original))
      return call.give(found, std::bit_cast<hipGraphNode_t>(id));
  }
  return call.fail(hipErrorInvalidValue, "the graph has no clone of the node");
}

// It shows the nodes and the edges, whatever the flags ask for.
FENCELINE_EXPORT hipError_t hipGraphDebugDotPrint(hipGraph_t handle, const char* path,
                                                  unsigned /*flags*/) {
  Call call(__func__, kQuery);
  call.require_given({path});
  const auto graph = graph_of(call, handle);
  std::FILE* file = graph ? std::fopen(path, "w") : nullptr;
  if (!call.require(file != nullptr, "the file cannot be written", hipErrorOperatingSystem))
    return call.error;
  std::string text = "digraph dot {\n";
  for (const auto& [id, node] : graph->nodes) {
    const auto* launch = std::get_if<KernelCall>(&node.does.work);
    text +=
        fmt::format("n{} [label=\"{}\"];\n", raw(id), launch ? launch->kernel.info->symbol : "");
    for (const NodeId earlier : node.after)
      text += fmt::format("n{} -> n{};\n", raw(earlier), raw(id));
  }
  std::fputs((text + "}\n").c_str(), file);
  call.require(std::fclose(file) == 0, "the file cannot be written", hipErrorOperatingSystem);
  return call.error;
}
