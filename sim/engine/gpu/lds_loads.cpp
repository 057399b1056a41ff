#include "sim/engine/gpu/lds_loads.h"

#include <algorithm>

namespace fenceline {

std::shared_ptr<LdsLoads::Load> LdsLoads::issue(const Load& load) {
  wait(load.issued, kMostInFlight - 1);
  return in_flight_[load.issued.stamp.wave].emplace_back(std::make_shared<Load>(load));
}

void LdsLoads::fill(const std::shared_ptr<Load>& load, uintptr_t address, uint64_t size) {
  for (uint64_t done = 0; done < size; done += kWord) latest_[(address + done) / kWord] = load;
}

void LdsLoads::wait(const Moment& now, uint64_t left_in_flight) {
  for (auto& own = in_flight_[now.stamp.wave]; own.size() > left_in_flight; own.pop_front())
    own.front()->awaited = now;
}

void LdsLoads::wait_if_known(const Moment& now, CompilerWait place) {
  const auto needs_it = [&](const std::shared_ptr<Load>& load) {
    return load->compiler_wait >= place &&
           (place == CompilerWait::kAtRelease || !load->has_own_scope);
  };
  if (std::ranges::any_of(in_flight_[now.stamp.wave], needs_it)) wait(now, 0);
}

const LdsLoads::Load* LdsLoads::in_flight_for(const Thread& thread, uint32_t barriers,
                                              uintptr_t address, uint64_t size, bool is_load) {
  const auto knows = [&](const Moment& moment) {
    return barriers > moment.barriers || thread.unordered(moment.stamp) != moment.stamp.lanes;
  };
  for (uintptr_t word = address / kWord; word * kWord < address + size; ++word) {
    const auto found = latest_.find(word);
    if (found == latest_.end()) continue;
    const std::shared_ptr<Load>& load = found->second;
    if (load->issued.stamp.wave != thread.id().wave) {
      if (knows(load->issued) && !(load->awaited && knows(*load->awaited))) return load.get();
    } else if (!load->awaited && !is_load) {
      if (load->compiler_wait != CompilerWait::kAtAccess || !load->has_own_scope) return load.get();
      const auto& own = in_flight_[thread.id().wave];
      wait({thread.stamp(), barriers}, own.end() - std::ranges::find(own, load) - 1);
    }
  }
  return nullptr;
}

}  // namespace fenceline
