// Contexts. On AMD, a context is a GPU.
#include "sim/runtime/hip/call.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

constexpr uintptr_t kFirstContext = 0x100;

const GpuContext* gpu_of(Call& call, hipCtx_t handle) {
  const uintptr_t ordinal = std::bit_cast<uintptr_t>(handle) - kFirstContext;
  return call.context(ordinal < MachineOptions::kMaxGpus ? static_cast<int>(ordinal) : -1,
                      hipErrorInvalidContext);
}

}  // namespace

hipCtx_t hip::context_handle(DeviceId gpu) {
  return std::bit_cast<hipCtx_t>(kFirstContext + raw(gpu));
}

FENCELINE_EXPORT hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  Call call(__func__, kQuery);
  return call.give(context, hip::context_handle(call.host.device));
}

FENCELINE_EXPORT hipError_t hipCtxSetCurrent(hipCtx_t context) {
  Call call(__func__, kQuery);
  if (const GpuContext* found = context ? gpu_of(call, context) : nullptr)
    call.host.device = found->gpu.id;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipCtxGetDevice(hipDevice_t* device) {
  Call call(__func__, kQuery);
  return call.give(device, call.ordinal_of(call.host.device));
}

FENCELINE_EXPORT hipError_t hipCtxCreate(hipCtx_t* context, unsigned /*flags*/,
                                         hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* found = call.context(ordinal, hipErrorInvalidValue);
  if (found && call.give(context, hip::context_handle(found->gpu.id)) == hipSuccess)
    call.host.device = found->gpu.id;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipCtxDestroy(hipCtx_t context) {
  Call call(__func__, kQuery);
  if (call.require_given({context})) gpu_of(call, context);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* found = call.context(ordinal);
  return found ? call.give(context, hip::context_handle(found->gpu.id)) : call.error;
}

FENCELINE_EXPORT hipError_t hipDevicePrimaryCtxRelease(hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  call.context(ordinal);
  return call.error;
}
