// The functions of a wavefront that take a mask. Its lanes run together, so the mask only selects
// among results. All are templates, so that a program's own function of the same name wins.
#pragma once

template <int = 0>
__device__ unsigned long long __activemask() {
  return __ballot(1);
}

template <int = 0>
__device__ void __syncwarp(unsigned long long /*mask*/ = ~0ULL) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <int = 0>
__device__ unsigned long long __ballot_sync(unsigned long long mask, int vote) {
  return __ballot(vote) & mask;
}
template <int = 0>
__device__ int __any_sync(unsigned long long mask, int vote) {
  return __ballot_sync(mask, vote) != 0;
}
template <int = 0>
__device__ int __all_sync(unsigned long long mask, int vote) {
  return __ballot_sync(mask, !vote) == 0;
}

template <class T>
__device__ T __shfl_sync(unsigned long long /*mask*/, T value, int lane, int width = warpSize) {
  return __shfl(value, lane, width);
}
template <class T>
__device__ T __shfl_up_sync(unsigned long long /*mask*/, T value, unsigned by,
                            int width = warpSize) {
  return __shfl_up(value, by, width);
}
template <class T>
__device__ T __shfl_down_sync(unsigned long long /*mask*/, T value, unsigned by,
                              int width = warpSize) {
  return __shfl_down(value, by, width);
}
template <class T>
__device__ T __shfl_xor_sync(unsigned long long /*mask*/, T value, int bits, int width = warpSize) {
  return __shfl_xor(value, bits, width);
}

// Calls back with each active lane's number and value.
template <class T, class Visit>
__device__ void fenceline_for_each_lane(T value, Visit visit) {
  for (unsigned long long left = __activemask(); left != 0; left &= left - 1) {
    const int lane = __builtin_ctzll(left);
    visit(1ULL << lane, __shfl(value, lane));
  }
}

template <class T>
__device__ unsigned long long __match_any(T value) {
  unsigned long long same = 0;
  fenceline_for_each_lane(
      value, [&](unsigned long long lane, T other) { same |= other == value ? lane : 0; });
  return same;
}
template <class T>
__device__ unsigned long long __match_any_sync(unsigned long long mask, T value) {
  return __match_any(value) & mask;
}
template <class T>
__device__ unsigned long long __match_all_sync(unsigned long long mask, T value, int* all) {
  *all = __match_any_sync(mask, value) == mask;
  return *all ? mask : 0;
}
template <class T>
__device__ unsigned long long __match_all(T value, int* all) {
  return __match_all_sync(__activemask(), value, all);
}

#define FENCELINE_REDUCTION(name, result)                                  \
  template <class T>                                                       \
  __device__ T name(unsigned long long mask, T value) {                    \
    T a = value;                                                           \
    fenceline_for_each_lane(value, [&](unsigned long long lane, T b) {     \
      if ((mask & lane) != 0) a = (mask & (lane - 1)) == 0 ? b : (result); \
    });                                                                    \
    return a;                                                              \
  }
FENCELINE_REDUCTION(__reduce_add_sync, a + b)
FENCELINE_REDUCTION(__reduce_min_sync, b < a ? b : a)
FENCELINE_REDUCTION(__reduce_max_sync, a < b ? b : a)
FENCELINE_REDUCTION(__reduce_and_sync, a& b)
FENCELINE_REDUCTION(__reduce_or_sync, a | b)
FENCELINE_REDUCTION(__reduce_xor_sync, a ^ b)
#undef FENCELINE_REDUCTION
