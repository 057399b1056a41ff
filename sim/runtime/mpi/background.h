// What MPI does with a buffer between the call that starts an operation and the one that completes
// it.
#pragma once

#include "sim/runtime/mpi/call.h"

namespace fenceline::mpi {

// A thread of its own for the checkers, which comes after the start and before the completion.
class Background {
 public:
  explicit Background(const Call& call);

  // Only HIP memory is checked for races, so other buffers need none.
  static bool is_needed(const Call& call, std::span<const Stretch> bytes);

  Accessor accessor() { return {Thread(group_, 0), site_}; }
  // The thread that calls goes on after it.
  void join(const Call& call);

 private:
  Group group_;
  SiteId site_;
};

}  // namespace fenceline::mpi
