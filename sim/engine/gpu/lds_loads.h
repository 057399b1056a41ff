// A workgroup's loads from global memory straight to LDS, from their issue to their wait.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>

#include "sim/abi/site.h"
#include "sim/model/group.h"

namespace fenceline {

// The bytes are written at the issue, so the race detector orders a load against all that comes
// before it. This class judges what comes after: only the wait says that the bytes are there.
class LdsLoads {
 public:
  // A point in the life of the load's wavefront.
  struct Moment {
    Stamp stamp;
    uint32_t barriers = 0;  // That the workgroup has completed, with fences or without.
  };

  struct Load {
    ThreadAt by;
    Moment issued;
    CompilerWait compiler_wait = CompilerWait::kNone;
    bool has_own_scope = false;  // The compiler can tell its variable from the others.
    std::optional<Moment> awaited;
  };

  // Each counts as one instruction of its wavefront.
  std::shared_ptr<Load> issue(const Load& load);
  void fill(const std::shared_ptr<Load>& load, uintptr_t address, uint64_t size);
  // Instructions complete in the order of their issue.
  void wait(const Moment& now, uint64_t left_in_flight);
  // The compiler's wait at a release, or before an access of which it cannot tell the variable.
  void wait_if_known(const Moment& now, CompilerWait place);

  // A load to these bytes that the thread comes after, without knowing that it has arrived.
  const Load* in_flight_for(const Thread& thread, uint32_t barriers, uintptr_t address,
                            uint64_t size, bool is_load);

 private:
  static constexpr uint64_t kWord = 4;
  // A wavefront stalls rather than let its counter overflow.
  static constexpr uint64_t kMostInFlight = 63;

  std::unordered_map<uintptr_t, std::shared_ptr<Load>> latest_;  // By word.
  std::unordered_map<WaveId, std::deque<std::shared_ptr<Load>>> in_flight_;
};

}  // namespace fenceline
