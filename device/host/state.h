// What a World keeps out of its users' sight.
#pragma once

#include "../world.h"
#include "allocator.h"
#include "rendezvous.h"
#include "streams.h"

namespace fenceline::device::detail {

struct WorldState {
  // Waits for the rank's work.
  void synchronize(Caller caller) const;
  // Completes its puts and gets too.
  void drain(Caller caller) const;

  Rendezvous& rendezvous;
  Allocator allocator;
  size_t spread;
  bool shares_gpu;
  uint64_t stress_seed;
  Streams streams;
  std::vector<char*> bases;
  int ranks_per_gpu;
  uint64_t delays = 0;
  uint64_t plans = 0;  // Made so far.
};

}  // namespace fenceline::device::detail
