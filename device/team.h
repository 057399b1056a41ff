// The threads that make a call together. All of them make it, with the same arguments.
#pragma once

#include <concepts>

#include "misuse.h"

namespace fenceline::device {

struct Thread {
  __device__ static int index() { return 0; }
  __device__ static int size() { return 1; }
  __device__ static void sync() {}
};

struct Workgroup {
  __device__ static int index() {
    return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
  }
  __device__ static int size() { return static_cast<int>(blockDim.x * blockDim.y * blockDim.z); }
  __device__ static void sync() { __syncthreads(); }
};

// The last wavefront of a workgroup may have fewer lanes than the others.
struct Wavefront {
  static constexpr int kLanes = detail::backend::kWavefrontSize;

  __device__ static int index() { return Workgroup::index() % kLanes; }
  __device__ static int size() {
    const int left = Workgroup::size() - (Workgroup::index() - index());
    return left < kLanes ? left : kLanes;
  }
  __device__ static void sync() { detail::backend::sync_wavefront(); }
};

template <class T>
concept Team = std::same_as<T, Thread> || std::same_as<T, Wavefront> || std::same_as<T, Workgroup>;

namespace detail {

// Orders the members' earlier accesses before the call. A member that is missing would silently
// leave its share of the work undone.
template <Team Members>
__device__ void gather(Members team) {
  team.sync();
  if constexpr (std::same_as<Members, Wavefront>) {
    const int lanes = backend::active_lanes();
    if (lanes != team.size()) {
      misuse("partial-team", "only {} of the wavefront's {} lanes make this call", nullptr, lanes,
             team.size());
    }
  } else if constexpr (std::same_as<Members, Workgroup>) {
    if (fenceline_note_absence() != 0) {
      misuse("partial-team", "some of the workgroup's threads returned before this call");
    }
  }
}

// Lets Fenceline compare the members' arguments. `names` has a comma after each one's name.
template <Team Members>
__device__ void agree(Members team, const char* names, const void* pointer, uint64_t b, uint64_t c,
                      uint64_t d = 0, uint64_t e = 0) {
  if constexpr (!std::same_as<Members, Thread>) {
    fenceline_note_arguments(names, team.index(), team.size(), reinterpret_cast<uintptr_t>(pointer),
                             b, c, d, e);
  }
}

// The first member's value, for every member. Follows a gather, which ends its previous use.
template <Team Members>
__device__ uint64_t from_leader(Members team, uint64_t value) {
  if constexpr (std::same_as<Members, Workgroup>) {
    __shared__ uint64_t passed;
    if (team.index() == 0) passed = value;
    team.sync();
    return passed;
  } else {
    team.sync();
    return std::same_as<Members, Thread> ? value : backend::from_first_lane(value);
  }
}

}  // namespace detail
}  // namespace fenceline::device
