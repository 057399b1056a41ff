// From a pointer into one's own heap to the same place in a peer's.
#pragma once

#include "heap.h"
#include "misuse.h"

namespace fenceline::device {
namespace detail {

__device__ inline void require_rank(const Heap& heap, Rank rank) {
  if (static_cast<unsigned>(rank.index()) >= static_cast<unsigned>(heap.ranks)) {
    misuse("bad-rank", "there is no rank {} in a world of {}", nullptr, rank.index(), heap.ranks);
  }
}

__device__ inline uintptr_t offset_in(const Heap& heap, const void* pointer) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(pointer) - heap.layout.own;
  if (offset > heap.layout.bytes) {
    misuse("outside-heap", "the pointer is not into rank {}'s own symmetric heap", pointer,
           heap.rank.index());
  }
  return offset;
}

}  // namespace detail

// `peer` may be the caller's own rank. The result is for direct use: no function of this library
// takes it as a symmetric pointer.
template <class T>
__device__ T* translate(const Heap& heap, T* symmetric, Rank peer) {
  detail::require_rank(heap, peer);
  const uintptr_t offset = detail::offset_in(heap, symmetric);
  return reinterpret_cast<T*>(fenceline_heap_base(heap.layout.bases, peer.index()) + offset);
}

}  // namespace fenceline::device
