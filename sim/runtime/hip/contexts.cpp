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

void pop_if_any(Call& call) {
  if (!call.thread.contexts.empty()) call.thread.contexts.pop_back();
}

hipError_t push(Call& call, hipCtx_t context) {
  if (const GpuContext* found = gpu_of(call, context)) {
    call.host.device = found->gpu.id;
    call.thread.contexts.push_back(context);
  }
  return call.error;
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
  pop_if_any(call);
  return context ? push(call, context) : hipSuccess;
}

FENCELINE_EXPORT hipError_t hipCtxPushCurrent(hipCtx_t context) {
  Call call(__func__, kQuery);
  return push(call, context);
}

// Unlike CUDA's, neither this nor hipCtxCreate changes the current GPU.
FENCELINE_EXPORT hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  Call call(__func__, kQuery);
  if (call.require(!call.thread.contexts.empty(), "no context has been pushed",
                   hipErrorInvalidContext))
    call.give_if_wanted(context, call.thread.contexts.back());
  pop_if_any(call);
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
    call.thread.contexts.push_back(*context);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipCtxDestroy(hipCtx_t context) {
  Call call(__func__, kQuery);
  if (call.require_given({context}) && gpu_of(call, context) && !call.thread.contexts.empty() &&
      call.thread.contexts.back() == context)
    call.thread.contexts.pop_back();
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
