// Memory orders and scopes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/support/raw.h"

namespace fenceline {

enum class Order : uint8_t { kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst };
enum class Scope : uint8_t { kThread, kWavefront, kWorkgroup, kAgent, kSystem };

// The scopes that can hold two threads, narrowest first.
constexpr std::array kSharedScopes{Scope::kWavefront, Scope::kWorkgroup, Scope::kAgent,
                                   Scope::kSystem};

constexpr bool acquires(Order order) { return order == Order::kAcquire || order >= Order::kAcqRel; }
constexpr bool releases(Order order) { return order >= Order::kRelease; }

constexpr std::string_view name(Order order) {
  return std::array{"relaxed", "acquire", "release", "acq_rel", "seq_cst"}[raw(order)];
}
constexpr std::string_view name(Scope scope) {
  return std::array{"single-thread", "wavefront", "workgroup", "agent", "system"}[raw(scope)];
}

}  // namespace fenceline
