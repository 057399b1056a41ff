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

CASE(stack_of_contexts, "clean") {
  hipCtx_t first = nullptr;
  hipCtx_t second = nullptr;
  hipCtx_t top = nullptr;
  int gpu = -1;
  assert(hipCtxCreate(&second, 0, 1) == hipSuccess && hipGetDevice(&gpu) == hipSuccess && gpu == 0);
  assert(hipCtxGetCurrent(&first) == hipSuccess && hipCtxPushCurrent(second) == hipSuccess);
  assert(hipCtxPopCurrent(&top) == hipSuccess && top == second);
  assert(hipGetDevice(&gpu) == hipSuccess && gpu == 1);
  assert(hipCtxSetCurrent(first) == hipSuccess && hipCtxDestroy(first) == hipSuccess);
  assert(hipCtxPopCurrent(&top) == hipErrorInvalidContext);
  assert(hipCtxPushCurrent(nullptr) == hipErrorInvalidContext);
}

CASE(calls_by_name, "clean") {
  void* found = nullptr;
  hipDriverProcAddressQueryResult status;
  hipDeviceProp_t properties;
  assert(hipGetProcAddress("hipGetDeviceProperties", &found, 600, 0, &status) == hipSuccess);
  assert(reinterpret_cast<decltype(&hipGetDeviceProperties)>(found)(&properties, 0) == hipSuccess);
  assert(properties.warpSize == 64 && status == HIP_GET_PROC_ADDRESS_SUCCESS);
  assert(hipGetProcAddress("malloc", &found, 600, 0, &status) == hipErrorInvalidValue);
  assert(status == HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

CASE(call_by_name_that_is_not_modelled, "unsupported") {
  void* found = nullptr;
  (void)hipGetProcAddress("hipCreateTextureObject", &found, 600, 0, nullptr);
}

CASE(copy_node_from_the_drivers_parameters, "clean") {
  int* words = zeros(3);
  words[0] = 7;
  HIP_MEMCPY3D box{.srcMemoryType = hipMemoryTypeDevice,
                   .srcDevice = words,
                   .dstMemoryType = hipMemoryTypeDevice,
                   .dstDevice = words + 1,
                   .WidthInBytes = sizeof(int),
                   .Height = 1,
                   .Depth = 1};
  hipCtx_t context = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  hipGraphExec_t executable = nullptr;
  assert(hipCtxGetCurrent(&context) == hipSuccess && hipGraphCreate(&graph, 0) == hipSuccess);
  assert(hipDrvGraphAddMemcpyNode(&node, graph, nullptr, 0, &box, nullptr) == hipErrorInvalidValue);
  assert(hipDrvGraphAddMemcpyNode(&node, graph, nullptr, 0, &box, context) == hipSuccess);
  assert(hipGraphInstantiateWithFlags(&executable, graph, 0) == hipSuccess);
  box.dstDevice = words + 2;
  assert(hipDrvGraphExecMemcpyNodeSetParams(executable, node, &box, context) == hipSuccess);
  assert(hipGraphLaunch(executable, nullptr) == hipSuccess && hipDeviceSynchronize() == hipSuccess);
  assert(words[1] == 0 && words[2] == 7);
}
