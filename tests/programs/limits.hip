// Programs that want more than a check may take. limits_test.cpp runs some under a memory cap.
#include <cstdio>
#include <thread>

#include "cases.h"

CASE(endless_kernel, "limit --max-iterations 1000000") {
  auto* count = zeros<unsigned>(64);
  launch(0, 1, 64, [=] __device__ {
    while (true) ++count[threadIdx.x];  // <- endless_kernel
  });
}

CASE(endless_count_on_the_host, "limit --max-iterations 100000") {
  volatile unsigned count = 0;
  while (true) count = count + 1;  // <- endless_count_on_the_host
}

CASE(endless_launches, "limit --max-threads 10000") {
  while (true) {
    launch(0, 1, 64, [] __device__ {});
    finish_all();
  }
}

CASE(huge_grid, "limit") {
  launch(0, dim3(1 << 16, 1 << 15), 1, [] __device__ {});
}

CASE(huge_allocation, "clean") {
  void* memory = nullptr;
  assert(hipMalloc(&memory, size_t{1} << 40) == hipErrorOutOfMemory);
}

CASE(hoards_host_memory, "limit --max-memory 100") {
  std::vector<std::string> hoard;
  while (true) hoard.emplace_back(1 << 16, 'x');
}

// With two threads, malloc takes a lock, which is often held when the limit is noticed.
CASE(hoards_in_a_thread, "limit --max-memory 100") {
  std::thread([] {
    std::vector<std::string> hoard;
    while (true) hoard.emplace_back(1 << 11, 'x');
  }).join();
}

CASE(joins_many_threads, "clean --max-memory 30 --schedules 1") {
  for (int i = 0; i < 15000; ++i) std::thread([] {}).join();
}

// Each queued command takes memory of the simulator's.
CASE(hoards_commands, "limit --max-memory 100") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  while (true) launch(0, 1, 1, [] __device__ {});
}

CASE(endless_output, "limit --max-output 1") {
  for (uint64_t line = 0;; ++line) std::printf("%lu\n", line);
}

// A limit can stop a program inside printf, with the lock as firmly held as it is here.
CASE(fails_while_streams_are_locked, "program-failed") {
  flockfile(stdout);
  flockfile(stderr);
  std::printf("last words");
  std::thread([] { std::abort(); }).join();
}
