// What the cases with MPI share.
#pragma once

#include <mpi.h>

#include "cases.h"

// MPI runs for as long as it lives, and each rank has the GPU of its number.
struct Ranks {
  Ranks() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    (void)hipSetDevice(own);
  }
  Ranks(const Ranks&) = delete;
  ~Ranks() { MPI_Finalize(); }

  int next() const { return (own + 1) % count; }
  int previous() const { return (own + count - 1) % count; }

  int own = 0;
  int count = 0;
};

// Zeros on the current GPU that the host may use too.
inline int* own_zeros(size_t count = 1) {
  void* memory = nullptr;
  (void)hipExtMallocWithFlags(&memory, count * sizeof(int), hipDeviceMallocFinegrained);
  (void)hipMemset(memory, 0, count * sizeof(int));
  (void)hipDeviceSynchronize();
  return static_cast<int*>(memory);
}

// Rank 0's word, at an address of each rank's own.
inline int* word_of_first(const Ranks& ranks) {
  void* word = ranks.own == 0 ? own_zeros() : nullptr;
  hipIpcMemHandle_t handle{};
  if (ranks.own == 0) assert(hipIpcGetMemHandle(&handle, word) == hipSuccess);
  MPI_Bcast(&handle, sizeof handle, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (ranks.own != 0)
    assert(hipIpcOpenMemHandle(&word, handle, hipIpcMemLazyEnablePeerAccess) == hipSuccess);
  return static_cast<int*>(word);
}
