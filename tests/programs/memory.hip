// Bounds, lifetimes, permissions and uninitialised memory.
#include <emmintrin.h>
#include <hip/hip_fp16.h>

#include "cases.h"

template <class T = int>
T* fresh(size_t count) {
  T* memory = nullptr;
  (void)hipMalloc(&memory, count * sizeof(T));
  return memory;
}

CASE(last_byte, "clean") {
  char* bytes = fresh<char>(13);
  launch(0, 1, 13, [=] __device__ { bytes[threadIdx.x] = 1; });
}

CASE(one_byte_past, "out-of-bounds/past-end") {
  char* bytes = fresh<char>(13);
  launch(0, 1, 14, [=] __device__ { bytes[threadIdx.x] = 1; });  // <- one_byte_past
}

CASE(straddles_the_end, "out-of-bounds/past-end") {
  auto* words = reinterpret_cast<int4*>(fresh(7));
  launch(0, 1, 2, [=] __device__ { words[threadIdx.x] = make_int4(1, 2, 3, 4); });
}

CASE(before_the_start, "out-of-bounds/before-start") {
  int* words = zeros(4);
  launch(0, 1, 1, [=] __device__ { words[0] = words[-1]; });
}

CASE(one_shared_array_into_the_next, "out-of-bounds") {
  int* out = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    __shared__ int first[8];
    __shared__ int second[1024];
    first[out[0] + 400] = 1;  // <- one_shared_array_into_the_next
    second[0] = 1;
    out[1] = second[0];
  });
}

__global__ void fill_dynamic_lds() {
  extern __shared__ int tile[];
  tile[threadIdx.x] = 1;  // <- dynamic_lds_too_small
}
CASE(dynamic_lds_fits, "clean") { fill_dynamic_lds<<<1, 64, 256>>>(); }
CASE(dynamic_lds_too_small, "out-of-bounds") { fill_dynamic_lds<<<1, 64, 255>>>(); }

CASE(local_array, "out-of-bounds") {
  int* out = zeros(5);
  launch(0, 1, 5, [=] __device__ {
    const int local[4] = {1, 2, 3, static_cast<int>(blockIdx.x)};
    out[threadIdx.x] = local[threadIdx.x];  // <- local_array
  });
}

CASE(empty_fill_past_a_local_array, "clean") {
  int* words = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    unsigned char local[4] = {};
    __builtin_memset(local + 8 + words[0], 1, words[0]);
    words[1] = local[words[0]];
  });
}

CASE(empty_copy_past_a_local_array, "clean") {
  int* data = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    int local[4] = {};
    __builtin_memcpy(local + 100 + data[0], data, data[0]);
    data[1] = local[data[0]];
  });
}

struct Four {
  int values[4];
};
__global__ void pick(Four four, int* out) {
  out[threadIdx.x] = four.values[threadIdx.x];  // <- argument_array
}
CASE(argument_array, "out-of-bounds") { pick<<<1, 5>>>({}, zeros(5)); }

__global__ void change_own_copy(Four four) {
  four.values[threadIdx.x] += 10;
  __syncthreads();
  assert(four.values[threadIdx.x ^ 1] == static_cast<int>(threadIdx.x ^ 1));
}
CASE(each_thread_has_its_own_argument, "clean") { change_own_copy<<<1, 4>>>({{0, 1, 2, 3}}); }

__device__ int table[4];
CASE(device_variable, "out-of-bounds") {
  launch(0, 1, 5, [] __device__ { table[threadIdx.x] = 1; });  // <- device_variable
}

CASE(host_overruns_pinned_memory, "out-of-bounds") {
  int* pinned = nullptr;
  (void)hipHostMalloc(&pinned, 4 * sizeof(int));
  for (int i = 0; i <= 4; ++i) pinned[i] = i;  // <- host_overruns_pinned_memory
}

CASE(copy_too_long, "out-of-bounds") {
  int host[8] = {};
  (void)hipMemcpy(fresh(4), host, sizeof host, hipMemcpyHostToDevice);  // <- copy_too_long
}

CASE(launch_after_free, "use-after-free/freed") {
  int* words = fresh(1);
  (void)hipFree(words);                             // <- launch_after_free
  launch(0, 1, 1, [=] __device__ { *words = 1; });  // <- launch_after_free
}

CASE(free_waits_for_its_own_gpu, "clean") {
  int* words = fresh(1);
  launch(0, 1, 1, [=] __device__ { *words = 1; }, new_stream());
  (void)hipFree(words);
}

CASE(free_does_not_wait_for_a_peer, "use-after-free") {
  int* words = zeros();
  launch(1, 1, 1, [=] __device__ { *words = 1; });
  (void)hipFree(words);  // <- free_does_not_wait_for_a_peer
}

CASE(null_pointer, "invalid-access/null-pointer") {
  int** pointers = zeros<int*>();
  launch(0, 1, 1, [=] __device__ { **pointers = 1; });  // <- null_pointer
}

CASE(pageable_host_memory, "invalid-access/wild-pointer") {
  int on_stack = 0;
  int* pointer = &on_stack;
  launch(0, 1, 1, [=] __device__ { *pointer = 1; });
  finish_all();
}

CASE(peer_without_access, "invalid-access/no-peer-access") {
  int* words = fresh(1);
  launch(1, 1, 1, [=] __device__ { *words = 1; });
}

CASE(misaligned_atomic, "invalid-access/misaligned") {
  char* bytes = zeros<char>(8);
  launch(0, 1, 1, [=] __device__ { atomicAdd(reinterpret_cast<int*>(bytes + 2), 1); });
}

CASE(never_written, "uninitialized") {
  int* words = fresh(2);
  launch(0, 1, 1, [=] __device__ { words[0] = words[1] + 1; });  // <- never_written
}

CASE(flushed_but_never_written, "uninitialized") {
  int* words = nullptr;
  (void)hipHostMalloc(&words, 2 * sizeof(int));
  _mm_clflush(words);
  launch(0, 1, 1, [=] __device__ { words[0] = words[1] + 1; });  // <- flushed_but_never_written
}

CASE(half_written, "uninitialized") {
  int* words = fresh(2);
  (void)hipMemset(words, 0, 6);
  launch(0, 1, 1, [=] __device__ { words[0] = words[1] + 1; });
}

CASE(accumulator_not_zeroed, "uninitialized") {
  int* total = fresh(1);
  launch(0, 1, 64, [=] __device__ { atomicAdd(total, 1); });
}

CASE(lds_never_written, "uninitialized") {
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[64];
    if (threadIdx.x < 63) tile[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = 2 * tile[63 - threadIdx.x];  // <- lds_never_written
  });
}

CASE(copies_carry_it, "uninitialized") {
  int* from = fresh(2);
  int* to = zeros(2);
  (void)hipMemset(from, 0, sizeof(int));
  (void)hipMemcpy(to, from, 2 * sizeof(int), hipMemcpyDeviceToDevice);
  launch(0, 1, 1, [=] __device__ { from[0] = to[0] + 1; });
  launch(0, 1, 1, [=] __device__ { from[0] = to[1] + 1; });  // <- copies_carry_it
}

struct Padded {
  char tag;
  int value;
  unsigned low : 3;
  unsigned high : 5;
};
__device__ __noinline__ int sum_of(Padded one) { return one.tag + one.value + one.low; }

CASE(padding_and_bit_fields, "clean") {
  auto* records = fresh<Padded>(2);
  launch(0, 1, 1, [=] __device__ {
    records[0].tag = 1;
    records[0].value = 2;
    records[0].low = 3;
    records[1] = records[0];
    assert(sum_of(records[1]) == 6);
  });
}

CASE(vector_and_memcpy_carry_it, "uninitialized") {
  auto* vectors = fresh<int4>(3);
  (void)hipMemset(vectors, 0, 3 * sizeof(int));
  launch(0, 1, 1, [=] __device__ {
    vectors[1] = vectors[0];
    memcpy(&vectors[2].x, &vectors[1].x, sizeof(int4));
    vectors[0].x = vectors[2].z + 1;
    vectors[0].y = vectors[2].w + 1;  // <- vector_and_memcpy_carry_it
  });
}

CASE(halves_never_written, "uninitialized") {
  auto* halves = fresh<__half>(3);
  launch(0, 1, 1, [=] __device__ { halves[0] = __hadd(halves[1], halves[2]); });
}

void sum_of_copy(size_t floats_written) {
  auto* vectors = fresh<float4>(2);
  (void)hipMemset(vectors, 0, floats_written * sizeof(float));
  launch(0, 1, 1, [=] __device__ {
    const float4 copy = vectors[0];  // <- used_member_never_written
    vectors[1].x = copy.x + copy.z;
  });
}
CASE(unused_member_never_written, "clean") { sum_of_copy(3); }
CASE(used_member_never_written, "uninitialized") { sum_of_copy(2); }

CASE(one_index_overruns_two_arrays, "out-of-bounds") {
  int* from = zeros(10);
  int* to = zeros(10);
  launch(0, 1, 16, [=] __device__ {
    const int value = from[threadIdx.x];  // <- one_index_overruns_two_arrays
    to[threadIdx.x] = value;              // <- one_index_overruns_two_arrays
  });
}

CASE(library_fills_pinned_memory, "clean") {
  char* text = nullptr;
  (void)hipHostMalloc(&text, 8);
  snprintf(text, 8, "%d", 42);
  launch(0, 1, 1, [=] __device__ { assert(text[1] == '2'); });
}

CASE(huge_untouched_heaps, "clean") {
  for (int gpu = 0; gpu < 8; ++gpu) {
    (void)hipSetDevice(gpu);
    char* heap = fresh<char>(size_t{16} << 30);
    launch(gpu, 1, 1, [=] __device__ { heap[(size_t{16} << 30) - 1] = 1; });
  }
}
