// Unwritten values: where they come from, what carries them, and what counts as using them.
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "cases.h"

// Only its first `written` elements are zeros.
template <class T = int>
T* partly_written(size_t count, size_t written = 0) {
  T* memory = nullptr;
  (void)hipMalloc(&memory, count * sizeof(T));
  (void)hipMemset(memory, 0, written * sizeof(T));
  return memory;
}

template <class T>
std::vector<T> download(const T* memory, size_t count) {
  std::vector<T> values(count);
  (void)hipMemcpy(values.data(), memory, count * sizeof(T), hipMemcpyDeviceToHost);
  return values;
}

CASE(steers_a_branch, "uninitialized/never-written") {
  int* words = partly_written(2);
  launch(0, 1, 1, [=] __device__ {
    if (words[1] > 0) words[0] = 1;  // <- steers_a_branch
  });
}

CASE(makes_an_address, "uninitialized/never-written") {
  int* indices = partly_written(64, 63);
  int* table = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    const int index = indices[threadIdx.x];  // <- makes_an_address
    atomicAdd(table + index, 1);             // <- makes_an_address
  });
}

CASE(goes_to_an_atomic, "uninitialized/never-written") {
  int* words = partly_written(2, 1);
  launch(0, 1, 1, [=] __device__ { atomicMax(words, words[1]); });  // <- goes_to_an_atomic
}

CASE(is_printed_by_a_kernel, "uninitialized/never-written") {
  int* words = partly_written(1);
  launch(0, 1, 1, [=] __device__ { printf("%d\n", *words); });  // <- is_printed_by_a_kernel
}

CASE(flag_is_never_zeroed, "uninitialized/never-written") {
  int* flag = partly_written(1);
  int* data = zeros(2);
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 1) {
      data[0] = 1;
      return post(flag);
    }
    while (peek(flag) == 0) {  // <- flag_is_never_zeroed
    }
    data[1] = data[0];
  });
}

void scale_halves(size_t written) {
  auto* pairs = reinterpret_cast<__half2*>(partly_written<__half>(4, written));
  float* out = zeros<float>();
  launch(0, 1, 1, [=] __device__ {
    const __half2 scaled = __hmul2(pairs[0], __float2half2_rn(2));
    const __half2 other = pairs[1];
    *out = __low2float(scaled) + __high2float(scaled) + __low2float(other);
  });
}
CASE(unused_half_of_a_pair, "clean") { scale_halves(3); }
CASE(used_half_of_a_pair, "uninitialized") { scale_halves(2); }

void reduce_through_lds(int counted) {
  auto* in = partly_written<hip_bfloat16>(64, 40);
  auto* out = zeros<hip_bfloat16>();
  launch(0, 1, 64, [=] __device__ {
    __shared__ hip_bfloat16 doubled[64];
    doubled[threadIdx.x] = in[threadIdx.x] + in[threadIdx.x];
    __syncthreads();
    hip_bfloat16 sum(0.F);
    for (int i = 0; i < counted; ++i) sum += doubled[i];
    if (threadIdx.x == 0) *out = sum;
  });
}
CASE(padding_is_computed_and_dropped, "clean") { reduce_through_lds(40); }
CASE(padding_is_computed_and_summed, "uninitialized") { reduce_through_lds(41); }

void mask_word(unsigned mask) {
  auto* word = reinterpret_cast<unsigned*>(partly_written<char>(4, 3));
  unsigned* out = zeros<unsigned>();
  launch(0, 1, 1, [=] __device__ { *out = (*word >> 8 & mask) + 1; });
}
CASE(mask_discards_it, "clean") { mask_word(0xffff); }
CASE(mask_keeps_one_bit_of_it, "uninitialized") { mask_word(0x1ffff); }

struct Bits {
  unsigned low : 3;
  unsigned high : 3;
};
void set_bit_field(bool reads_other) {
  Bits* bits = partly_written<Bits>(1);
  int* out = zeros();
  launch(0, 1, 1, [=] __device__ { bits->low = 5; });
  launch(0, 1, 1, [=] __device__ { *out = 1 + (reads_other ? bits->high : bits->low); });
}
CASE(bit_field_is_set, "clean") { set_bit_field(false); }
CASE(other_bit_field_is_not, "uninitialized") { set_bit_field(true); }

void accumulate_in_array(int cleared) {
  float* out = zeros<float>();
  launch(0, 1, 1, [=] __device__ {
    float sums[8];  // <- local_array_is_half_cleared
    for (int i = 0; i < cleared; ++i) sums[i] = 0;
    for (int i = 0; i < 64; ++i) sums[i % 8] += static_cast<float>(i);
    *out = sums[0] + sums[7];
  });
}
CASE(local_array_is_cleared, "clean") { accumulate_in_array(8); }
CASE(local_array_is_half_cleared, "uninitialized/unset-local") { accumulate_in_array(4); }

void set_in_rounds(int rounds_that_set) {
  int* out = zeros(4);
  launch(0, 1, 1, [=] __device__ {
    for (int round = 0; round < 4; ++round) {
      int value;  // <- local_is_set_in_the_first_round_only
      if (round < rounds_that_set) value = round;
      out[round] = value + 1;
    }
  });
}
CASE(local_is_set_in_each_round, "clean") { set_in_rounds(4); }
CASE(local_is_set_in_the_first_round_only, "uninitialized/unset-local") { set_in_rounds(1); }

__device__ __noinline__ int depth_of(int n, const int* leaf) {
  return n == 0 ? *leaf : 1 + depth_of(n - 1, leaf);
}
void recurse(bool sets) {
  int* out = zeros();
  launch(0, 1, 1, [=] __device__ {
    int leaf;
    if (sets) leaf = 1;
    *out = depth_of(3, &leaf);
  });
}
CASE(set_local_goes_through_calls, "clean") { recurse(true); }
CASE(unset_local_goes_through_calls, "uninitialized/unset-local") { recurse(false); }

CASE(leader_broadcasts_its_local, "clean") {
  int* out = zeros(65);
  launch(0, 1, 64, [=] __device__ {
    int ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(out + 64, 1);
    float sine;
    float cosine;
    sincosf(0, &sine, &cosine);
    out[threadIdx.x] = __shfl(ticket, 0) + static_cast<int>(sine + cosine);
  });
}

void largest_of_half_a_wavefront(int first_step) {
  int* out = zeros();
  launch(0, 1, 32, [=] __device__ {
    int value = -1 - static_cast<int>(threadIdx.x);
    for (int step = first_step; step > 0; step /= 2)
      value = max(value, __shfl_down(value, step));  // <- first_lane_reads_a_missing_one
    if (threadIdx.x == 0) *out = value;
  });
}
CASE(only_dropped_lanes_read_missing_ones, "clean") { largest_of_half_a_wavefront(16); }
CASE(first_lane_reads_a_missing_one, "uninitialized/inactive-lane") {
  largest_of_half_a_wavefront(32);
}

CASE(readlane_in_a_branch, "uninitialized/inactive-lane") {
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    if (threadIdx.x >= 8) out[threadIdx.x] = 1 + __builtin_amdgcn_readlane(threadIdx.x, 0);
  });
}

template <bool UsesSecond>
void load_two() {
  int* words = zeros(3);
  launch(0, 1, 1, [=] __device__ {
    int a;
    int b;
    asm volatile(
        "global_load_dword %0, %2, off\n global_load_dword %1, %2, off offset:4\n s_waitcnt "
        "vmcnt(1)"
        : "=&v"(a), "=&v"(b)
        : "v"(words)
        : "memory");
    words[2] = 1 + (UsesSecond ? b : a);
  });
}
CASE(first_of_two_loads_has_arrived, "clean") { load_two<false>(); }
CASE(second_of_two_loads_has_not, "uninitialized/missing-waitcnt") { load_two<true>(); }

template <int LeftInFlight>
void wait_in_a_statement_of_its_own() {
  int* words = zeros(3);
  launch(0, 1, 1, [=] __device__ {
    int a;
    int b;
    asm volatile("global_load_dword %0, %1, off sc1" : "=v"(a) : "v"(words) : "memory");
    asm volatile("global_load_dword %0, %1, off sc1" : "=v"(b) : "v"(words + 1) : "memory");
    asm volatile("s_waitcnt vmcnt(%1)" : "+v"(a) : "n"(LeftInFlight) : "memory");
    __builtin_amdgcn_s_waitcnt(0);
    asm volatile("" : "+v"(b));
    words[2] = a + b;
  });
}
CASE(wait_is_tied_to_the_result, "clean") { wait_in_a_statement_of_its_own<1>(); }
CASE(tied_wait_leaves_too_many, "uninitialized/missing-waitcnt") {
  wait_in_a_statement_of_its_own<2>();
}

// Row r of A is in the lanes r, r + 16 and so on, and row r of the result in the lanes of group r
// / 4.
void multiply_padded(int rows_stored) {
  using Sums = float __attribute__((ext_vector_type(4)));
  float* a = partly_written<float>(64, 32);
  Sums* out = zeros<Sums>(64);
  launch(0, 1, 64, [=] __device__ {
    const int lane = static_cast<int>(threadIdx.x);
    const Sums sums =
        __builtin_amdgcn_mfma_f32_16x16x4f32(a[lane % 16 * 4 + lane / 16], 1, {}, 0, 0, 0);
    if (lane / 16 * 4 < rows_stored) out[lane] = sums;
  });
}
CASE(padded_rows_of_a_product_are_dropped, "clean") { multiply_padded(8); }
CASE(padded_rows_of_a_product_are_stored, "uninitialized") { multiply_padded(12); }

[[gnu::noinline]] int total_of(const std::vector<int>& values, int count) {
  return std::accumulate(values.begin(), values.begin() + count, 0);
}
void sum_on_the_host(int count) {
  const std::vector<int> downloaded = download(partly_written(100, 64), 100);
  const std::vector<int> copy = downloaded;
  printf("%d\n", total_of(copy, count));
}
CASE(host_sums_the_written_part, "clean") { sum_on_the_host(64); }
CASE(host_sums_one_more, "uninitialized/never-written") { sum_on_the_host(65); }

void compare_on_the_host(size_t count) {
  const std::vector<int> values = download(partly_written(8, 6), 8);
  const std::vector<int> expected(8);
  if (std::memcmp(values.data(), expected.data(), count * sizeof(int)) != 0) puts("differ");
}
CASE(memcmp_of_the_written_part, "clean") { compare_on_the_host(6); }
CASE(memcmp_of_all, "uninitialized") { compare_on_the_host(8); }

CASE(host_reads_pinned_memory, "uninitialized") {
  int* pinned = nullptr;
  (void)hipHostMalloc(&pinned, 2 * sizeof(int));
  launch(0, 1, 1, [=] __device__ { pinned[0] = 0; });
  finish_all();
  assert(pinned[0] + pinned[1] == 0);  // <- host_reads_pinned_memory
}

CASE(goes_to_the_host_and_back, "uninitialized") {
  const std::vector<int> values = download(partly_written(2, 1), 2);
  int* words = zeros(2);
  (void)hipMemcpyAsync(words, values.data(), 2 * sizeof(int), hipMemcpyHostToDevice, nullptr);
  launch(0, 1, 1, [=] __device__ { words[0] += words[1]; });  // <- goes_to_the_host_and_back
}

CASE(size_of_a_call_is_unwritten, "uninitialized") {
  const int size = download(partly_written(1), 1)[0];
  (void)hipMemset(zeros(4), 0, size & 3);  // <- size_of_a_call_is_unwritten
}

CASE(library_overwrites_a_download, "clean") {
  std::vector<char> text = download(partly_written<char>(16), 16);
  std::snprintf(text.data(), text.size(), "%d", 1234567);
  assert(std::count(text.begin(), text.begin() + 7, '4') == 1);
}

CASE(calls_store_their_results_in_hip_memory, "clean") {
  struct Table {
    size_t free;
    size_t total;
    int gpus;
    char name[64];
  }* table = nullptr;
  (void)hipHostMalloc(&table, sizeof(Table));
  (void)hipMemGetInfo(&table->free, &table->total);
  (void)hipGetDeviceCount(&table->gpus);
  (void)hipDeviceGetName(table->name, sizeof table->name, 0);
  launch(0, 1, 1, [=] __device__ {
    assert(table->free <= table->total && table->gpus > 0 && table->name[0] != 0);
  });
}

template <class T>
void save(const std::vector<T>& values) {
  FILE* file = std::fopen("/dev/null", "w");
  std::fwrite(values.data(), sizeof(T), values.size(), file);
  std::fclose(file);
}

struct Record {
  int id;
  double weight;
};

void save_records(int threads) {
  auto* records = partly_written<Record>(4);
  launch(0, 1, threads, [=] __device__ {
    records[threadIdx.x].id = 1;
    records[threadIdx.x].weight = 2;
  });
  save(download(records, 4));
}
CASE(padding_goes_to_a_file, "clean") { save_records(4); }
CASE(record_goes_to_a_file, "uninitialized/never-written") { save_records(3); }
CASE(last_float_goes_to_a_file, "uninitialized/never-written") {
  save(download(partly_written<float>(100, 99), 100));
}

void exponentials(size_t shown) {
  std::vector<float> values = download(partly_written<float>(4, 2), 4);
  for (float& value : values) value = std::exp(value);
  std::printf("%g\n", values[shown]);
}
CASE(host_math_carries_it, "uninitialized/never-written") { exponentials(2); }
CASE(host_math_is_no_use, "clean") { exponentials(1); }

CASE(realloc_carries_it, "uninitialized/never-written") {
  void* bytes = std::malloc(2 * sizeof(int));
  (void)hipMemcpy(bytes, partly_written(2, 1), 2 * sizeof(int), hipMemcpyDeviceToHost);
  auto* words = static_cast<int*>(std::realloc(bytes, 1 << 20));
  assert(words[0] == 0);
  if (words[1] == 0) std::puts("zero");  // <- realloc_carries_it
  std::free(words);
}
