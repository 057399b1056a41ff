// Deals a graph's nodes out to streams.
#include "sim/runtime/hip/call.h"

namespace fenceline::hip {
namespace {

// AMD's runtime has this many for a graph, the one that it is launched in included.
constexpr size_t kStreamsOfAGraph = 4;

class Replay {
 public:
  Replay(Call& call, Executable& executable, const Stream& launched_in)
      : call_(call), launched_in_(launched_in), all_(executable.branches), idle_(all_) {}

  // A stream carries one path through the graph.
  void run(const Graph& graph, Stream& trunk, std::vector<Dependency> after) {
    const Dependency begun{trunk.enqueue(Marker{}, call_.site, std::move(after))};
    std::map<NodeId, Dependency> done;
    std::map<NodeId, Stream*> path_ends;
    bool trunk_is_free = true;
    for (const NodeId id : graph.order().value_or(std::vector<NodeId>{})) {
      const Node& node = graph.nodes.at(id);
      std::vector<Dependency> needs{begun};
      Stream* stream = nullptr;
      for (const NodeId earlier : node.after) {
        needs.push_back(done.at(earlier));
        if (!stream && path_ends.contains(earlier) &&
            device_of(graph.nodes.at(earlier)) == device_of(node))
          stream = path_ends.extract(earlier).mapped();
      }
      if (!stream && device_of(node) == trunk.device && std::exchange(trunk_is_free, false))
        stream = &trunk;
      if (!stream) stream = &branch_on(device_of(node));
      enqueue(node, *stream, std::move(needs));
      done[id] = {stream->last()};
      path_ends[id] = stream;
    }
    std::vector<Dependency> ends;
    ends.reserve(path_ends.size());
    for (const auto& [id, stream] : path_ends) ends.push_back(done.at(id));
    trunk.enqueue(Marker{}, call_.site, std::move(ends));
  }

 private:
  // ROCm 6.3 runs every node where the graph is launched.
  DeviceId device_of(const Node& node) const {
    return call_.is_before(6, 4) ? launched_in_.device : node.device;
  }

  void enqueue(const Node& node, Stream& stream, std::vector<Dependency> needs) {
    const NodeWork& does = node.does;
    if (does.child) return run(*does.child, stream, std::move(needs));
    if (does.type == hipGraphNodeTypeWaitEvent && does.event->recorded)
      needs.push_back(does.event->dependency());
    stream.enqueue(node.is_enabled ? does.work : Marker{}, node.site, std::move(needs),
                   {node.capture, false, call_.runtime.calls});
    if (does.type == hipGraphNodeTypeEventRecord) does.event->recorded = stream.last();
  }

  // Paths that AMD would put in one stream share a hardware queue, which orders no memory.
  Stream& new_branch(DeviceId device) {
    std::vector<const Stream*> peers;
    if (launched_in_.device == device) peers.push_back(&launched_in_);
    std::ranges::copy_if(all_, std::back_inserter(peers),
                         [&](const Stream* one) { return one->device == device; });
    Stream& branch = call_.process.context(device).add_stream(StreamKind::kBranch, 0);
    branch.use_queue_of(peers.size() < kStreamsOfAGraph ? nullptr
                                                        : peers[peers.size() % kStreamsOfAGraph]);
    return *all_.emplace_back(&branch);
  }

  Stream& branch_on(DeviceId device) {
    const auto idle = std::ranges::find(idle_, device, &Stream::device);
    if (idle == idle_.end()) return new_branch(device);
    Stream& stream = **idle;
    idle_.erase(idle);
    return stream;
  }

  Call& call_;
  const Stream& launched_in_;
  std::vector<Stream*>& all_;
  std::vector<Stream*> idle_;
};

}  // namespace

void Executable::launch(Call& call, Stream& stream) {
  Replay(call, *this, stream).run(graph, stream, {});
  last_launches[&stream] = stream.last();
}

}  // namespace fenceline::hip
