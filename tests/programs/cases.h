// Lets one program hold many test cases, so that it is compiled once. The first argument picks one.
//
// CASE(name, "expectation") is read by tests/end_to_end/programs_test.cpp. The expectation is
// "clean", or the kind of the one finding and optionally "/cause", followed by any flags for the
// check. The finding must name every line whose comment has "<-" and the case's name, and blame it
// if a "!" follows the name. A last word "hardware=VERDICT/DETAIL..." gives the verdict on MI300X
// with its mechanism, reason or assumptions, and a "!" if the stale value fails the program.
// A file's first line may give the compiler's flags, after "// flags: ".
#pragma once

#include <hip/hip_runtime.h>

#include <cassert>
#include <map>
#include <string>
#include <vector>

inline std::map<std::string, void (*)()>& cases() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define CASE(name, expectation)                                             \
  static void name();                                                       \
  static const bool name##_is_listed = cases().emplace(#name, name).second; \
  static void name()

// NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once.
int main(int /*argc*/, char** argv) { cases().at(argv[1])(); }

constexpr int kRelaxed = __ATOMIC_RELAXED;
constexpr int kAcquire = __ATOMIC_ACQUIRE;
constexpr int kRelease = __ATOMIC_RELEASE;
constexpr int kAgent = __HIP_MEMORY_SCOPE_AGENT;
constexpr int kSystem = __HIP_MEMORY_SCOPE_SYSTEM;

template <int Order = kRelease, int Scope = kSystem>
__host__ __device__ void post(int* flag, int value = 1) {
  __hip_atomic_store(flag, value, Order, Scope);
}

template <int Order = kAcquire, int Scope = kSystem>
__host__ __device__ int peek(int* flag) {
  return __hip_atomic_load(flag, Order, Scope);
}

template <int Order = kAcquire, int Scope = kSystem>
__host__ __device__ void await(int* flag, int value = 1) {
  while (__hip_atomic_load(flag, Order, Scope) < value) {
  }
}

template <class Body>
__global__ void kernel(Body body) {
  body();
}

// Launches a device lambda on a GPU's null stream, or on `stream`.
template <class Body>
void launch(int gpu, dim3 blocks, dim3 threads, Body body, hipStream_t stream = nullptr) {
  (void)hipSetDevice(gpu);
  kernel<<<blocks, threads, 0, stream>>>(body);
}

constexpr int kGpus = 3;

inline void finish_all() {
  for (int gpu = kGpus - 1; gpu >= 0; --gpu) {
    (void)hipSetDevice(gpu);
    (void)hipDeviceSynchronize();
  }
}

// Zeroed, fine-grained memory on GPU 0 that the first GPUs and the host may all use.
template <class T = int>
T* zeros(size_t count = 1) {
  for (int gpu = kGpus - 1; gpu >= 0; --gpu) {
    (void)hipSetDevice(gpu);
    if (gpu != 0) (void)hipDeviceEnablePeerAccess(0, 0);
  }
  void* memory = nullptr;
  (void)hipExtMallocWithFlags(&memory, count * sizeof(T), hipDeviceMallocFinegrained);
  (void)hipMemset(memory, 0, count * sizeof(T));
  (void)hipDeviceSynchronize();
  return static_cast<T*>(memory);
}

inline hipStream_t new_stream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream = nullptr;
  (void)hipStreamCreateWithFlags(&stream, flags);
  return stream;
}
