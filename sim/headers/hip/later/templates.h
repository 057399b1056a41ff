// The C++ forms of later calls.
#pragma once

template <class... Parameters>
hipError_t fenceline_launch_with(const hipLaunchConfig_t* shape, const void* kernel,
                                 Parameters... arguments) {
  void* pointers[] = {&arguments..., nullptr};
  return hipLaunchKernelExC(shape, kernel, pointers);
}

template <class... Parameters, class... Arguments>
hipError_t hipLaunchKernelEx(const hipLaunchConfig_t* shape, void (*kernel)(Parameters...),
                             Arguments&&... arguments) {
  return fenceline_launch_with<Parameters...>(shape, reinterpret_cast<const void*>(kernel),
                                              static_cast<Arguments&&>(arguments)...);
}

template <class T>
hipError_t hipHostAlloc(T** pointer, size_t size, unsigned flags = hipHostAllocDefault) {
  return hipHostMalloc(reinterpret_cast<void**>(pointer), size, flags);
}

inline hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event) {
  return hipStreamWaitEvent(stream, event, 0);
}
