// An immutable map from integers that shares structure with the maps it was made from.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include "sim/model/pooled.h"
#include "sim/support/dcheck.h"

namespace fenceline {

// A Patricia trie. Copying is one pointer. Joining skips every subtree that the two maps share
// and returns existing nodes wherever it can, so its cost follows the difference of the maps.
// `Join` is a function object that gives the least upper bound of two values.
//
// It may also define families: keys that differ only in their lowest `kFamilyBits`. A family's
// first key is its head, and a join drops each entry for which `is_covered(key, value, head's
// value)`.
template <class Value, class Join>
class SharedMap {
 public:
  using Key = uint64_t;

  SharedMap() = default;
  SharedMap(Key key, Value value) : root_(new Leaf(key, std::move(value))) {}
  SharedMap(const SharedMap& other) : root_(other.root_) {
    if (root_) ++root_->owners;
  }
  SharedMap(SharedMap&& other) noexcept : root_(std::exchange(other.root_, nullptr)) {}
  SharedMap& operator=(SharedMap other) noexcept {
    std::swap(root_, other.root_);
    return *this;
  }
  ~SharedMap() {
    if (root_ && --root_->owners == 0) destroy(root_);
  }

  bool empty() const { return root_ == nullptr; }

  // Identity, not equality: maps built apart differ even when they hold the same entries.
  bool operator==(const SharedMap& other) const { return root_ == other.root_; }

  const Value* find(Key key) const {
    const Node* node = root_;
    if (!node) return nullptr;
    while (!node->is_leaf()) node = ((key & node->bit()) != 0 ? node->high() : node->low()).root_;
    return node->prefix == key ? &node->value() : nullptr;
  }

  // A part of the map that has all of its keys which differ from `key` only in the lowest `bits`.
  const SharedMap& around(Key key, int bits) const {
    const SharedMap* part = this;
    while (part->root_ && part->root_->height > bits)
      part = (key & part->root_->bit()) != 0 ? &part->root_->high() : &part->root_->low();
    return *part;
  }

  // The lowest key that is not below `first`.
  std::optional<Key> key_from(Key first) const {
    if (!overlaps(first, UINT64_MAX)) return std::nullopt;
    if (root_->is_leaf()) return root_->prefix;
    const std::optional<Key> low = root_->low().key_from(first);
    return low ? low : root_->high().key_from(first);
  }

  SharedMap with(Key key, Value value) const {
    return join(SharedMap(key, std::move(value)), *this);
  }

  // Where the maps agree, the result takes its nodes from `b`.
  static SharedMap join(const SharedMap& a, const SharedMap& b) {
    if (a == b || a.empty()) return b;
    if (b.empty()) return a;
    if constexpr (requires { Join::kFamilyBits; }) {
      const Key spread = (a.root_->prefix ^ b.root_->last_key()) |
                         (b.root_->prefix ^ a.root_->last_key()) |
                         (a.root_->prefix ^ b.root_->prefix);
      if (spread >> Join::kFamilyBits == 0) return join_families(a, b);
    }
    return join_nodes(a, b);
  }

  // The map less the keys from `first` to `last`, both included.
  SharedMap without(Key first, Key last) const {
    if (!overlaps(first, last)) return *this;
    if (first <= root_->prefix && root_->last_key() <= last) return {};
    return with_halves(root_->low().without(first, last), root_->high().without(first, last));
  }

  template <class Visit>
  void for_each(Key first, Key last, const Visit& visit) const {
    if (!overlaps(first, last)) return;
    if (root_->is_leaf()) return visit(root_->prefix, root_->value());
    root_->low().for_each(first, last, visit);
    root_->high().for_each(first, last, visit);
  }

 private:
  static constexpr int kLeavesToRemember = 96;
  static constexpr int kMemoBits = 11;
  static constexpr size_t kNodesInFlight = 16;
  static constexpr size_t kMaxWaitingDepth = 256;

  struct Node {
    uint32_t owners;
    uint8_t leaves;  // Counted up to kLeavesToRemember.
    uint8_t height;  // How many low bits the keys below may differ in.
    Key prefix;      // The bits above those, and so all of a leaf's key.

    bool is_leaf() const { return height == 0; }
    const Value& value() const { return static_cast<const Leaf*>(this)->held; }
    const SharedMap& low() const { return static_cast<const Branch*>(this)->halves[0]; }
    const SharedMap& high() const { return static_cast<const Branch*>(this)->halves[1]; }
    // The bit that tells a branch's halves apart.
    Key bit() const { return Key{1} << (height - 1); }

    Key last_key() const { return is_leaf() ? prefix : prefix | bit() | (bit() - 1); }
    bool holds(Key key) const { return prefix <= key && key <= last_key(); }
  };

  struct Leaf : Node, Pooled<Leaf> {
    Leaf(Key key, Value value) : Node{1, 1, 0, key}, held(std::move(value)) {}

    Value held;
  };

  struct Branch : Node, Pooled<Branch> {
    Branch(const Node& node, SharedMap low, SharedMap high)
        : Node(node), halves{std::move(low), std::move(high)} {}

    std::array<SharedMap, 2> halves;
  };

  static void destroy(Node* node, size_t depth = 0) {
    FENCELINE_DCHECK(node->owners == 0);
    if (node->is_leaf()) {
      delete static_cast<Leaf*>(node);
    } else {
      auto* const branch = static_cast<Branch*>(node);
      const std::array halves{std::exchange(branch->halves[0].root_, nullptr),
                              std::exchange(branch->halves[1].root_, nullptr)};
      delete branch;
      for (Node* half : halves) let_go_later(half, depth);
    }
  }

  // The nodes of an old map have left the processor's cache. Each waits here while it is fetched.
  // Deep in the recursion none waits, which limits the rest of it to the height of a map.
  static void let_go_later(Node* node, size_t depth) {
    // They are owned, so processes that share nodes must share this, and not each have a copy.
    static auto& queue = *new std::pair<std::array<Node*, kNodesInFlight>, size_t>();
    auto& [waiting, next] = queue;
    __builtin_prefetch(node, 1);
    if (depth < kMaxWaitingDepth) std::swap(waiting[next++ % waiting.size()], node);
    if (node && --node->owners == 0) destroy(node, depth + 1);
  }

  bool overlaps(Key first, Key last) const {
    return root_ && root_->prefix <= last && first <= root_->last_key();
  }

  static SharedMap branch(Key prefix, Key bit, SharedMap low, SharedMap high) {
    SharedMap map;
    FENCELINE_DCHECK(std::has_single_bit(bit) && (prefix & (bit | (bit - 1))) == 0);
    FENCELINE_DCHECK(prefix <= low.root_->prefix && low.root_->last_key() < (prefix | bit));
    FENCELINE_DCHECK((prefix | bit) <= high.root_->prefix &&
                     high.root_->last_key() <= (prefix | bit | (bit - 1)));
    const int leaves = std::min(low.root_->leaves + high.root_->leaves, kLeavesToRemember);
    const Node node{1, static_cast<uint8_t>(leaves), static_cast<uint8_t>(std::bit_width(bit)),
                    prefix};
    map.root_ = new Branch(node, std::move(low), std::move(high));
    return map;
  }

  SharedMap rebuilt(SharedMap low, SharedMap high) const {
    if (low == root_->low() && high == root_->high()) return *this;
    return branch(root_->prefix, root_->bit(), std::move(low), std::move(high));
  }

  // Either may be empty.
  SharedMap with_halves(SharedMap low, SharedMap high) const {
    if (low.empty()) return high;
    if (high.empty()) return low;
    return rebuilt(std::move(low), std::move(high));
  }

  static SharedMap join_nodes(const SharedMap& a, const SharedMap& b) {
    const Node& x = *a.root_;
    const Node& y = *b.root_;
    if (x.height == y.height && x.prefix == y.prefix) {
      if (x.is_leaf()) return join_leaves(a, b);
      return x.leaves < kLeavesToRemember ? join_branches(a, b) : join_again(a, b);
    }
    if (x.height > y.height && x.holds(y.prefix)) {
      return (y.prefix & x.bit()) != 0 ? a.rebuilt(x.low(), join(x.high(), b))
                                       : a.rebuilt(join(x.low(), b), x.high());
    }
    if (y.height > x.height && y.holds(x.prefix)) {
      return (x.prefix & y.bit()) != 0 ? b.rebuilt(y.low(), join(a, y.high()))
                                       : b.rebuilt(join(a, y.low()), y.high());
    }
    const Key bit = std::bit_floor(x.prefix ^ y.prefix);
    const Key prefix = x.prefix & ~(bit | (bit - 1));
    return (x.prefix & bit) != 0 ? branch(prefix, bit, b, a) : branch(prefix, bit, a, b);
  }

  // The value of the family's head, if this part of the family has it.
  Value head() const {
    const Value* value = find(root_->prefix >> Join::kFamilyBits << Join::kFamilyBits);
    return value ? *value : Value{};
  }

  SharedMap without_covered(const Value& head) const {
    if (!root_->is_leaf())
      return with_halves(root_->low().without_covered(head), root_->high().without_covered(head));
    return Join::is_covered(root_->prefix, root_->value(), head) ? SharedMap() : *this;
  }

  // Each side has already dropped what its own head covers.
  static SharedMap join_families(const SharedMap& a, const SharedMap& b) {
    const Value x = a.head();
    const Value y = b.head();
    if (x == y) return join_nodes(a, b);
    const SharedMap& newer = x < y ? b : a;
    const SharedMap rest = x < y ? a.without_covered(y) : b.without_covered(x);
    return rest.empty() ? newer : join_nodes(rest, newer);
  }

  static SharedMap join_leaves(const SharedMap& a, const SharedMap& b) {
    Value value = Join{}(a.root_->value(), b.root_->value());
    if (value == b.root_->value()) return b;
    if (value == a.root_->value()) return a;
    return SharedMap(a.root_->prefix, std::move(value));
  }

  static SharedMap join_branches(const SharedMap& a, const SharedMap& b) {
    SharedMap low = join(a.root_->low(), b.root_->low());
    SharedMap high = join(a.root_->high(), b.root_->high());
    if (low == b.root_->low() && high == b.root_->high()) return b;
    return a.rebuilt(std::move(low), std::move(high));
  }

  // Many threads join the same two large subtrees, as when all of them wait for one flag. With the
  // last results remembered, the first pays for it and the others share its nodes. Like the nodes'
  // counts, this is for one thread at a time.
  static SharedMap join_again(const SharedMap& a, const SharedMap& b) {
    struct Memo {
      SharedMap a;
      SharedMap b;
      SharedMap joined;
    };
    static auto& memos = *new std::array<Memo, size_t{1} << kMemoBits>;
    constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
    const uint64_t hash =
        (std::bit_cast<uintptr_t>(a.root_) * kMixer + std::bit_cast<uintptr_t>(b.root_)) * kMixer;
    Memo& memo = memos[hash >> (64 - kMemoBits)];
    if (memo.a != a || memo.b != b) memo = {a, b, join_branches(a, b)};
    return memo.joined;
  }

  Node* root_ = nullptr;
};

}  // namespace fenceline
