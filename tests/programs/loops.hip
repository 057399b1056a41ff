// Short loops that only read, whose accesses are checked at once, and LDS between barriers.
#include "cases.h"

__device__ void keep(int* out, int sum) { out[threadIdx.x] = sum; }

CASE(last_iteration_races, "race") {
  int* out = zeros(2);
  launch(0, 1, 2, [=] __device__ {
    __shared__ int tile[17];
    if (threadIdx.x == 0) __builtin_memset(tile, 0, sizeof tile);
    __syncthreads();
    int sum = 0;
    if (threadIdx.x == 0) {
      for (int k = 0; k < 16; ++k) sum += tile[k];  // <- last_iteration_races
    } else {
      tile[15] = 1;  // <- last_iteration_races
    }
    keep(out, sum);
  });
}

CASE(writes_around_the_reads, "clean") {
  int* data = zeros(40);
  int* out = zeros(2);
  launch(0, 1, 2, [=] __device__ {
    int sum = 0;
    if (threadIdx.x == 0) {
      for (int k = 16; k > 0; --k) sum += data[2 * k];
    } else {
      data[0] = data[3] = data[33] = data[34] = 1;
    }
    keep(out, sum);
  });
}

CASE(test_at_the_end, "race") {
  int* data = zeros(8);
  int* out = zeros(2);
  launch(0, 1, 2, [=] __device__ {
    int sum = 0;
    int k = 0;
    if (threadIdx.x == 1) data[7] = 1;  // <- test_at_the_end
    if (threadIdx.x == 1) return;
    do sum += data[k];  // <- test_at_the_end
    while (++k < 8);
    keep(out, sum);
  });
}

CASE(reads_that_do_not_run, "clean") {
  int* data = zeros(4);
  int* out = zeros(4);
  launch(0, 1, 4, [=] __device__ {
    int sum = 0;
    for (int k = 0; k < 16; ++k) {
      if (k < data[0] + 4) sum += data[k];
    }
    for (int k = 0; k < 16; ++k) {
      if (data[k] == 0) break;
    }
    for (unsigned k = 0; k < threadIdx.x % 4; ++k) sum += data[k + 1];
    for (unsigned k = 0; k < threadIdx.x / 4 % 4; ++k) sum += data[k + 100];
    keep(out, sum);
  });
}

CASE(last_iteration_overruns, "out-of-bounds") {
  int* data = zeros(15);
  int* out = zeros();
  launch(0, 1, 1, [=] __device__ {
    int sum = 0;
    for (int k = 0; k < 16; ++k) sum += data[k];  // <- last_iteration_overruns
    keep(out, sum);
  });
}

CASE(one_element_is_unwritten, "uninitialized") {
  int* out = zeros(16);
  launch(0, 1, 16, [=] __device__ {
    __shared__ int tile[16];
    if (threadIdx.x != 9) tile[threadIdx.x] = 1;
    __syncthreads();
    int sum = 0;
    for (const int element : tile) sum += element;  // <- one_element_is_unwritten
    keep(out, sum);
  });
}

CASE(padding_is_skipped, "clean") {
  int* out = zeros(16);
  launch(0, 1, 16, [=] __device__ {
    __shared__ int tile[16][2];
    tile[threadIdx.x][0] = 1;
    __syncthreads();
    int sum = 0;
    for (const auto& row : tile) sum += row[0];
    keep(out, sum);
  });
}

CASE(reads_its_own_last_write, "clean") {
  launch(0, 1, 1, [] __device__ {
    __shared__ int tile[17];
    tile[0] = 1;
    for (int k = 0; k < 16; ++k) tile[k + 1] = tile[k] + 1;
  });
}

CASE(reader_returns_before_the_barrier, "race") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int word;
    if (threadIdx.x == 0) word = 1;
    __syncthreads();
    if (threadIdx.x >= 64) return keep(out, word);  // <- reader_returns_before_the_barrier
    __syncthreads();
    if (threadIdx.x == 0) word = 2;  // <- reader_returns_before_the_barrier
  });
}

CASE(race_after_very_many_reads, "race") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int words[2];
    if (threadIdx.x < 2) words[threadIdx.x] = 100;
    __syncthreads();
    int sum = threadIdx.x == 0 ? words[1] : 0;  // <- race_after_very_many_reads
    for (int k = 0; k < words[0]; ++k) sum += k;
    if (threadIdx.x == 127) words[1] = 2;  // <- race_after_very_many_reads
    keep(out, sum);
  });
}

// Reads from before a barrier must not pile up.
CASE(reads_and_an_atomic_in_each_of_many_rounds, "clean --schedules 2 --max-seconds 20") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int words[2];
    if (threadIdx.x < 2) words[threadIdx.x] = 0;
    int sum = 0;
    for (int round = 0; round < 5000; ++round) {
      __syncthreads();
      sum += words[0];
      if (threadIdx.x == 127) atomicAdd(&words[1], 1);
    }
    keep(out, sum);
  });
}

bool is_odd(const int* left);
bool is_even(const int* left) { return *left == 0 || is_odd(left + 1); }
bool is_odd(const int* left) { return *left != 0 && is_even(left + 1); }

// Without tail calls this overflows the stack.
CASE(deep_tail_recursion_on_the_host, "clean --schedules 1") {
  std::vector<int> ones(2'000'001, 1);
  ones.back() = 0;
  assert(is_even(ones.data()));
}
