#include "sim/compiler/real_code/comparison.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/compiler/real_code/gpu_graph.h"
#include "sim/compiler/real_code/waits.h"

namespace fenceline::compiler {
namespace {

// The copies of one instruction.
using Key = std::pair<Place, Node::Kind>;

// In nodes visited for one kernel. What is left after that is unsure.
constexpr uint64_t kMostEffort = 200'000'000;

Key key_of(const Node& node) { return {node.place, node.kind}; }

bool is_plain(const Node& node) { return node.is_access() && !node.is_coherent; }

bool synchronises(const Node& node) {
  return node.is_coherent || node.kind == Node::Kind::kBarrier || node.kind == Node::Kind::kWait;
}

struct Indexed {
  explicit Indexed(const Graph& graph) : graph(graph) {
    for (uint32_t i = 0; i < graph.size(); ++i) copies[key_of(graph[i])].push_back(i);
  }
  const Nodes& operator[](const Key& key) const {
    static const Nodes kNone;
    const auto found = copies.find(key);
    return found == copies.end() || key.first.empty() ? kNone : found->second;
  }

  // A bit for each of the entry, `a` and `b` with each of `a`, `b` and an exit that can come next.
  // The first of `a` may be followed by others, as an access is that has been split.
  unsigned successions(const Nodes& a, const Nodes& b) const {
    const auto role = [&](uint32_t node) {
      return std::ranges::binary_search(a, node)     ? 1U
             : std::ranges::binary_search(b, node)   ? 2U
             : graph[node].kind == Node::Kind::kExit ? 3U
                                                     : 0U;
    };
    unsigned bits = 0;
    for (const auto& [from, nodes] : {std::pair{0U, Nodes{0}}, {1U, a}, {2U, b}}) {
      for (const uint32_t next : first_after(graph, nodes, role)) {
        if (role(next) != from && (from != 0 || role(next) != 3))
          bits |= 1U << (4 * from + role(next));
      }
    }
    return bits;
  }

  bool reaches(uint32_t from, const Nodes& some) const {
    return !first_after(graph, {from}, [&](uint32_t node) {
              return std::ranges::binary_search(some, node);
            }).empty();
  }

  const Graph& graph;
  std::map<Key, Nodes> copies;
};

class Comparison {
 public:
  Comparison(const Graph& source, const Graph& gpu)
      : source_(source), gpu_(gpu), awaited_(find_awaited(with_atomics_marked())) {
    for (uint32_t i = 0; i < source.size(); ++i) {
      for (const uint32_t next : source[i].next) backwards_[next].next.push_back(i);
      if (is_plain(source[i]) && source[i].kind == Node::Kind::kLoad && source[i].exclusive)
        exclusive_loads_[source[i].exclusive].push_back(i);
    }
    for (uint32_t i = 0; i < source.size(); ++i) {
      if (!synchronises(source[i])) continue;
      note_neighbours(source, i, source[i].acquires, before_);
      note_neighbours(backwards_, i, source[i].releases, after_);
    }
  }

  RealCode of(const Key& key, bool polls) {
    const auto [known, is_new] = known_.try_emplace({key, polls});
    if (is_new) known->second = look_for(key, polls);
    return known->second;
  }

 private:
  using Neighbours = std::map<Key, std::set<Key>>;

  // Atomics on LDS and at wavefront scope have no cache bits. If one is not found, any store may be
  // it.
  Graph with_atomics_marked() const {
    const auto is_atomic = [&](const Key& key) {
      return !source_[key].empty() && source_.graph[source_[key].front()].is_coherent;
    };
    const bool is_any_lost = std::ranges::any_of(source_.copies, [&](const auto& one) {
      return one.first.second == Node::Kind::kStore && is_atomic(one.first) &&
             gpu_[one.first].empty();
    });
    Graph marked = gpu_.graph;
    for (Node& node : marked) {
      if (node.kind == Node::Kind::kStore)
        node.is_coherent |= source_[key_of(node)].empty() ? is_any_lost : is_atomic(key_of(node));
    }
    return marked;
  }

  bool can_afford(uint64_t searches) {
    return (effort_ += searches * (source_.graph.size() + gpu_.graph.size())) <= kMostEffort;
  }

  // The accesses on one side that could be moved past it. No fence holds an exclusive one.
  void note_neighbours(const Graph& direction, uint32_t index, bool pins, Neighbours& into) {
    const Graph& source = source_.graph;
    if (!can_afford(2)) return;
    // A store is not made ahead of the branch that leads to it.
    std::set<uint32_t> before_branch;
    for (uint32_t one = index; source[one].next.size() == 1 &&
                               (one == index || !synchronises(source[one])) &&
                               before_branch.insert(source[one].next.front()).second;)
      one = source[one].next.front();
    const auto may_move = [&](uint32_t one) {
      return &direction != &source || source[one].kind != Node::Kind::kStore ||
             before_branch.contains(one);
    };
    for (const bool exclusive : {false, true}) {
      if (pins && !exclusive) continue;
      first_after(direction, {index}, [&](uint32_t next) {
        const Node& node = source[next];
        if (is_plain(node) && (node.exclusive != nullptr) == exclusive && may_move(next))
          into[key_of(node)].insert(key_of(source[index]));
        return synchronises(node) || (node.kind == Node::Kind::kFence && !exclusive);
      });
    }
  }

  // One that has lost its place in an inlined function has that of the call.
  const Nodes& copies_at_call(const Key& key) {
    for (Key call = key; call.first.size() > 1;) {
      call.first.erase(call.first.begin());
      if (gpu_[call].empty() || !source_[call].empty() || !can_afford(1)) continue;
      const auto is_lost_there = [&](const auto& entry) {
        const auto& [place, kind] = entry.first;
        return kind == key.second && place.size() > call.first.size() &&
               std::equal(call.first.rbegin(), call.first.rend(), place.rbegin()) &&
               gpu_[entry.first].empty();
      };
      return std::ranges::count_if(source_.copies, is_lost_there) == 1 ? gpu_[call] : gpu_[key];
    }
    return gpu_[key];
  }

  // An access that has been merged with the one beside it has that one's place.
  const Nodes& copies_of(const Key& key) {
    if (!gpu_[key].empty() || source_[key].empty()) return gpu_[key];
    const Node& own = source_.graph[source_[key].front()];
    for (const Graph* direction : {&source_.graph, &std::as_const(backwards_)}) {
      for (Nodes next = (*direction)[source_[key].front()].next; next.size() == 1;
           next = (*direction)[next.front()].next) {
        const Node& other = source_.graph[next.front()];
        if (!is_plain(other)) break;
        const Nodes& copies = gpu_[key_of(other)];
        if (other.kind == own.kind && other.exclusive == own.exclusive && !copies.empty() &&
            gpu_.graph[copies.front()].bytes >= uint64_t{own.bytes} + other.bytes)
          return copies;
      }
    }
    return copies_at_call(key);
  }

  // Where an exclusive load may have gone, if not into a scalar load or above everything.
  Nodes stand_ins_for(const Node& load) const {
    Nodes all;
    if (const auto lost = gpu_.copies.find({{}, Node::Kind::kLoad}); lost != gpu_.copies.end())
      all = lost->second;
    for (const uint32_t other : exclusive_loads_.at(load.exclusive))
      std::ranges::copy(gpu_[key_of(source_.graph[other])], std::back_inserter(all));
    std::ranges::sort(all);
    return all;
  }

  // Whether any synchronisation in the GPU's code can come before one of these.
  bool follows_synchronisation(const Nodes& some) {
    if (!after_synchronisation_) {
      Nodes all;
      for (uint32_t i = 0; i < gpu_.graph.size(); ++i) {
        const Node& node = gpu_.graph[i];
        if (node.kind != Node::Kind::kWait &&
            (synchronises(node) || node.kind == Node::Kind::kCall))
          all.push_back(i);
      }
      after_synchronisation_.emplace();
      first_after(gpu_.graph, all, [&](uint32_t one) {
        after_synchronisation_->insert(one);
        return false;
      });
    }
    return std::ranges::any_of(some,
                               [&](uint32_t one) { return after_synchronisation_->contains(one); });
  }

  // What has become of a load that the compiler may take to be constant, if it has gone ahead.
  std::optional<RealCode::Place> place_if_moved(const Key& key, const Nodes& copies) {
    const Node& load = source_.graph[source_[key].front()];
    if (load.kind != Node::Kind::kLoad || !load.exclusive || load.is_dead || !before_.contains(key))
      return std::nullopt;
    if (copies.empty() && !gpu_[{key.first, Node::Kind::kScalarLoad}].empty())
      return RealCode::Place::kEarly;
    const auto is_found = [&](const Key& sync) { return !gpu_[sync].empty(); };
    if (!std::ranges::any_of(before_.at(key), is_found) || !can_afford(1 + before_.at(key).size()))
      return std::nullopt;
    const bool is_gone = copies.empty() || (copies.size() == 1 && !gpu_.reaches(copies[0], copies));
    const auto is_repeated_with_it = [&](const Key& sync) {
      return source_.reaches(source_[key].front(), source_[sync]) &&
             (gpu_[sync].size() > 1 || (is_found(sync) && gpu_.reaches(gpu_[sync][0], gpu_[sync])));
    };
    if (!follows_synchronisation(copies.empty() ? stand_ins_for(load) : copies))
      return RealCode::Place::kEarly;
    if (load.repeats && is_gone && std::ranges::any_of(before_.at(key), is_repeated_with_it))
      return RealCode::Place::kOnce;
    return std::nullopt;
  }

  RealCode::Place place_of(const Key& key, const Nodes& copies) {
    using enum RealCode::Place;
    if (source_[key].empty() || !can_afford(0)) return kUnsure;
    if (const auto moved = place_if_moved(key, copies)) return *moved;
    std::set<Key> neighbours;
    for (const Neighbours* side : {&before_, &after_}) {
      if (side->contains(key)) neighbours.insert(side->at(key).begin(), side->at(key).end());
    }
    if (neighbours.empty()) return kPinned;
    const bool is_kept = !copies.empty() && std::ranges::all_of(neighbours, [&](const Key& sync) {
      return !gpu_[sync].empty() && can_afford(6) &&
             (gpu_.successions(copies, gpu_[sync]) &
              ~source_.successions(source_[key], source_[sync])) == 0;
    });
    return is_kept ? kKept : kUnsure;
  }

  RealCode look_for(const Key& key, bool polls) {
    const Nodes& copies = copies_of(key);
    RealCode code{.place = place_of(key, copies)};
    if (copies.empty()) {
      if (key.second == Node::Kind::kLoad && !gpu_[{key.first, Node::Kind::kScalarLoad}].empty())
        code.form = RealCode::Form::kScalar;
      return code;
    }
    const auto all = [&](const auto& holds) { return std::ranges::all_of(copies, holds); };
    const uint32_t bytes = source_[key].empty() ? 0 : source_.graph[source_[key].front()].bytes;
    code.form = RealCode::Form::kVector;
    code.nontemporal = all([&](uint32_t one) { return gpu_.graph[one].nontemporal; });
    code.is_whole = all([&](uint32_t one) { return gpu_.graph[one].bytes >= bytes; });
    code.is_awaited = all([&](uint32_t one) { return awaited_.before_signals[one]; });
    code.is_awaited_before_stores = all([&](uint32_t one) { return awaited_.before_stores[one]; });
    code.is_awaited_at_once = all([&](uint32_t one) { return awaited_.at_once[one]; });
    code.is_repeated =
        polls && key.second == Node::Kind::kLoad && can_afford(copies.size()) &&
        std::ranges::any_of(copies, [&](uint32_t one) { return gpu_.reaches(one, {one}); });
    return code;
  }

  Indexed source_;
  Indexed gpu_;
  Awaited awaited_;
  Graph backwards_ = Graph(source_.graph.size());
  Neighbours before_;
  Neighbours after_;
  std::map<const void*, Nodes> exclusive_loads_;
  std::map<std::pair<Key, bool>, RealCode> known_;
  std::optional<std::set<uint32_t>> after_synchronisation_;
  uint64_t effort_ = 0;
};

}  // namespace

void compare_with_real_code(Manifest& unit, const std::vector<Graph>& sources,
                            llvm::StringRef assembly) {
  const llvm::StringMap<Graph> functions = gpu_graphs(assembly);
  for (size_t k = 0; k < unit.kernels.size(); ++k) {
    const KernelInfo& kernel = unit.kernels[k];
    const auto gpu = functions.find(kernel.symbol);
    if (gpu == functions.end()) continue;
    Comparison comparison(sources[k], gpu->second);
    for (Site& site : std::span(unit.sites).subspan(kernel.first_site, kernel.sites)) {
      if (site.op != Op::kAccess && !is_atomic(site.op)) continue;
      Place place;
      for (const uint32_t frame : site.stack)
        place.emplace_back(unit.frames[frame].line, unit.frames[frame].column);
      const bool updates = site.op == Op::kRmw || site.op == Op::kCas;
      site.reading =
          comparison.of({place, updates ? Node::Kind::kUpdate : Node::Kind::kLoad}, site.ends_poll);
      site.writing =
          comparison.of({place, updates ? Node::Kind::kUpdate : Node::Kind::kStore}, false);
    }
  }
}

}  // namespace fenceline::compiler
