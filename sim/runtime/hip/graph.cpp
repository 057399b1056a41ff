#include "sim/runtime/hip/graph.h"

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

namespace {

class Replay {
 public:
  Replay(Call& call, Executable& executable)
      : call_(call), all_(executable.branches), idle_(all_) {}

  // A stream carries one path through the graph.
  void run(const Graph& graph, Stream& trunk, std::vector<Dependency> after) {
    const Dependency begun{trunk.enqueue(Marker{}, call_.site, std::move(after))};
    std::vector<Dependency> done(graph.nodes.size());
    std::map<NodeIndex, Stream*> path_ends;
    bool trunk_is_free = true;
    for (const NodeIndex index : graph.order().value_or(std::vector<NodeIndex>{})) {
      const Node& node = graph[index];
      std::vector<Dependency> needs{begun};
      Stream* stream = nullptr;
      for (const NodeIndex earlier : node.after) {
        needs.push_back(done[raw(earlier)]);
        if (!stream && path_ends.contains(earlier) && graph[earlier].device == node.device)
          stream = path_ends.extract(earlier).mapped();
      }
      if (!stream && node.device == trunk.device && std::exchange(trunk_is_free, false))
        stream = &trunk;
      if (!stream) stream = &branch_on(node.device);
      enqueue(node, *stream, std::move(needs));
      done[raw(index)] = {stream->last()};
      path_ends[index] = stream;
    }
    std::vector<Dependency> ends;
    ends.reserve(path_ends.size());
    for (const auto& [index, stream] : path_ends) ends.push_back(done[raw(index)]);
    trunk.enqueue(Marker{}, call_.site, std::move(ends));
  }

 private:
  void enqueue(const Node& node, Stream& stream, std::vector<Dependency> needs) {
    if (node.child) return run(*node.child, stream, std::move(needs));
    if (node.waits_for && node.waits_for->recorded) needs.push_back(node.waits_for->dependency());
    stream.enqueue(node.work, node.site, std::move(needs), {node.capture});
    if (node.records) node.records->recorded = stream.last();
  }

  Stream& branch_on(DeviceId device) {
    const auto idle = std::ranges::find(idle_, device, &Stream::device);
    if (idle == idle_.end())
      return *all_.emplace_back(&call_.process.context(device).add_stream(StreamKind::kBranch, 0));
    Stream& stream = **idle;
    idle_.erase(idle);
    return stream;
  }

  Call& call_;
  std::vector<Stream*>& all_;
  std::vector<Stream*> idle_;
};

}  // namespace

std::optional<std::vector<NodeIndex>> Graph::order() const {
  std::vector<std::vector<NodeIndex>> followers(nodes.size());
  std::vector<size_t> unmet(nodes.size());
  std::vector<NodeIndex> order;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const NodeIndex earlier : nodes[i].after) followers[raw(earlier)].push_back(NodeIndex{i});
    unmet[i] = nodes[i].after.size();
    if (unmet[i] == 0) order.push_back(NodeIndex{i});
  }
  for (size_t next = 0; next < order.size(); ++next) {
    for (const NodeIndex follower : followers[raw(order[next])]) {
      if (--unmet[raw(follower)] == 0) order.push_back(follower);
    }
  }
  return order.size() == nodes.size() ? std::optional(order) : std::nullopt;
}

std::set<NodeIndex> Graph::leading_to(const std::set<NodeIndex>& ends) const {
  std::set<NodeIndex> found;
  std::vector<NodeIndex> next(ends.begin(), ends.end());
  while (!next.empty()) {
    const NodeIndex index = next.back();
    next.pop_back();
    const std::set<NodeIndex>& after = (*this)[index].after;
    if (found.insert(index).second) next.insert(next.end(), after.begin(), after.end());
  }
  return found;
}

void Executable::launch(Call& call, Stream& stream) {
  std::vector<Dependency> after;
  if (last_launch) after.push_back({last_launch});
  Replay(call, *this).run(graph, stream, std::move(after));
  last_launch = stream.last();
}

}  // namespace fenceline::hip
