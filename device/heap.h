// Ranks, and the view of the symmetric heap that a kernel takes by value.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

namespace fenceline::device {

constexpr int kMaxRanks = 64;

// No integer converts to a rank, so a count or an index cannot be passed in its place.
class Rank {
 public:
  Rank() = default;
  __host__ __device__ constexpr explicit Rank(int index) : index_(index) {}

  __host__ __device__ constexpr int index() const { return index_; }
  __host__ __device__ constexpr bool operator==(Rank other) const { return index_ == other.index_; }

 private:
  int index_ = 0;
};

// Every rank has each allocation at the same offset of its own heap. Programs hold pointers to
// their own copies, and name a peer's copy by such a pointer and the peer's rank.
struct Heap {
  // The rank `steps` further round the ring of all ranks. Negative steps go backwards.
  __host__ __device__ constexpr Rank neighbor(int steps) const {
    return Rank(((rank.index() + steps % ranks) + ranks) % ranks);
  }

  Rank rank;
  int ranks = 0;

  // The library's own, and not for programs.
  struct Layout {
    uintptr_t own = 0;
    size_t bytes = 0;
    char* const* bases = nullptr;  // By rank, in this GPU's memory.
  } layout;
};

}  // namespace fenceline::device
