#include "sim/runtime/hip/graph.h"

#include "sim/runtime/hip/call.h"
#include "sim/runtime/hip/user_objects.h"

namespace fenceline::hip {

std::map<NodeId, std::vector<NodeId>> Graph::followers() const {
  std::map<NodeId, std::vector<NodeId>> all;
  for (const auto& [id, node] : nodes) {
    for (const NodeId earlier : node.after) all[earlier].push_back(id);
  }
  return all;
}

std::optional<std::vector<NodeId>> Graph::order() const {
  std::map<NodeId, std::vector<NodeId>> later = followers();
  std::map<NodeId, size_t> met;
  std::vector<NodeId> order;
  for (const auto& [id, node] : nodes) {
    if (node.after.empty()) order.push_back(id);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    for (const NodeId follower : later[order[next]]) {
      if (++met[follower] == nodes.at(follower).after.size()) order.push_back(follower);
    }
  }
  return order.size() == nodes.size() ? std::optional(order) : std::nullopt;
}

std::set<NodeId> Graph::leading_to(const std::vector<NodeId>& ends) const {
  std::set<NodeId> found;
  std::vector<NodeId> next = ends;
  while (!next.empty()) {
    const auto node = nodes.find(next.back());
    next.pop_back();
    if (node != nodes.end() && found.insert(node->first).second)
      next.insert(next.end(), node->second.after.begin(), node->second.after.end());
  }
  return found;
}

Node* Graph::find(NodeId id) {
  if (const auto own = nodes.find(id); own != nodes.end()) return &own->second;
  for (auto& [other, node] : nodes) {
    if (Node* found = node.does.child ? node.does.child->find(id) : nullptr) return found;
  }
  return nullptr;
}

bool Graph::has_memory_nodes() const {
  return std::ranges::any_of(nodes, [](const auto& entry) {
    return std::holds_alternative<Lifetime>(entry.second.does.work);
  });
}

Graph Graph::snapshot() const {
  Graph copy{nodes};
  for (auto& [id, node] : copy.nodes) {
    if (node.does.child) node.does.child = std::make_shared<Graph>(node.does.child->snapshot());
  }
  return copy;
}

std::shared_ptr<Graph> graph_of(Call& call, hipGraph_t handle) {
  const auto* found = call.find(call.runtime.graphs, handle, "the graph");
  return call.failed() ? nullptr : *found;
}

std::shared_ptr<Graph> owner_of(Call& call, hipGraphNode_t handle) {
  const auto id = std::bit_cast<NodeId>(handle);
  const auto found = call.runtime.graph_of_node.find(id);
  const std::shared_ptr<Graph> graph =
      found == call.runtime.graph_of_node.end() ? nullptr : found->second.lock();
  return call.require(graph && graph->nodes.contains(id), "the node was destroyed or never created")
             ? graph
             : nullptr;
}

Node* node_of(Call& call, hipGraphNode_t handle) {
  const std::shared_ptr<Graph> graph = owner_of(call, handle);
  return graph ? &graph->nodes.at(std::bit_cast<NodeId>(handle)) : nullptr;
}

Node* node_of(Call& call, hipGraphNode_t handle, hipGraphNodeType type) {
  Node* node = node_of(call, handle);
  return call.require(node && node->does.type == type, "the node is of another type") ? node
                                                                                      : nullptr;
}

Executable* executable_of(Call& call, hipGraphExec_t handle) {
  Executable* found = call.find(call.runtime.executables, handle, "the executable graph");
  return call.failed() ? nullptr : found;
}

Node* node_of(Call& call, hipGraphExec_t executable, hipGraphNode_t handle) {
  Executable* found = executable_of(call, executable);
  Node* node =
      found && node_of(call, handle) ? found->graph.find(std::bit_cast<NodeId>(handle)) : nullptr;
  return call.require(node != nullptr, "the node was not in the graph when that was instantiated")
             ? node
             : nullptr;
}

std::vector<NodeId> nodes_in(Call& call, const Graph& graph, const hipGraphNode_t* handles,
                             size_t count) {
  std::vector<NodeId> ids;
  std::set<NodeId> seen;
  call.require(handles || count == 0, "the list of nodes is null");
  call.require(count <= graph.nodes.size(), "the graph has fewer nodes than the list");
  for (size_t i = 0; i < count && !call.failed(); ++i) {
    const NodeId id = ids.emplace_back(std::bit_cast<NodeId>(handles[i]));
    call.require(graph.nodes.contains(id), "a node is not in this graph");
    call.require(seen.insert(id).second, "a node is listed twice");
  }
  return ids;
}

hipGraph_t handle_of(const Call& call, const std::shared_ptr<Graph>& graph) {
  if (!graph->handle) graph->handle = call.runtime.graphs.add(graph);
  return graph->handle;
}

NodeId add_node(const Call& call, const std::shared_ptr<Graph>& graph, Node node) {
  constexpr uintptr_t kFirstId = uintptr_t{1} << 32;
  const NodeId id{kFirstId + 16 * call.runtime.nodes_made++};
  call.runtime.graph_of_node[id] = graph;
  graph->nodes.emplace(id, std::move(node));
  return id;
}

std::shared_ptr<Graph> clone(const Call& call, const Graph& graph) {
  const auto copy = std::make_shared<Graph>();
  std::map<NodeId, NodeId> ids;
  for (auto [id, node] : graph.nodes) {
    node.original = id;
    if (node.does.child) node.does.child = clone(call, *node.does.child);
    ids.emplace(id, add_node(call, copy, std::move(node)));
  }
  for (auto& [id, node] : copy->nodes) {
    for (NodeId& earlier : node.after) earlier = ids.at(earlier);
  }
  share_user_objects(call, graph, *copy);
  return copy;
}

}  // namespace fenceline::hip
