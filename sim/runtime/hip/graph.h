// Graphs of work, and the captures that record them.
#pragma once

#include <hip/hip_runtime_api.h>

#include <optional>

#include "sim/engine/machine.h"

namespace fenceline::hip {

class Call;
struct Event;
struct Graph;

// It is the node's handle too, and later nodes have higher ones.
enum class NodeId : uintptr_t {};

// What a node does. One that has an event or a child has only a marker as its work.
struct NodeWork {
  Work work;
  hipGraphNodeType type = hipGraphNodeTypeEmpty;
  // As the program has stated it, and may read it back.
  std::variant<std::monostate, hipKernelNodeParams, hipMemcpy3DParms, hipMemsetParams,
               hipHostNodeParams, hipMemAllocNodeParams, hipEvent_t>
      given;
  std::shared_ptr<Event> event;
  std::shared_ptr<Graph> child;
};

struct Node {
  NodeWork does;
  DeviceId device{};
  SiteId site = kNoSite;
  std::vector<NodeId> after;
  CaptureId capture = kNoCapture;  // That recorded it.
  NodeId original{};               // Of which it is a clone.
  bool is_enabled = true;
  std::map<int, hipKernelNodeAttrValue> attributes;
  std::vector<void*> argument_list;  // For the program to read.
};

struct Graph {
  // Each node comes after those that it depends on. Empty if there is a cycle.
  std::optional<std::vector<NodeId>> order() const;
  std::map<NodeId, std::vector<NodeId>> followers() const;
  // These nodes and all that they depend on.
  std::set<NodeId> leading_to(const std::vector<NodeId>& ends) const;
  // It looks in child graphs too.
  Node* find(NodeId id);
  bool has_memory_nodes() const;
  // A copy, children included, whose nodes keep their ids.
  Graph snapshot() const;

  std::map<NodeId, Node> nodes;
  hipGraph_t handle = nullptr;                  // Null until the program needs one.
  std::map<hipUserObject_t, uint64_t> objects;  // The references that it holds.
  bool is_instantiated = false;
};

struct Executable {
  // Nodes that no path connects go to different streams, so that nothing orders them.
  void launch(Call& call, Stream& stream);

  Graph graph;
  unsigned long long flags = 0;
  std::vector<Stream*> branches;
  std::map<const Stream*, std::shared_ptr<Completion>> last_launches;
};

struct Capture {
  std::shared_ptr<Graph> graph;
  CaptureId id = kNoCapture;
  const Stream* origin = nullptr;
  hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
  TaskId thread{};
  bool invalidated = false;
  // For each stream in the capture, the nodes that its next one will depend on.
  std::map<const Stream*, std::vector<NodeId>> frontiers;
  // Nodes that the program has taken out of a frontier, and so has no need to join.
  std::vector<NodeId> dropped;
};

// Those that look something up return null after a failure, as they do if the call has failed
// before.
std::shared_ptr<Graph> graph_of(Call& call, hipGraph_t handle);
std::shared_ptr<Graph> owner_of(Call& call, hipGraphNode_t handle);
Node* node_of(Call& call, hipGraphNode_t handle);
Node* node_of(Call& call, hipGraphNode_t handle, hipGraphNodeType type);
Executable* executable_of(Call& call, hipGraphExec_t handle);
Node* node_of(Call& call, hipGraphExec_t executable, hipGraphNode_t handle);
// They have to be distinct nodes of the graph.
std::vector<NodeId> nodes_in(Call& call, const Graph& graph, const hipGraphNode_t* handles,
                             size_t count);

bool captures_blocking_stream(const Call& call);
void extend_frontier(std::vector<NodeId>& frontier, const std::vector<NodeId>& more);

hipGraph_t handle_of(const Call& call, const std::shared_ptr<Graph>& graph);
NodeId add_node(const Call& call, const std::shared_ptr<Graph>& graph, Node node);
std::shared_ptr<Graph> clone(const Call& call, const Graph& graph);

}  // namespace fenceline::hip
