// The heads of a store's release sequence.
#pragma once

#include "sim/model/scope.h"
#include "sim/model/vector_clock.h"

namespace fenceline {

// For each scope instance, the joined clocks of the releases that were made inside it with at
// least its scope. Most stores have one release, which is held once for all its instances.
class Releases {
 public:
  // A release by a thread at `place`, for every instance around it up to `scope`.
  void add(const Place& place, Scope scope, const VectorClock& clock) {
    if (clock.empty()) return;
    if (first_.empty()) {
      std::tie(first_, wave_, device_, scope_) =
          std::tie(clock, place.thread.wave, place.device, scope);
      return;
    }
    for (const Scope level : kSharedScopes) {
      if (level <= scope) add_to(instance(place, level), clock);
    }
  }
  void add_to(uint64_t instance, const VectorClock& clock) {
    others_ = others_.with(instance, clock);
  }

  // Calls back with the clocks, at most two, that the instance of `level` around `place` has.
  template <class Visit>
  void for_each_at(const Place& place, Scope level, const Visit& visit) const {
    const uint64_t wanted = instance(place, level);
    if (level <= scope_ && first_instance(level) == wanted) visit(first_);
    if (const VectorClock* clock = others_.find(wanted)) visit(*clock);
  }

  // Calls back with each instance and a clock. An instance may come twice.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Scope level : kSharedScopes) {
      if (level <= scope_) visit(first_instance(level), first_);
    }
    others_.for_each(0, UINT64_MAX, visit);
  }

 private:
  uint64_t first_instance(Scope level) const { return instance({device_, {wave_}}, level); }

  VectorClock first_;
  SharedMap<VectorClock, JoinClocks> others_;
  WaveId wave_{};
  DeviceId device_{};
  Scope scope_ = Scope::kThread;
};

}  // namespace fenceline
