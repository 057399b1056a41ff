// Races between lanes, wavefronts, workgroups and kernels, and their correct twins.
#include "cases.h"

CASE(lanes_without_a_fence, "race/missing-barrier") {
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[64];
    tile[threadIdx.x] = 1;                     // <- lanes_without_a_fence
    out[threadIdx.x] = tile[threadIdx.x ^ 1];  // <- lanes_without_a_fence
  });
}

CASE(lanes_with_a_wave_barrier, "clean") {
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    __shared__ unsigned tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __builtin_amdgcn_wave_barrier();
    out[threadIdx.x] = static_cast<int>(tile[threadIdx.x ^ 1]);
  });
  finish_all();
  assert(out[6] == 7);
}

CASE(a_shuffle_orders_no_memory, "race") {
  int* data = zeros(128);
  launch(0, 1, 64, [=] __device__ {
    data[threadIdx.x] = 1;  // <- a_shuffle_orders_no_memory
    const int other = __shfl_xor(static_cast<int>(threadIdx.x), 1);
    data[64 + threadIdx.x] = data[other];  // <- a_shuffle_orders_no_memory
  });
}

CASE(a_fence_joins_only_one_wavefront, "race/missing-barrier") {
  int* data = zeros(256);
  launch(0, 1, 128, [=] __device__ {
    data[threadIdx.x] = 1;
    __threadfence_block();
    data[128 + threadIdx.x] = data[threadIdx.x ^ 64];  // <- a_fence_joins_only_one_wavefront
  });
}

CASE(second_barrier_missing, "race/missing-barrier") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int tile[128];
    for (int round = 0; round < 2; ++round) {
      tile[threadIdx.x] = round;  // <- second_barrier_missing
      __syncthreads();
      out[threadIdx.x] += tile[127 - threadIdx.x];  // <- second_barrier_missing
    }
  });
}

CASE(one_barrier_missing_for_two_tiles, "race/missing-barrier") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int first[128];
    __shared__ int second[128];
    first[threadIdx.x] = 1;   // <- one_barrier_missing_for_two_tiles
    second[threadIdx.x] = 2;  // <- one_barrier_missing_for_two_tiles
    out[threadIdx.x] = first[127 - threadIdx.x];
    out[threadIdx.x] += second[127 - threadIdx.x];
  });
}

CASE(bare_barrier_orders_nothing, "race") {
  int* data = zeros(256);
  launch(0, 1, 128, [=] __device__ {
    data[threadIdx.x] = 1;
    __builtin_amdgcn_s_barrier();
    data[128 + threadIdx.x] = data[threadIdx.x ^ 64];  // <- bare_barrier_orders_nothing
  });
}

CASE(bare_barrier_between_fences, "clean") {
  int* data = zeros(256);
  launch(0, 1, 128, [=] __device__ {
    data[threadIdx.x] = 1;
    __threadfence();
    __builtin_amdgcn_s_barrier();
    __threadfence_block();
    data[128 + threadIdx.x] = data[threadIdx.x ^ 64];
  });
}

CASE(returned_thread_releases_nothing, "race") {
  int* data = zeros(2);
  launch(0, 1, 128, [=] __device__ {
    if (threadIdx.x == 100) {
      data[0] = 1;  // <- returned_thread_releases_nothing
      return;
    }
    __syncthreads();
    if (threadIdx.x == 0) data[1] = data[0];
  });
}

CASE(equal_values_race_too, "race/no-synchronization") {
  int* data = zeros();
  launch(0, 2, 1, [=] __device__ { *data = 7; });  // <- equal_values_race_too
}

CASE(one_byte_of_overlap, "race") {
  char* bytes = zeros<char>(16);
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 0) *reinterpret_cast<double*>(bytes) = 1;  // <- one_byte_of_overlap
    if (blockIdx.x == 1) memset(bytes + 7, 1, 5);                // <- one_byte_of_overlap
  });
}

CASE(neighbouring_bytes, "clean") {
  char* bytes = zeros<char>(16);
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 0) *reinterpret_cast<double*>(bytes) = 1;
    if (blockIdx.x == 1) memset(bytes + 8, 1, 5);
  });
}

CASE(unused_read_still_races, "race") {
  int* data = zeros();
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 0) *data = 1;
    [[maybe_unused]] const int copy = *data;  // <- unused_read_still_races
  });
}

CASE(conditional_read_is_not_hoisted, "clean") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int shared;
    int own = 0;
    if (threadIdx.x == 0) shared = 1;
    out[threadIdx.x] = threadIdx.x == 0 ? shared : own;
  });
}

CASE(third_reader_of_a_silent_kernel, "race") {
  int* data = zeros(9);
  launch(0, 8, 1, [=] __device__ {
    data[1 + blockIdx.x] = data[0];    // <- third_reader_of_a_silent_kernel
    if (blockIdx.x == 7) data[0] = 1;  // <- third_reader_of_a_silent_kernel
  });
}

CASE(nontemporal_is_plain, "race") {
  int* data = zeros();
  launch(0, 2, 1, [=] __device__ { __builtin_nontemporal_store(1, data); });
}

CASE(plain_read_of_an_atomic_counter, "race") {
  int* data = zeros(2);
  launch(0, 2, 64, [=] __device__ {
    atomicAdd(data, 1);  // <- plain_read_of_an_atomic_counter
    __syncthreads();
    if (blockIdx.x == 0 && threadIdx.x == 0) data[1] = data[0];
  });
}

CASE(histogram, "clean") {
  int* bins = zeros(4);
  launch(0, 16, 256, [=] __device__ {
    __shared__ int local[4];
    if (threadIdx.x < 4) local[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&local[threadIdx.x % 4], 1);
    __syncthreads();
    if (threadIdx.x < 4) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
  });
  finish_all();
  assert(bins[3] == 1024);
}

CASE(agent_atomics_on_two_gpus, "race/scope-too-narrow") {
  int* total = zeros();
  for (int gpu = 0; gpu < 2; ++gpu) {
    launch(gpu, 1, 1, [=] __device__ { atomicAdd(total, 1); });  // <- agent_atomics_on_two_gpus
  }
}

CASE(system_atomics_on_two_gpus, "clean") {
  int* total = zeros();
  for (int gpu = 0; gpu < 2; ++gpu) {
    launch(gpu, 2, 64, [=] __device__ { atomicAdd_system(total, 1); });
  }
  finish_all();
  assert(*total == 256);
}

CASE(last_block_sums, "clean") {
  int* sums = zeros(9);
  auto* arrived = zeros<unsigned>();
  launch(0, 8, 128, [=] __device__ {
    __shared__ bool last;
    if (threadIdx.x == 0) {
      sums[blockIdx.x] = 1;
      __threadfence();
      last = atomicInc(arrived, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    __syncthreads();
    if (last && threadIdx.x < 8) atomicAdd(&sums[8], sums[threadIdx.x]);
  });
  finish_all();
  assert(sums[8] == 8 && *arrived == 0);
}

CASE(atomic_inc_is_relaxed, "race/missing-release") {
  int* data = zeros(3);
  auto* arrived = zeros<unsigned>();
  launch(0, 2, 1, [=] __device__ {
    data[blockIdx.x] = 1;
    if (atomicInc(arrived, 9) == 1) data[2] = data[1 - blockIdx.x];
  });
}

CASE(volatile_warp_reduction, "clean") {
  int* out = zeros();
  launch(0, 1, 128, [=] __device__ {
    __shared__ int tile[128];
    tile[threadIdx.x] = 1;
    __syncthreads();
    volatile int* sums = tile;
    for (unsigned stride = 64; threadIdx.x < 64 && stride > 0; stride /= 2) {
      sums[threadIdx.x] = sums[threadIdx.x] + sums[threadIdx.x + stride];
    }
    if (threadIdx.x == 0) *out = tile[0];
  });
  finish_all();
  assert(*out == 128);
}

CASE(host_reads_before_synchronising, "race/missing-host-dependency") {
  int* data = zeros(2);
  launch(0, 1, 1, [=] __device__ { data[0] = 1; });
  data[1] = data[0];  // <- host_reads_before_synchronising
}

CASE(registered_host_memory, "race/missing-host-dependency") {
  static int data[2];
  (void)hipHostRegister(data, sizeof data, 0);
  int* mapped = data;
  launch(0, 1, 1, [=] __device__ { mapped[0] = 1; });
  data[1] = data[0];  // <- registered_host_memory
}

// The simulator gives the id of the first kernel's LDS to the allocation that follows it.
CASE(signal_before_data_after_lds, "race/signal-before-data") {
  int* flag = zeros(2);
  const hipStream_t producer = new_stream();
  launch(
      0, 1, 1,
      [=] __device__ {
        __shared__ int tile[2];
        tile[flag[1]] = 1;
      },
      producer);
  finish_all();
  int* data = zeros(2);
  launch(
      0, 1, 1,
      [=] __device__ {
        post(flag);
        data[0] = 1;  // <- signal_before_data_after_lds
      },
      producer);
  launch(1, 1, 1, [=] __device__ {
    await(flag);
    data[1] = data[0];  // <- signal_before_data_after_lds
  });
}
