#include "sim/compiler/real_code/waits.h"

#include <algorithm>

namespace fenceline::compiler {
namespace {

constexpr uint32_t kNever = UINT32_MAX;

// vmcnt or lgkmcnt.
struct Counter {
  bool Node::* counts;
  std::optional<uint32_t> Node::* left;
};

bool signals(const Node& node) {
  return node.kind == Node::Kind::kBarrier || node.kind == Node::Kind::kWriteBack ||
         (node.is_access() && node.kind != Node::Kind::kLoad && node.is_coherent);
}

bool may_signal(const Node& node) { return signals(node) || node.kind == Node::Kind::kStore; }

bool may_depend(const Node& node) {
  return signals(node) || (node.is_access() && !node.is_coherent);
}

bool belongs_to_acquire(const Graph& graph, const Node& wait) {
  return wait.next.size() == 1 && graph[wait.next.front()].kind == Node::Kind::kInvalidate;
}

// For each node: how many instructions must have been counted after an access, for a wait to cover
// it on every path from that node before one for which `too_late` holds.
std::vector<uint32_t> needed_after(const Graph& graph, Counter counter,
                                   bool (*too_late)(const Node&)) {
  std::vector<uint32_t> needed(graph.size());
  const auto at = [&](const Node& node) -> uint32_t {
    if (too_late(node)) return kNever;
    // A function waits for everything as it begins.
    if (node.kind == Node::Kind::kCall) return 0;
    uint32_t most = 0;
    for (const uint32_t next : node.next) most = std::max(most, needed[next]);
    if (node.*counter.left && (too_late == may_depend || !belongs_to_acquire(graph, node)))
      return std::min(most, *(node.*counter.left));
    return node.*counter.counts && most != 0 && most != kNever ? most - 1 : most;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t i = graph.size(); i-- > 0;) {
      const uint32_t now = at(graph[i]);
      changed |= std::exchange(needed[i], now) != now;
    }
  }
  return needed;
}

std::vector<bool> awaited_before(const Graph& graph, bool (*too_late)(const Node&)) {
  std::vector<bool> awaited(graph.size(), true);
  for (const Counter counter :
       {Counter{&Node::in_global, &Node::vmcnt}, Counter{&Node::in_lds, &Node::lgkmcnt}}) {
    const std::vector<uint32_t> needed = needed_after(graph, counter, too_late);
    for (size_t i = 0; i < graph.size(); ++i) {
      if (graph[i].*counter.counts &&
          std::ranges::any_of(graph[i].next, [&](uint32_t next) { return needed[next] != 0; }))
        awaited[i] = false;
    }
  }
  return awaited;
}

}  // namespace

Awaited find_awaited(const Graph& gpu) {
  return {awaited_before(gpu, signals), awaited_before(gpu, may_signal),
          awaited_before(gpu, may_depend)};
}

}  // namespace fenceline::compiler
