// Three kernels that cannot be modelled, of which the host launches two.
#include <hip/hip_runtime.h>

__global__ void first(long* place) { asm volatile("s_getpc_b64 %0" : "=s"(*place)); }

template <class T>
__global__ void second(T bits) {
  asm volatile("v_not_b32 %0, %0" : "+v"(bits));
}

__global__ void never() { asm volatile("s_ttracedata"); }

int main() {
  first<<<1, 1>>>(nullptr);
  (void)hipDeviceSynchronize();
  second<<<1, 1>>>(0);
}
