// What HIP 6 and 7 have added, with Debian's older headers.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/library_types.h>

#include "cases.h"

__global__ void store(int* word, int value) { *word = value; }

CASE(host_names, "clean") {
  int* word = nullptr;
  hipPointerAttribute_t attributes;
  hipDeviceProp_t properties;
  assert(hipExtMallocWithFlags(reinterpret_cast<void**>(&word), 4, hipDeviceMallocUncached) ==
         hipSuccess);
  assert(hipPointerGetAttributes(&attributes, word) == hipSuccess &&
         attributes.type == hipMemoryTypeDevice);
  assert(hipPointerGetAttributes(&attributes, &word) == hipSuccess &&
         attributes.type == hipMemoryTypeUnregistered);
  assert(hipGetDeviceProperties(&properties, 0) == hipSuccess &&
         properties.memoryPoolsSupported == 1);
  const hipLaunchConfig_t shape{.gridDim = 1, .blockDim = 1, .stream = hipStreamLegacy};
  assert(hipLaunchKernelEx(&shape, store, word, 3) == hipSuccess &&
         hipDeviceSynchronize() == hipSuccess);
  assert(*word == 3);
}

CASE(functions_of_a_wavefront, "clean") {
  launch(0, 1, 64, [] __device__ {
    constexpr unsigned long long kAll = ~0ULL;
    const int lane = threadIdx.x;
    assert(__shfl_xor_sync(kAll, lane, 1) == (lane ^ 1) && __ballot_sync(kAll, lane < 3) == 7);
    assert(__match_any_sync(kAll, lane / 32) == 0xffffffffULL << lane / 32 * 32);
    assert(__reduce_add_sync(kAll, lane) == 2016 && __reduce_max_sync(kAll, -lane) == 0);
    if (lane < 2) assert(__activemask() == 3);
  });
}

CASE(syncwarp_orders_lanes, "clean") {
  launch(0, 1, 64, [] __device__ {
    __shared__ unsigned tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncwarp();
    assert(tile[threadIdx.x ^ 1] == (threadIdx.x ^ 1));
  });
}

CASE(narrow_floats, "clean") {
  launch(0, 1, 1, [] __device__ {
    assert(__bfloat16_as_ushort(__float2bfloat16(1.00390625F)) == 0x3f80);
    assert(__bfloat162float(__hadd2({1, 2}, __hip_bfloat162{3, 4}).y) == 6);
    assert(__hip_fp8_e4m3(1).__x == 0x38 && __hip_fp8_e4m3_fnuz(1).__x == 0x40);
    assert(float{__hip_fp8_e4m3(1e6F)} == 448 && float{__hip_fp8_e5m2_fnuz(-1e6F)} == -57344);
    assert(__half2float(hrcp(__half(4.F))) == 0.25F);
  });
}

CASE(pairs_of_narrow_floats, "clean") {
  auto* halves = zeros<__half>(2);
  auto* pair = zeros<__hip_bfloat162>();
  launch(0, 1, 64, [=] __device__ {
    const float lane = threadIdx.x;
    const __half2 other = __shfl_xor(__floats2half2_rn(lane, -lane), 1);
    assert(__half2float(__hmax(__low2half(other), __high2half(other))) == (threadIdx.x ^ 1));
    assert(static_cast<float4>(__hip_fp8x4_e4m3(make_float4(1, 2, 3, 4))).w == 4);
    assert(float{hsqrt(__hip_bfloat16(9))} == 3 && HIP_FP8_TYPE_FNUZ == 1);
    unsafeAtomicAdd(&halves[threadIdx.x % 2], __half(1.F));
    unsafeAtomicAdd(pair, __hip_bfloat162{1, 2});
  });
  finish_all();
  assert(__half2float(halves[1]) == 32 && float{pair->y} == 128 && HIP_R_16BF == 14);
}
