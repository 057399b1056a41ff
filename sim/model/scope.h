// Which threads a scope includes.
#pragma once

#include <algorithm>

#include "sim/abi/orders.h"
#include "sim/model/ids.h"

namespace fenceline {

// Where a thread stands in the scope hierarchy.
struct Place {
  DeviceId device{};
  ThreadId thread;
};

// The narrowest scope that includes both threads.
constexpr Scope distance(const Place& a, const Place& b) {
  if (a.device != b.device) return Scope::kSystem;
  if (a.thread.group() != b.thread.group()) return Scope::kAgent;
  if (a.thread.wave != b.thread.wave) return Scope::kWorkgroup;
  return a.thread.lane == b.thread.lane ? Scope::kThread : Scope::kWavefront;
}

// Whether each operation's scope includes the other's thread. The scopes need not be equal.
constexpr bool inclusive(const Place& a, Scope a_scope, const Place& b, Scope b_scope) {
  return distance(a, b) <= std::min(a_scope, b_scope);
}

// A number shared by exactly the threads of one instance of a shared scope.
constexpr uint64_t instance(const Place& place, Scope scope) {
  const uint64_t level = uint64_t{raw(scope)} << 32;
  switch (scope) {
    case Scope::kSystem: return level;
    case Scope::kAgent: return level | raw(place.device);
    case Scope::kWorkgroup: return level | raw(place.thread.group());
    default: return level | raw(place.thread.wave);
  }
}

}  // namespace fenceline
