// A function's accesses and synchronisation with the paths between them, in its source or in the
// GPU's code.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace fenceline::compiler {

// Lines and columns, the innermost first. Empty if the optimiser has lost them.
using Place = std::vector<std::pair<uint32_t, uint32_t>>;

struct Node {
  enum class Kind : uint8_t {
    kNothing,  // The start of a block.
    kExit,
    kLoad,
    kStore,
    kUpdate,
    kScalarLoad,
    kBarrier,
    kWait,
    kFence,  // In the source: nothing is moved past it.
    kWriteBack,
    kInvalidate,
    kCall,
  };

  bool is_access() const { return kind >= Kind::kLoad && kind <= Kind::kUpdate; }

  Kind kind = Kind::kNothing;
  Place place;
  bool is_coherent = false;  // It is atomic or volatile, or has cache bits.
  bool nontemporal = false;
  uint32_t bytes = 0;
  std::vector<uint32_t> next;

  // In the source.
  bool acquires = false;
  bool releases = false;
  const void* exclusive = nullptr;  // The restrict argument or constant that it reads or writes.
  bool is_dead = false;             // Such a load, whose value nothing uses.
  bool repeats = false;             // One that each iteration of its loop makes at one address.

  // In the GPU's code. A flat access has both.
  bool in_global = false;
  bool in_lds = false;
  std::optional<uint32_t> vmcnt;
  std::optional<uint32_t> lgkmcnt;
};

// The first node is the entry.
using Graph = std::vector<Node>;
using Nodes = std::vector<uint32_t>;

// The nodes that come first after those of `from`, among the ones for which `stops` holds.
template <class Stops>
Nodes first_after(const Graph& graph, const Nodes& from, const Stops& stops) {
  std::vector<bool> seen(graph.size());
  Nodes found;
  for (Nodes open = from; !open.empty();) {
    const uint32_t own = open.back();
    open.pop_back();
    for (const uint32_t next : graph[own].next) {
      if (seen[next]) continue;
      seen[next] = true;
      (stops(next) ? found : open).push_back(next);
    }
  }
  return found;
}

}  // namespace fenceline::compiler
