// Small programs whose every outcome the exhaustive search must visit. Each adds its outcome to
// the file "outcomes.log", which tests/end_to_end/exploration_test.cpp reads.
#include <fstream>
#include <mutex>
#include <thread>

#include "cases.h"

void record(int outcome) { std::ofstream("outcomes.log", std::ios::app) << outcome << "\n"; }

CASE(order_of_four_workgroups, "clean --exhaustive") {
  int* words = zeros(5);
  launch(0, 4, 1,
         [=] __device__ { words[1 + atomicAdd(words, 1)] = static_cast<int>(blockIdx.x); });
  finish_all();
  record(1000 * words[1] + 100 * words[2] + 10 * words[3] + words[4]);
}

CASE(independent_workgroups, "clean --exhaustive") {
  int* words = zeros(8);
  launch(0, 8, 128, [=] __device__ {
    if (threadIdx.x == 0) atomicAdd(words + blockIdx.x, 1);
    __syncthreads();
    if (threadIdx.x == 64) atomicAdd(words + blockIdx.x, 1);
  });
  finish_all();
  record(words[7]);
}

CASE(order_of_three_host_threads, "clean --exhaustive") {
  std::mutex mutex;
  int digits = 0;
  const auto append = [&](int digit) {
    const std::lock_guard lock(mutex);
    digits = 10 * digits + digit;
  };
  {
    const std::jthread first(append, 1);
    const std::jthread second(append, 2);
    append(3);
  }
  record(digits);
}

CASE(relaxed_message, "clean --exhaustive") {
  int* words = zeros(3);
  launch(0, 1, 1, [=] __device__ {
    post<kRelaxed>(words);
    post<kRelaxed>(words + 1);
  });
  launch(1, 1, 1, [=] __device__ {
    const int flag = peek<kRelaxed>(words + 1);
    words[2] = 10 * flag + peek<kRelaxed>(words);
  });
  finish_all();
  record(words[2]);
}

CASE(host_queries_a_kernel, "clean --exhaustive") {
  launch(0, 1, 1, [] __device__ {});
  record(hipStreamQuery(nullptr) == hipSuccess ? 1 : 0);
}

// Fails only if the eight increments alternate exactly.
CASE(one_interleaving_in_seventy, "program-failed --exhaustive") {
  int* words = zeros(2);
  launch(0, 2, 1, [=] __device__ {
    int seen = 0;
    for (int i = 0; i < 4; ++i) seen = 10 * seen + atomicAdd(words, 1);
    assert(blockIdx.x == 0 || seen != 1357);  // <- one_interleaving_in_seventy
  });
}

CASE(many_waits_without_a_bound, "clean") {
  int* flag = zeros();
  launch(0, 2, 1, [=] __device__ {
    for (int turn = blockIdx.x; turn < 200; turn += 2) {
      await(flag, turn);
      post(flag, turn + 1);
    }
  });
}
