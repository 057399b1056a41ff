// What HIP 6 and 7 offer alike for both kinds of 16-bit float, alone and in pairs.
#pragma once

// A relaxed update at agent scope, of a value that is as large as `Bits`.
template <class Bits, class T, class Add>
__device__ T fenceline_update(T* address, Add add) {
  auto* word = reinterpret_cast<Bits*>(address);
  Bits seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  for (;;) {
    T old;
    Bits next = 0;
    __builtin_memcpy(static_cast<void*>(&old), &seen, sizeof old);
    const T sum = add(old);
    __builtin_memcpy(&next, static_cast<const void*>(&sum), sizeof sum);
    if (__hip_atomic_compare_exchange_strong(word, &seen, next, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                             __HIP_MEMORY_SCOPE_AGENT))
      return old;
  }
}

#define FENCELINE_PAIR_SHUFFLE(Pair, name, Lane)                             \
  __device__ inline Pair name(Pair value, Lane lane, int width = warpSize) { \
    int word = 0;                                                            \
    __builtin_memcpy(&word, static_cast<void*>(&value), sizeof word);        \
    word = name(word, lane, width);                                          \
    __builtin_memcpy(static_cast<void*>(&value), &word, sizeof word);        \
    return value;                                                            \
  }

#define FENCELINE_NARROW_FUNCTIONS(One, Pair)                                                      \
  FENCELINE_PAIR_SHUFFLE(Pair, __shfl, int)                                                        \
  FENCELINE_PAIR_SHUFFLE(Pair, __shfl_xor, int)                                                    \
  FENCELINE_PAIR_SHUFFLE(Pair, __shfl_up, unsigned)                                                \
  FENCELINE_PAIR_SHUFFLE(Pair, __shfl_down, unsigned)                                              \
  __device__ inline One __hadd_rn(One a, One b) { return __hadd(a, b); }                           \
  __device__ inline One __hsub_rn(One a, One b) { return __hsub(a, b); }                           \
  __device__ inline One __hmul_rn(One a, One b) { return __hmul(a, b); }                           \
  __device__ inline Pair __hadd2_rn(Pair a, Pair b) { return __hadd2(a, b); }                      \
  __device__ inline Pair __hsub2_rn(Pair a, Pair b) { return __hsub2(a, b); }                      \
  __device__ inline Pair __hmul2_rn(Pair a, Pair b) { return __hmul2(a, b); }                      \
  __device__ inline One unsafeAtomicAdd(One* address, One value) {                                 \
    return fenceline_update<unsigned short>(address, [=](One old) { return __hadd(old, value); }); \
  }                                                                                                \
  __device__ inline Pair unsafeAtomicAdd(Pair* address, Pair value) {                              \
    return fenceline_update<unsigned>(address, [=](Pair old) { return __hadd2(old, value); });     \
  }
