// A code object for loader.hip. Its kernels all take the same arguments.
#include <hip/hip_runtime.h>

__device__ double total = 100;
__managed__ int extra = 1;

extern "C" __global__ void add(char times, double amount) { total += times * amount + extra--; }

extern "C" __global__ void count(char /*times*/, double /*amount*/) {
  __shared__ int last;
  last = static_cast<int>(threadIdx.y);
}

extern "C" __global__ void unknown(char /*times*/, double /*amount*/) {
  long place = 0;
  int bits = 0;
  asm volatile("s_getpc_b64 %0" : "=s"(place));
  asm volatile("v_not_b32 %0, %0" : "+v"(bits));
}

extern "C" __global__ void unwanted() { asm volatile("s_ttracedata"); }
