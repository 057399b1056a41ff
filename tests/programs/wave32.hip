// flags: --offload-arch=gfx1030
// Wavefronts of 32 lanes.
#include "cases.h"

CASE(lanes_and_ballots, "clean") {
  hipDeviceProp_t properties;
  (void)hipGetDeviceProperties(&properties, 0);
  assert(properties.warpSize == 32 && std::string(properties.gcnArchName) == "gfx1030");
  int* seen = zeros(1000);
  launch(0, 1, dim3(100, 10), [=] __device__ {
    const unsigned thread = threadIdx.y * 100 + threadIdx.x;
    assert(warpSize == 32 && __lane_id() == thread % 32);
    assert(__popcll(__ballot(1)) == (thread < 992 ? 32 : 8));
    assert(__shfl_xor(static_cast<int>(thread), 5) == static_cast<int>(thread ^ 5));
    ++seen[thread];
    __syncthreads();
    assert(seen[999 - thread] == 1);
  });
}

template <unsigned Partner>
void exchange_after_wave_barrier() {
  launch(0, 1, 1024, [] __device__ {
    __shared__ int slots[1024];
    slots[threadIdx.x] = 1;  // <- code_for_64_lanes
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    if (threadIdx.x >= 960) assert(slots[threadIdx.x ^ Partner] == 1 || Partner == 32);
  });
}

CASE(code_for_32_lanes, "clean") { exchange_after_wave_barrier<16>(); }
CASE(code_for_64_lanes, "race/missing-barrier") { exchange_after_wave_barrier<32>(); }

CASE(last_wavefront_signals, "clean") {
  int* data = zeros(1024);
  int* flag = zeros();
  launch(0, 1, 1024, [=] __device__ {
    data[threadIdx.x] = 1;
    if (threadIdx.x == 1023) post(flag);
  });
  launch(1, 1, 1, [=] __device__ {
    await(flag);
    assert(data[1023] == 1);
  });
}

CASE(lane_patterns, "clean") {
  launch(0, 1, 64, [] __device__ {
    const unsigned lane = __lane_id();
    assert(__builtin_amdgcn_permlanex16(0U, lane, 0x76543210, 0xfedcba98, false, false) ==
           (lane ^ 16));
    assert(__builtin_amdgcn_permlane16(0U, lane, 0x33333333, 0x33333333, false, false) ==
           (lane & 16) + 3);
    assert(__builtin_amdgcn_mov_dpp8(lane, 001234567) == (lane ^ 7));
    assert(__builtin_amdgcn_update_dpp(0U, lane, 0x165, 15, 15, false) == (lane ^ 5));
  });
}
