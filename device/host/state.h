// What a World keeps out of its users' sight.
#pragma once

#include "../world.h"
#include "allocator.h"
#include "rendezvous.h"
#include "streams.h"

namespace fenceline::device {

struct World::State {
  // Waits for the rank's work.
  void synchronize(Caller caller) const;
  // Completes its puts and gets too.
  void drain(Caller caller) const;

  detail::Rendezvous& rendezvous;
  detail::Allocator allocator;
  size_t spread;
  bool shares_gpu;
  uint64_t stress_seed;
  detail::Streams streams;
  uint64_t delays = 0;
};

}  // namespace fenceline::device
