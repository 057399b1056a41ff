// Scale: a one-shot all-reduce in which every thread is live at once. Arguments: GPUS BLOCKS
// ROUNDS. "8 304 2" is a full MI300X node, 622,592 threads. "2 1 1" measures the cost of one
// schedule.
#include <cstdlib>
#include <vector>

#include "all_reduce.h"

int main(int argc, char** argv) {
  const int gpus = argc > 1 ? std::atoi(argv[1]) : 2;
  const int blocks = argc > 2 ? std::atoi(argv[2]) : 1;
  const int rounds = argc > 3 ? std::atoi(argv[3]) : 1;
  const size_t bytes = sizeof(int) * blocks * kThreads,
               flag_bytes = sizeof(int) * blocks * kMaxGpus;
  Peers peers{};
  int* output[kMaxGpus];
  for (int gpu = 0; gpu < gpus; ++gpu) {
    hipSetDevice(gpu);
    for (int peer = 0; peer < gpus; ++peer)
      if (peer != gpu) hipDeviceEnablePeerAccess(peer, 0);
    hipExtMallocWithFlags((void**)&peers.input[gpu], bytes, hipDeviceMallocFinegrained);
    hipExtMallocWithFlags((void**)&peers.flags[gpu], flag_bytes, hipDeviceMallocFinegrained);
    hipMalloc(&output[gpu], bytes);
    hipMemset(peers.flags[gpu], 0, flag_bytes);
    hipDeviceSynchronize();
  }
  for (int gpu = 0; gpu < gpus; ++gpu) {
    hipSetDevice(gpu);
    all_reduce<<<blocks, kThreads>>>(peers, output[gpu], gpu, gpus, rounds);
  }
  std::vector<int> result(blocks * kThreads);
  for (int gpu = 0; gpu < gpus; ++gpu) {
    hipSetDevice(gpu);
    hipMemcpy(result.data(), output[gpu], bytes, hipMemcpyDeviceToHost);
    for (int i = 0; i < blocks * kThreads; ++i)
      if (result[i] != gpus * (i + rounds)) return 1;
  }
}
