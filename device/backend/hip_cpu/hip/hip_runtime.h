// HIP-CPU, with its runtime calls replaced: it has one device, and its streams cannot run kernels
// side by side. Its types, its built-in variables and its executor of workgroups stay.
#pragma once

#include_next <hip/hip_runtime.h>

#include "../graphs.h"
#include "sim/threaded/calls.h"

enum hipDeviceAttribute_t {
  hipDeviceAttributeFineGrainSupport,
  hipDeviceAttributeMaxSharedMemoryPerBlock,
  hipDeviceAttributeMultiprocessorCount
};
constexpr unsigned hipDeviceMallocFinegrained = 1;

namespace fenceline::hip_cpu {

void launch(const char* name, dim3 grid, dim3 block, size_t lds_bytes, hipStream_t stream,
            std::function<void()> kernel);
hipError_t launch_by_address(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t lds_bytes, hipStream_t stream);

inline threaded::Stream* own(hipStream_t stream) {
  return reinterpret_cast<threaded::Stream*>(stream);
}
inline threaded::Event* own(hipEvent_t event) { return reinterpret_cast<threaded::Event*>(event); }

template <class Out, class Value>
hipError_t give(Out* out, Value value) {
  *out = std::bit_cast<Out>(value);
  return hipSuccess;
}

template <class T>
hipError_t allocate(T** memory, size_t bytes) {
  *memory = static_cast<T*>(threaded::allocate(bytes));
  return *memory ? hipSuccess : hipErrorOutOfMemory;
}

template <auto Call, class... Arguments>
hipError_t call(Arguments... arguments) {
  Call(arguments...);
  return hipSuccess;
}

template <class Handle>
hipError_t wait_for(Handle handle) {
  threaded::synchronize(own(handle));
  return hipSuccess;
}

template <class Kernel>
hipError_t occupancy(int* count, Kernel /*kernel*/, int /*threads*/, size_t /*lds_bytes*/) {
  return give(count, threaded::kWorkgroupsPerUnit);
}

inline hipError_t count_gpus(int* count) { return give(count, threaded::kGpus); }
inline hipError_t get_gpu(int* gpu) { return give(gpu, threaded::current_gpu()); }
inline hipError_t set_gpu(int gpu) {
  if (gpu < 0 || gpu >= threaded::kGpus) return hipErrorInvalidValue;
  return call<threaded::set_gpu>(gpu);
}
inline hipError_t enable_peer(int /*gpu*/, unsigned /*flags*/) { return hipSuccess; }
inline hipError_t get_attribute(int* value, hipDeviceAttribute_t which, int /*gpu*/) {
  if (which == hipDeviceAttributeFineGrainSupport) return give(value, 1);
  return give(value, which == hipDeviceAttributeMultiprocessorCount ? threaded::kComputeUnits
                                                                    : threaded::kLdsBytes);
}
inline hipError_t last_error() { return hipSuccess; }
inline hipError_t allocate_with(void** memory, size_t bytes, unsigned /*flags*/) {
  return allocate(memory, bytes);
}
inline hipError_t deallocate(void* memory) { return call<threaded::deallocate>(memory); }
inline hipError_t copy(void* to, const void* from, size_t bytes, hipMemcpyKind /*kind*/,
                       hipStream_t stream = nullptr) {
  return enqueue(stream, [=](hipStream_t in) { threaded::copy(to, from, bytes, own(in)); });
}
inline hipError_t fill_rows(void* to, size_t pitch, int byte, size_t width, size_t height,
                            hipStream_t stream) {
  return enqueue(stream,
                 [=](hipStream_t in) { threaded::fill(to, pitch, byte, width, height, own(in)); });
}
inline hipError_t fill(void* to, int byte, size_t bytes, hipStream_t stream = nullptr) {
  return fill_rows(to, 0, byte, bytes, 1, stream);
}
inline hipError_t make_stream(hipStream_t* stream, unsigned flags) {
  return flags == hipStreamNonBlocking ? give(stream, threaded::make_stream())
                                       : hipErrorInvalidValue;
}
inline hipError_t retire_stream(hipStream_t stream) {
  return call<threaded::retire_stream>(own(stream));
}
inline hipError_t wait_in(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  if (is_captured(stream)) return hipErrorInvalidValue;
  return call<threaded::wait_in>(own(stream), own(event));
}
inline hipError_t make_event(hipEvent_t* event, unsigned /*flags*/) {
  return give(event, threaded::make_event());
}
inline hipError_t destroy(hipEvent_t event) { return call<threaded::destroy>(own(event)); }
inline hipError_t record(hipEvent_t event, hipStream_t stream = nullptr) {
  if (is_captured(stream)) return hipErrorInvalidValue;
  return call<threaded::record>(own(event), own(stream));
}
inline hipError_t synchronize_gpu() { return call<threaded::synchronize_gpu>(); }

}  // namespace fenceline::hip_cpu

#define hipDeviceEnablePeerAccess fenceline::hip_cpu::enable_peer
#define hipDeviceGetAttribute fenceline::hip_cpu::get_attribute
#define hipDeviceSynchronize fenceline::hip_cpu::synchronize_gpu
#define hipEventCreateWithFlags fenceline::hip_cpu::make_event
#define hipEventDestroy fenceline::hip_cpu::destroy
#define hipEventRecord fenceline::hip_cpu::record
#define hipEventSynchronize fenceline::hip_cpu::wait_for<hipEvent_t>
#define hipExtMallocWithFlags fenceline::hip_cpu::allocate_with
#define hipFree fenceline::hip_cpu::deallocate
#define hipGetDevice fenceline::hip_cpu::get_gpu
#define hipGetDeviceCount fenceline::hip_cpu::count_gpus
#define hipGetLastError fenceline::hip_cpu::last_error
#define hipLaunchKernel fenceline::hip_cpu::launch_by_address
#define hipMalloc fenceline::hip_cpu::allocate
#define hipMemcpy fenceline::hip_cpu::copy
#define hipMemcpyAsync fenceline::hip_cpu::copy
#define hipMemset fenceline::hip_cpu::fill
#define hipMemset2DAsync fenceline::hip_cpu::fill_rows
#define hipMemsetAsync fenceline::hip_cpu::fill
#define hipOccupancyMaxActiveBlocksPerMultiprocessor fenceline::hip_cpu::occupancy
#define hipSetDevice fenceline::hip_cpu::set_gpu
#define hipStreamCreateWithFlags fenceline::hip_cpu::make_stream
#define hipStreamDestroy fenceline::hip_cpu::retire_stream
#define hipStreamSynchronize fenceline::hip_cpu::wait_for<hipStream_t>
#define hipStreamWaitEvent fenceline::hip_cpu::wait_in

// Its memory is one process's own.
struct hipIpcMemHandle_t {};
constexpr unsigned hipIpcMemLazyEnablePeerAccess = 1;
inline hipError_t hipDeviceGetPCIBusId(char* /*address*/, int /*size*/, int /*gpu*/) {
  return hipErrorInvalidValue;
}
inline hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* /*handle*/, void* /*memory*/) {
  return hipErrorInvalidValue;
}
inline hipError_t hipIpcOpenMemHandle(void** /*memory*/, hipIpcMemHandle_t /*handle*/,
                                      unsigned /*flags*/) {
  return hipErrorInvalidValue;
}
inline hipError_t hipIpcCloseMemHandle(void* /*memory*/) { return hipErrorInvalidValue; }

#undef hipLaunchKernelGGL
#define hipLaunchKernelGGL(kernel, grid, block, lds_bytes, stream, ...)                       \
  fenceline::hip_cpu::launch(#kernel, grid, block, lds_bytes, stream,                         \
                             [=, arguments = std::make_tuple(__VA_ARGS__)] {                  \
                               std::apply([&](auto... each) { kernel(each...); }, arguments); \
                             })

// HIP-CPU's own barrier only passes to the next fiber, and so relies on nobody waiting otherwise.
#define __syncthreads fenceline::threaded::sync_workgroup
#define __threadfence_system() fenceline::threaded::fence(fenceline::threaded::OrderCode::kSeqCst)

// The checkers would not see what these do, so a program that uses one does not compile.
#pragma GCC poison hipCtxCreate hipCtxDestroy hipDeviceCanAccessPeer hipDeviceDisablePeerAccess
#pragma GCC poison hipDeviceGetLimit hipDeviceReset hipDriverGetVersion hipEventElapsedTime
#pragma GCC poison hipFreeAsync hipFuncGetAttributes hipGetDeviceProperties hipGetSymbolAddress
#pragma GCC poison hipGetSymbolSize hipHostFree hipHostGetDevicePointer hipHostMalloc
#pragma GCC poison hipHostRegister hipHostUnregister hipInit hipMallocAsync hipMallocManaged
#pragma GCC poison hipMallocPitch hipMemGetInfo hipMemcpy2D hipMemcpy2DAsync hipMemcpyDtoH
#pragma GCC poison hipMemcpyFromSymbol hipMemcpyFromSymbolAsync hipMemcpyHtoD hipMemcpyToSymbol
#pragma GCC poison hipMemcpyToSymbolAsync hipMemsetD16 hipMemsetD16Async hipMemsetD32
#pragma GCC poison hipMemsetD32Async hipMemsetD8 hipMemsetD8Async hipModuleGetFunction
#pragma GCC poison hipModuleGetGlobal hipModuleLaunchKernel hipModuleLoad
#pragma GCC poison hipOccupancyMaxPotentialBlockSize hipPeekAtLastError hipRuntimeGetVersion
#pragma GCC poison hipSetDeviceFlags hipStreamQuery hipStreamCreate hipEventCreate
#pragma GCC poison atomicAdd atomicSub atomicExch atomicCAS atomicMin atomicMax atomicAnd atomicOr
#pragma GCC poison atomicXor atomicInc atomicDec __threadfence __threadfence_block __ballot
#pragma GCC poison __all __any __shfl __shfl_up __shfl_down __shfl_xor
