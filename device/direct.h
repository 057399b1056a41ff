// Plain loads and stores on a peer's heap. They order nothing: publish them with a release.
#pragma once

#include "team.h"
#include "tile.h"
#include "translate.h"

namespace fenceline::device {
namespace detail {

// A parameter that takes its type from the others.
template <class T>
using Same = std::type_identity_t<T>;

__device__ inline void require_party(const Heap& heap, Rank from, Rank to) {
  require_rank(heap, from);
  require_rank(heap, to);
  if (heap.rank != from && heap.rank != to) {
    misuse("third-party-copy", "rank {} copies from rank {} to rank {}, and must be one of the two",
           nullptr, heap.rank.index(), from.index(), to.index());
  }
}

template <class A, class B>
__device__ void require_same_shape(const Tile<A>& a, const Tile<B>& b) {
  if (a.rows != b.rows) {
    misuse("shape-mismatch", "the source has {} rows and the destination {}", nullptr, a.rows,
           b.rows);
  }
  if (a.columns != b.columns) {
    misuse("shape-mismatch", "the source has {} columns and the destination {}", nullptr, a.columns,
           b.columns);
  }
}

template <class T>
__device__ void copy_chunk(const T* source, T* destination, uint32_t mask) {
  if (Chunk<T>::is_whole(source, mask) && Chunk<T>::is_whole(destination, mask)) {
    *reinterpret_cast<Chunk<T>*>(destination) = *reinterpret_cast<const Chunk<T>*>(source);
    return;
  }
  for (int i = 0; i < Chunk<T>::kSize; ++i) {
    if ((mask >> i & 1) != 0) destination[i] = source[i];
  }
}

template <Team Members, class T, class Mask>
__device__ void copy_tile(Members team, Tile<const T> source, Tile<T> destination, Mask mask) {
  require_same_shape(source, destination);
  agree(team,
        "source or its rank,destination or its rank,shape,source's stride,destination's stride,",
        source.data, reinterpret_cast<uintptr_t>(destination.data),
        static_cast<uint64_t>(source.rows) << 32 | source.columns, source.stride,
        destination.stride);
  for_each_chunk(team, destination, [&](int row, int column, uint32_t wanted) {
    if constexpr (!std::is_same_v<Mask, Unmasked>) {
      for (int i = 0; i < Chunk<T>::kSize; ++i) {
        if ((wanted >> i & 1) != 0 && !mask(row, column + i)) wanted &= ~(1U << i);
      }
    }
    copy_chunk(source.at(row, column), destination.at(row, column), wanted);
  });
}

}  // namespace detail

template <class T>
__device__ Tile<T> translate(const Heap& heap, Tile<T> symmetric, Rank peer) {
  symmetric.data = translate(heap, symmetric.data, peer);
  return symmetric;
}

template <class T>
__device__ T load(const Heap& heap, const T* symmetric, Rank from) {
  return *translate(heap, symmetric, from);
}

template <class T>
__device__ void store(const Heap& heap, T* symmetric, detail::Same<T> value, Rank to) {
  *translate(heap, symmetric, to) = value;
}

// Elements outside the mask are not read, and come back as `other`.
template <class T>
__device__ Chunk<T> load(const Heap& heap, const T* symmetric, Rank from, uint32_t mask,
                         detail::Same<T> other = T{}) {
  return Chunk<T>::load(translate(heap, symmetric, from), mask, other);
}

template <class T>
__device__ void store(const Heap& heap, T* symmetric, const Chunk<T>& values, Rank to,
                      uint32_t mask = Chunk<T>::kAll) {
  values.store(translate(heap, symmetric, to), mask);
}

// The source always comes first. The side that is on the caller's GPU may be any of its memory.
template <class T>
__device__ void get(const Heap& heap, const T* source, T* destination, Rank from) {
  *destination = *translate(heap, source, from);
}

template <class T>
__device__ void put(const Heap& heap, const T* source, T* destination, Rank to) {
  *translate(heap, destination, to) = *source;
}

// Both sides are symmetric, and the caller is one of the two ranks.
template <class T>
__device__ void copy(const Heap& heap, const T* source, T* destination, Rank from, Rank to) {
  detail::require_party(heap, from, to);
  *translate(heap, destination, to) = *translate(heap, source, from);
}

// The tile forms share the work among the team, and do not synchronise it.
template <Team Members, class T, class Mask = detail::Unmasked>
__device__ void get(const Heap& heap, Members team, detail::Same<Tile<const T>> source,
                    Tile<T> destination, Rank from, Mask mask = {}) {
  detail::copy_tile(team, translate(heap, source, from), destination, mask);
}

template <Team Members, class T, class Mask = detail::Unmasked>
__device__ void put(const Heap& heap, Members team, detail::Same<Tile<const T>> source,
                    Tile<T> destination, Rank to, Mask mask = {}) {
  detail::copy_tile(team, source, translate(heap, destination, to), mask);
}

template <Team Members, class T, class Mask = detail::Unmasked>
__device__ void copy(const Heap& heap, Members team, detail::Same<Tile<const T>> source,
                     Tile<T> destination, Rank from, Rank to, Mask mask = {}) {
  detail::require_party(heap, from, to);
  detail::copy_tile(team, translate(heap, source, from), translate(heap, destination, to), mask);
}

}  // namespace fenceline::device
