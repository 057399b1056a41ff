// What a translated litmus test is made of, and how it is run. Generated programs include this.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>

#include "tests/conformance/litmus_variant.h"

constexpr int kMaxThreads = 8;
constexpr int kMaxRegisters = 16;
constexpr int kMaxLocations = 8;
constexpr int kLocationInts = 4;

enum LitmusScope { kWorkItem, kWorkgroup, kDevice, kAll };

constexpr int hip_scope(LitmusScope scope, Variant variant) {
  if (scope == kWorkItem) return __HIP_MEMORY_SCOPE_SINGLETHREAD;
  const int level = scope + (variant == kLifted ? 1 : 0);
  if (level == kWorkgroup) return __HIP_MEMORY_SCOPE_WORKGROUP;
  return level == kDevice ? __HIP_MEMORY_SCOPE_AGENT : __HIP_MEMORY_SCOPE_SYSTEM;
}

template <int Order, int Failure, int Scope>
__device__ int litmus_cas(int* word, int expected, int desired) {
  __hip_atomic_compare_exchange_strong(word, &expected, desired, Order, Failure, Scope);
  return expected;
}

// These expand inside a kernel whose template parameter is V.
#define LOAD(p, order, scope) __hip_atomic_load(p, order, hip_scope(scope, V))
#define STORE(p, value, order, scope) __hip_atomic_store(p, value, order, hip_scope(scope, V))
#define ADD(p, value, order, scope) __hip_atomic_fetch_add(p, value, order, hip_scope(scope, V))
#define EXCHANGE(p, value, order, scope) __hip_atomic_exchange(p, value, order, hip_scope(scope, V))
#define CAS(p, expected, desired, order, failure, scope) \
  litmus_cas<order, failure, hip_scope(scope, V)>(p, expected, desired)
#define FENCE(order, scope)                                                                   \
  (hip_scope(scope, V) == __HIP_MEMORY_SCOPE_WORKGROUP                                        \
       ? __builtin_amdgcn_fence(order, "workgroup")                                           \
   : hip_scope(scope, V) == __HIP_MEMORY_SCOPE_AGENT ? __builtin_amdgcn_fence(order, "agent") \
                                                     : __builtin_amdgcn_fence(order, ""))
#define READ(p) (V == kPlainAsRelaxed ? __atomic_load_n(p, __ATOMIC_RELAXED) : *(p))
#define WRITE(p, value) \
  (V == kPlainAsRelaxed ? __atomic_store_n(p, value, __ATOMIC_RELAXED) : void(*(p) = (value)))

struct LitmusMemory {
  int locations[kMaxLocations][kLocationInts];
  int registers[kMaxThreads][kMaxRegisters];
};

// Which test thread each wavefront of each workgroup plays, plus one.
struct Cast {
  int parts[kMaxThreads][kMaxThreads];
};

using LitmusKernel = void (*)(LitmusMemory*, Cast);

struct LitmusCase {
  LitmusKernel kernels[3];
  std::vector<std::pair<int, int>> places;  // Each thread's GPU and workgroup.
  std::vector<int> initial;
  bool (*outcome)(const LitmusMemory&);
};

// A test thread is the first lane of a wavefront of its own.
__device__ inline int part_of(const Cast& cast) {
  return threadIdx.x % 64 == 0 ? cast.parts[blockIdx.x][threadIdx.x / 64] - 1 : -1;
}

inline void run_litmus(const LitmusCase& test, Variant variant, const char* log) {
  std::map<int, Cast> casts;
  dim3 blocks;
  dim3 threads;
  for (int thread = 0; thread < static_cast<int>(test.places.size()); ++thread) {
    auto [gpu, workgroup] = test.places[thread];
    if (variant == kLifted) gpu = std::exchange(workgroup, thread);
    int* const parts = casts[gpu].parts[workgroup];
    const auto wave = std::find(parts, parts + kMaxThreads, 0) - parts;
    parts[wave] = thread + 1;
    blocks.x = std::max<unsigned>(blocks.x, workgroup + 1);
    threads.x = std::max<unsigned>(threads.x, 64 * wave + 1);
  }

  LitmusMemory* memory = nullptr;
  (void)hipHostMalloc(&memory, sizeof *memory, hipHostMallocCoherent);
  *memory = {};
  for (size_t i = 0; i < test.initial.size(); ++i) memory->locations[i][0] = test.initial[i];
  for (const auto& [gpu, cast] : casts) {
    (void)hipSetDevice(gpu);
    test.kernels[variant]<<<blocks, threads>>>(memory, cast);
  }
  for (const auto& [gpu, cast] : casts) {
    (void)hipSetDevice(gpu);
    (void)hipDeviceSynchronize();
  }
  FILE* file = std::fopen(log, "a");
  std::fputc(test.outcome(*memory) ? '1' : '0', file);
  std::fclose(file);
}
