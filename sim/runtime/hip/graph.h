// Graphs of work, and the captures that record them.
#pragma once

#include <hip/hip_runtime_api.h>

#include <optional>

#include "sim/engine/machine.h"

namespace fenceline::hip {

class Call;
struct Event;
struct Graph;

enum class NodeIndex : size_t {};  // Within one graph.

// One that has an event or a child has only a marker as its work.
struct Node {
  Work work;
  DeviceId device{};
  SiteId site = kNoSite;
  std::set<NodeIndex> after;
  std::shared_ptr<Event> records;
  std::shared_ptr<Event> waits_for;
  std::shared_ptr<const Graph> child;
  CaptureId capture = kNoCapture;  // That recorded it.
};

struct Graph {
  Node& operator[](NodeIndex index) { return nodes[raw(index)]; }
  const Node& operator[](NodeIndex index) const { return nodes[raw(index)]; }
  // That of the next node to be added.
  NodeIndex next_index() const { return NodeIndex{nodes.size()}; }

  // Each node comes after those that it depends on. Empty if there is a cycle.
  std::optional<std::vector<NodeIndex>> order() const;
  // These nodes and all that they depend on.
  std::set<NodeIndex> leading_to(const std::set<NodeIndex>& ends) const;

  std::vector<Node> nodes;
};

// An instantiated graph. Its launches run one after another.
struct Executable {
  // Nodes that no path connects go to different streams, so that nothing orders them.
  void launch(Call& call, Stream& stream);

  Graph graph;
  std::shared_ptr<const Graph> source;
  std::shared_ptr<Completion> last_launch;
  std::vector<Stream*> branches;
};

struct Capture {
  std::shared_ptr<Graph> graph = std::make_shared<Graph>();
  CaptureId id = kNoCapture;
  const Stream* origin = nullptr;
  hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
  TaskId thread{};
  bool invalidated = false;
  // For each stream in the capture, the nodes that its next one will depend on.
  std::map<const Stream*, std::set<NodeIndex>> frontiers;
};

}  // namespace fenceline::hip
