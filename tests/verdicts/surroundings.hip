// Programs whose verdict depends on what is around them: input, files, output and being stopped.
// surroundings_test.cpp checks each in its own way, so none has an expectation.
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <thread>

#include "../programs/cases.h"

namespace {

void write_from_blocks(int blocks) {
  int* word = zeros();
  launch(0, blocks, 1, [=] __device__ { *word = blockIdx.x; });
  finish_all();
}

bool is_first_run() {
  const bool first = !std::ifstream("marker");
  std::ofstream("marker") << "here";
  return first;
}

// Whether the first GPU's kernel ran before the second's.
bool first_gpu_wins() {
  int* winner = zeros();
  for (int gpu = 0; gpu < 2; ++gpu)
    launch(gpu, 1, 1, [=] __device__ { atomicCAS_system(winner, 0, gpu + 1); });
  finish_all();
  return *winner == 1;
}

}  // namespace

CASE(races_then_launches_for_ever, "") {
  write_from_blocks(2);
  is_first_run();
  while (true) write_from_blocks(1);
}

CASE(races_then_spins_in_the_kernel, "") {
  int* words = zeros(3);
  launch(0, 2, 1, [=] __device__ {
    *words = blockIdx.x;
    while (true) atomicAdd(words + 1 + blockIdx.x, 1);
  });
  is_first_run();
}

CASE(races_then_blocks, "") {
  write_from_blocks(2);
  is_first_run();
  int ends[2];
  assert(pipe(ends) == 0 && read(ends[0], ends, 1) == 1);
}

CASE(uses_two_gpus, "") { first_gpu_wins(); }

CASE(launches_nothing, "") { zeros(); }

CASE(reads_its_grid, "") {
  int blocks = 1;
  std::cin >> blocks;
  write_from_blocks(blocks);
}

// Fails unless the numbers after the first add up to it.
CASE(reads_to_the_end, "") {
  long total = -1;
  std::cin >> total;
  for (long number = 0; std::cin >> number;) total -= number;
  assert(total == 0);
}

CASE(skips_work_that_is_done, "") {
  if (is_first_run()) write_from_blocks(1);
}

CASE(refuses_to_overwrite, "") {
  assert(is_first_run());
  write_from_blocks(1);
}

CASE(overwrites_its_result, "") {
  is_first_run();
  write_from_blocks(1);
}

CASE(prints_a_verdict, "") { std::puts(first_gpu_wins() ? "PASSED" : "FAILED"); }

CASE(prints_a_number, "") { std::fprintf(stderr, "winner: %d\n", first_gpu_wins() ? 0 : 1); }

CASE(prints_in_any_order, "") {
  const auto start = std::chrono::steady_clock::now();
  std::thread other([] { std::printf("other at %p\n", static_cast<void*>(zeros())); });
  std::printf("main at %p\n", static_cast<void*>(zeros()));
  other.join();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("took %g s\n", taken.count());
}
