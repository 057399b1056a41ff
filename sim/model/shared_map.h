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
  SharedMap(Key key, Value value) : SharedMap(new Leaf(key, std::move(value))) {}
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
    if (b.empty()) return a;
    return a.empty() ? b : SharedMap(join(a.root_, b.root_));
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
    Leaf(Key key, Value value) : Node{0, 1, 0, key}, held(std::move(value)) {}

    Value held;
  };

  struct Branch : Node, Pooled<Branch> {
    Branch(const Node& node, SharedMap low, SharedMap high)
        : Node(node), halves{std::move(low), std::move(high)} {}

    std::array<SharedMap, 2> halves;
  };

  [[gnu::noinline]] static void destroy(Node* node) {
    FENCELINE_DCHECK(node->owners == 0);
    if (node->is_leaf()) {
      delete static_cast<Leaf*>(node);
    } else {
      delete static_cast<Branch*>(node);
    }
  }

  bool overlaps(Key first, Key last) const {
    return root_ && root_->prefix <= last && first <= root_->last_key();
  }

  // From here on, a node that is returned may have no owner yet, and must be given one at once.
  explicit SharedMap(Node* root) : root_(root) { ++root->owners; }

  static Node* branch(Key prefix, Key bit, Node* low, Node* high) {
    FENCELINE_DCHECK(std::has_single_bit(bit) && (prefix & (bit | (bit - 1))) == 0);
    FENCELINE_DCHECK(prefix <= low->prefix && low->last_key() < (prefix | bit));
    FENCELINE_DCHECK((prefix | bit) <= high->prefix &&
                     high->last_key() <= (prefix | bit | (bit - 1)));
    const int leaves = std::min(low->leaves + high->leaves, kLeavesToRemember);
    const Node node{0, static_cast<uint8_t>(leaves), static_cast<uint8_t>(std::bit_width(bit)),
                    prefix};
    return new Branch(node, SharedMap(low), SharedMap(high));
  }

  static Node* rebuilt(Node* old, Node* low, Node* high) {
    if (low == old->low().root_ && high == old->high().root_) return old;
    return branch(old->prefix, old->bit(), low, high);
  }

  // Either may be empty.
  SharedMap with_halves(SharedMap low, SharedMap high) const {
    if (low.empty()) return high;
    if (high.empty()) return low;
    return SharedMap(rebuilt(root_, low.root_, high.root_));
  }

  [[gnu::always_inline]] static Node* join(Node* a, Node* b) {
    return a == b ? b : join_different(a, b);
  }

  static Node* join_different(Node* a, Node* b) {
    if constexpr (requires { Join::kFamilyBits; }) {
      if (std::max(a->height, b->height) <= Join::kFamilyBits &&
          (a->prefix ^ b->prefix) >> Join::kFamilyBits == 0)
        return join_families(a, b);
    }
    return join_nodes(a, b);
  }

  [[gnu::always_inline]] static Node* join_nodes(Node* a, Node* b) {
    if (a->height == b->height && a->prefix == b->prefix) {
      if (a->is_leaf()) return join_leaves(a, b);
      return a->leaves < kLeavesToRemember ? join_branches(a, b) : join_again(a, b);
    }
    if (a->height > b->height && a->holds(b->prefix)) {
      return (b->prefix & a->bit()) != 0 ? rebuilt(a, a->low().root_, join(a->high().root_, b))
                                         : rebuilt(a, join(a->low().root_, b), a->high().root_);
    }
    if (b->height > a->height && b->holds(a->prefix)) {
      return (a->prefix & b->bit()) != 0 ? rebuilt(b, b->low().root_, join(a, b->high().root_))
                                         : rebuilt(b, join(a, b->low().root_), b->high().root_);
    }
    const Key bit = std::bit_floor(a->prefix ^ b->prefix);
    const Key prefix = a->prefix & ~(bit | (bit - 1));
    return (a->prefix & bit) != 0 ? branch(prefix, bit, b, a) : branch(prefix, bit, a, b);
  }

  // The value of the family's head, if this part of the family has it.
  static Value head_in(const Node* part) {
    while (!part->is_leaf()) part = part->low().root_;
    return part->prefix % (Key{1} << Join::kFamilyBits) == 0 ? part->value() : Value{};
  }

  // Null if nothing is left.
  static Node* without_covered(Node* part, const Value& head) {
    if (part->is_leaf())
      return Join::is_covered(part->prefix, part->value(), head) ? nullptr : part;
    Node* low = without_covered(part->low().root_, head);
    Node* high = without_covered(part->high().root_, head);
    if (low && high) return rebuilt(part, low, high);
    return low ? low : high;
  }

  // Each side has already dropped what its own head covers.
  static Node* join_families(Node* a, Node* b) {
    const Value x = head_in(a);
    const Value y = head_in(b);
    if (x == y) return join_nodes(a, b);
    Node* const newer = x < y ? b : a;
    Node* const rest = without_covered(x < y ? a : b, std::max(x, y));
    if (!rest) return newer;
    SharedMap kept(rest);
    Node* const joined = join_nodes(rest, newer);
    // Parts of `rest` that the result does not use go now.
    ++joined->owners;
    kept = {};
    --joined->owners;
    return joined;
  }

  static Node* join_leaves(Node* a, Node* b) {
    Value value = Join{}(a->value(), b->value());
    if (value == b->value()) return b;
    if (value == a->value()) return a;
    return new Leaf(a->prefix, std::move(value));
  }

  [[gnu::always_inline]] static Node* join_branches(Node* a, Node* b) {
    Node* const low = join(a->low().root_, b->low().root_);
    // The other half's join may end a memo that is this one's only owner.
    ++low->owners;
    Node* const high = join(a->high().root_, b->high().root_);
    --low->owners;
    return low == b->low().root_ && high == b->high().root_ ? b : rebuilt(a, low, high);
  }

  // Many threads join the same two large subtrees, as when all of them wait for one flag. With the
  // last results remembered, the first pays for it and the others share its nodes. Like the nodes'
  // counts, this is for one thread at a time.
  [[gnu::noinline]] static Node* join_again(Node* a, Node* b) {
    struct Memo {
      SharedMap a;
      SharedMap b;
      SharedMap joined;
    };
    static auto& memos = *new std::array<Memo, size_t{1} << kMemoBits>;
    constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
    const uint64_t hash =
        (std::bit_cast<uintptr_t>(a) * kMixer + std::bit_cast<uintptr_t>(b)) * kMixer;
    Memo& memo = memos[hash >> (64 - kMemoBits)];
    if (memo.a.root_ != a || memo.b.root_ != b)
      memo = {SharedMap(a), SharedMap(b), SharedMap(join_branches(a, b))};
    return memo.joined.root_;
  }

  Node* root_ = nullptr;
};

}  // namespace fenceline
