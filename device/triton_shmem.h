// The functions of NVSHMEM and rocSHMEM that PyTorch's Triton modules call, with the contract of
// shmem.h. Fenceline links them into Triton's IR; they are not for real GPUs.
#pragma once

#include "shmem.h"

extern "C" {
// Fenceline's compiler replaces these with its own.
__device__ int fenceline_note_rank();
__device__ int fenceline_note_ranks();
__device__ uintptr_t fenceline_note_peer(uintptr_t address, int rank);
__device__ void fenceline_note_ambiguity();
}

namespace fenceline::device::shmem::detail {

template <class T = char>
__device__ T* own(uintptr_t address) {
  return __builtin_bit_cast(T*, address);
}

template <class T = char>
__device__ T* on_rank(uintptr_t address, int rank) {
  return own<T>(fenceline_note_peer(address, rank));
}

// Pairs with the acquire in wait_for().
__device__ inline int signal_rank(uintptr_t flag, uint64_t value, bool sets, int rank) {
  if (sets) {
    __hip_atomic_store(on_rank<uint64_t>(flag, rank), value, __ATOMIC_RELEASE,
                       __HIP_MEMORY_SCOPE_SYSTEM);
  } else {
    __hip_atomic_fetch_add(on_rank<uint64_t>(flag, rank), value, __ATOMIC_RELEASE,
                           __HIP_MEMORY_SCOPE_SYSTEM);
  }
  return 0;
}

__device__ inline int put_bytes(uintptr_t to, uintptr_t from, size_t size, int rank,
                                bool signalled = false) {
  fenceline_carry(Workgroup{}, own(from), on_rank(to, rank), size,
                  {.is_put = true, .blocking = true, .signalled = signalled});
  return 0;
}

__device__ inline int put_bytes_and_signal(uintptr_t to, uintptr_t from, size_t size,
                                           uintptr_t flag, uint64_t value, bool sets, int rank) {
  put_bytes(to, from, size, rank, true);
  if (Workgroup::index() == 0) signal_rank(flag, value, sets, rank);
  Workgroup::sync();
  return 0;
}

__device__ inline int get_bytes(uintptr_t to, uintptr_t from, size_t size, int rank) {
  gather(Workgroup{});
  copy_range(Workgroup{}, on_rank(from, rank), own(to), size);
  Workgroup::sync();
  return 0;
}

__device__ inline int begin_get(uintptr_t to, uintptr_t from, size_t size, int rank) {
  fenceline_carry(Workgroup{}, on_rank(from, rank), own(to), size,
                  {.is_put = false, .blocking = false, .signalled = false});
  return 0;
}

// Pairs with the release in signal_rank().
template <class T>
__device__ int wait_for(uintptr_t flag, Compare compare, T value) {
  T seen;
  while (
      !holds(seen = backend::load<Order::kRelaxed, Scope::kSystem>(own<T>(flag)), compare, value))
    backend::pause();
  backend::acquire_from_system();
  return static_cast<int>(seen);
}

// rocSHMEM numbers the comparisons as Compare does.
__device__ inline Compare of_nvshmem(int comparison) {
  if (comparison == 3) fenceline_note_ambiguity();
  return comparison == 5 ? Compare::kGreaterOrEqual : static_cast<Compare>(comparison);
}

// Between the GPUs of one machine, NVSHMEM adds for any other number.
constexpr int kNvshmemSet = 9;
constexpr int kRocshmemSet = 0;

#define FENCELINE_CALL(name, result, ...) \
  extern "C" [[gnu::used]] __device__ inline int name(__VA_ARGS__) { return result; }
#define FENCELINE_BYTES uintptr_t to, uintptr_t from, size_t size
#define FENCELINE_SIGNAL uintptr_t flag, uint64_t value, int how
#define FENCELINE_LIBRARY(name, block, group, set, compare, wait_for_signal)                    \
  FENCELINE_CALL(block##_putmem_##group, put_bytes(to, from, size, rank), FENCELINE_BYTES,      \
                 int rank)                                                                      \
  FENCELINE_CALL(block##_getmem_##group, get_bytes(to, from, size, rank), FENCELINE_BYTES,      \
                 int rank)                                                                      \
  FENCELINE_CALL(block##_getmem_nbi_##group, begin_get(to, from, size, rank), FENCELINE_BYTES,  \
                 int rank)                                                                      \
  FENCELINE_CALL(block##_putmem_signal_##group,                                                 \
                 put_bytes_and_signal(to, from, size, flag, value, how == (set), rank),         \
                 FENCELINE_BYTES, FENCELINE_SIGNAL, int rank)                                   \
  FENCELINE_CALL(name##_int_wait_until, wait_for(flag, compare(how), value), uintptr_t flag,    \
                 int how, int value)                                                            \
  FENCELINE_CALL(wait_for_signal, wait_for(flag, compare(how), value), uintptr_t flag, int how, \
                 uint64_t value)                                                                \
  FENCELINE_CALL(name##_fence, (fence(Thread{}), 0))                                            \
  FENCELINE_CALL(name##_quiet, (quiet(Thread{}), 0))                                            \
  FENCELINE_CALL(name##_my_pe, fenceline_note_rank())                                           \
  FENCELINE_CALL(name##_n_pes, fenceline_note_ranks())

FENCELINE_LIBRARY(nvshmem, nvshmemx, block, kNvshmemSet, of_nvshmem, nvshmem_signal_wait_until)
FENCELINE_LIBRARY(rocshmem, rocshmem, wg, kRocshmemSet, Compare, rocshmem_uint64_wait_until)
FENCELINE_CALL(nvshmemx_signal_op, signal_rank(flag, value, how == kNvshmemSet, rank),
               FENCELINE_SIGNAL, int rank)

#undef FENCELINE_LIBRARY
#undef FENCELINE_SIGNAL
#undef FENCELINE_BYTES
#undef FENCELINE_CALL

}  // namespace fenceline::device::shmem::detail
