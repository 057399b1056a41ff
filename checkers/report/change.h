// A fix that is an edit of the source.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/abi/site.h"

namespace fenceline {

constexpr const char* hip_spelling(Order order) {
  return std::array{"__ATOMIC_RELAXED", "__ATOMIC_ACQUIRE", "__ATOMIC_RELEASE", "__ATOMIC_ACQ_REL",
                    "__ATOMIC_SEQ_CST"}[raw(order)];
}

constexpr const char* library_spelling(Order order) {
  return std::array{"Order::kRelaxed", "Order::kAcquire", "Order::kRelease", "Order::kAcqRel",
                    "Order::kSeqCst"}[raw(order)];
}

constexpr const char* library_spelling(Scope scope) {
  return std::array{"Scope::kThread", "Scope::kWavefront", "Scope::kWorkgroup", "Scope::kAgent",
                    "Scope::kSystem"}[raw(scope)];
}

inline bool is_same_place(const Frame& a, const Frame& b) {
  return a.line == b.line && a.column == b.column && a.file == b.file;
}

// What a checker asks for.
struct Change {
  enum class Type : uint8_t {
    kStrengthen,
    kBarrierBefore,  // These two go in the innermost block that holds `other` too.
    kBarrierAfter,
    kByHand,  // No one edit does the same for every use of the line.
  };

  bool adds_barrier() const { return type == Type::kBarrierBefore || type == Type::kBarrierAfter; }

  Type type = Type::kStrengthen;
  std::vector<Frame> stack;  // Both are innermost first.
  std::vector<Frame> other;
  Op op = Op::kAccess;
  // Each is empty if it stays as it is.
  std::optional<Order> order;
  std::optional<Order> failure_order;
  std::optional<Scope> scope;
};

// What comes of it. It replaces some bytes of one line.
struct Edit {
  auto operator<=>(const Edit&) const = default;

  std::string file;
  uint32_t line = 0;
  std::string before;  // The start of the line, which stays.
  std::string removed;
  std::string text;
};

}  // namespace fenceline
