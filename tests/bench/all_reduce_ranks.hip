// The all-reduce with one process for each GPU. Arguments: BLOCKS ROUNDS.
#include <mpi.h>

#include <cstdlib>
#include <vector>

#include "all_reduce.h"

// Gives each rank an address for every rank's allocation.
void share(int** all, size_t bytes, int me, int gpus) {
  hipIpcMemHandle_t handles[kMaxGpus];
  hipExtMallocWithFlags((void**)&all[me], bytes, hipDeviceMallocFinegrained);
  hipMemset(all[me], 0, bytes);
  hipDeviceSynchronize();
  hipIpcGetMemHandle(&handles[me], all[me]);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, handles, sizeof *handles, MPI_BYTE, MPI_COMM_WORLD);
  for (int gpu = 0; gpu < gpus; ++gpu)
    if (gpu != me)
      hipIpcOpenMemHandle((void**)&all[gpu], handles[gpu], hipIpcMemLazyEnablePeerAccess);
}

int main(int argc, char** argv) {
  int me = 0;
  int gpus = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &gpus);
  const int blocks = std::atoi(argv[1]);
  const int rounds = std::atoi(argv[2]);
  const size_t bytes = sizeof(int) * blocks * kThreads;
  Peers peers{};
  int* output = nullptr;
  hipSetDevice(me);
  share(peers.input, bytes, me, gpus);
  share(peers.flags, sizeof(int) * blocks * kMaxGpus, me, gpus);
  hipMalloc(&output, bytes);
  all_reduce<<<blocks, kThreads>>>(peers, output, me, gpus, rounds);
  std::vector<int> result(bytes / sizeof(int));
  hipMemcpy(result.data(), output, bytes, hipMemcpyDeviceToHost);
  for (int i = 0; i < blocks * kThreads; ++i)
    if (result[i] != gpus * (i + rounds)) return 1;
  return MPI_Finalize();
}
