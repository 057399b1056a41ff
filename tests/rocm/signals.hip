// Kernels whose gfx942 assembly tests/end_to_end/rocm_test.cpp reads.
#include <fenceline/device/shmem.h>

using namespace fenceline::device;

extern "C" {

__global__ void put_signal(Heap heap, const float* source, float* inbox, size_t count,
                           uint64_t* flag, Rank to) {
  shmem::put_signal(heap, Workgroup{}, source, inbox, count, flag, 1, shmem::Signal::kSet, to);
}

__global__ void add_signal(Heap heap, uint64_t* flag, Rank to) {
  shmem::signal_op(heap, Thread{}, flag, 1, shmem::Signal::kAdd, to);
}

__global__ void fence_then_flag(Heap heap, int* flag, Rank to) {
  shmem::fence(Thread{});
  atomic_store<Order::kRelaxed>(heap, flag, 1, to);
}

__global__ void wait_then_read(Heap heap, const uint64_t* flag, const float* inbox, float* out) {
  shmem::wait_until(heap, Workgroup{}, flag, shmem::Compare::kEqual, 1);
  out[threadIdx.x] = inbox[threadIdx.x];
}

__global__ void default_atomic(Heap heap, int* word, Rank on) { atomic_add(heap, word, 1, on); }

__global__ void narrow_atomic(Heap heap, int* word) {
  atomic_add<Order::kAcqRel, Scope::kAgent>(heap, word, 1, heap.rank);
}

__global__ void put_tile(Heap heap, Tile<const Half> source, Tile<Half> inbox, Rank to) {
  put(heap, Workgroup{}, source, inbox, to);
}
}
