// What a World keeps out of its users' sight.
#pragma once

#include "../world.h"
#include "allocator.h"
#include "meeting.h"

namespace fenceline::device {

struct World::State {
  detail::Meeting& meeting;
  detail::Allocator allocator;
  size_t spread;
  std::map<int, hipStream_t> streams;
};

namespace detail {

// Waits for the current GPU, and completes its puts and gets.
void drain_gpu(Caller caller);

}  // namespace detail
}  // namespace fenceline::device
