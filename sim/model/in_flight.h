// Which of a wavefront's stores may not have reached memory yet.
#pragma once

#include <map>

#include "sim/model/thread_registry.h"

namespace fenceline {

// A load with cache bits goes to memory, so it misses only a store that is still on its way. An
// s_waitcnt ends that, but others can rely on it only once the wavefront has told them: by a later
// write, at a barrier, or by the end of its kernel.
class StoresInFlight {
 public:
  bool contains(const Stamp& store) const {
    const auto found = waves_.find(store.wave);
    return found != waves_.end() && store.time >= found->second.since;
  }

  void add(const Stamp& store) { waves_.try_emplace(store.wave, store.time); }

  void wait(WaveId wave) {
    if (const auto found = waves_.find(wave); found != waves_.end()) found->second.waited = true;
  }

  // An atomic or a fence that releases beyond the workgroup has an s_waitcnt before it.
  void wait_if_release(WaveId wave, Order order, Scope scope) {
    if (releases(order) && scope >= Scope::kAgent) wait(wave);
  }

  void tell(WaveId wave) {
    if (const auto found = waves_.find(wave); found != waves_.end() && found->second.waited)
      waves_.erase(found);
  }

  void end(const ThreadRegistry& registry, ActivityId launch) {
    std::erase_if(
        waves_, [&](const auto& one) { return registry[group_of(one.first)].activity == launch; });
  }

 private:
  struct Stores {
    explicit Stores(Time since) : since(since) {}

    Time since;
    bool waited = false;
  };

  std::map<WaveId, Stores> waves_;
};

}  // namespace fenceline
