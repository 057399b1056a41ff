// Sums and maxima over a workgroup's threads.
#pragma once

#include "workgroups.h"

namespace fenceline::kernels::detail {

template <class Value>
struct Scanned {
  Value so_far;  // Up to the calling thread, and with it.
  Value all;
};

// All threads call it, and it is a barrier among them.
template <class Value, class Combine>
__device__ Scanned<Value> scan_workgroup(Value own, Combine combine) {
  __shared__ Value values[kMaxThreads];
  const int thread = Workgroup::index();
  for (int distance = 1;; distance *= 2) {
    const bool is_done = distance >= Workgroup::size();
    values[thread] = own;
    __syncthreads();  // Every value has been written.
    const Value other = values[is_done ? Workgroup::size() - 1 : max(thread - distance, 0)];
    __syncthreads();  // And read, so that the next step or the next scan may overwrite it.
    if (is_done) return {own, other};
    if (thread >= distance) own = combine(other, own);
  }
}

template <class Value>
__device__ Scanned<Value> sum_workgroup(Value own) {
  return scan_workgroup(own, [](Value a, Value b) { return a + b; });
}

}  // namespace fenceline::kernels::detail
