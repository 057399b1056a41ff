// Cases that use the device library.
#pragma once

#include <fenceline/device/device.h>

#include "cases.h"

using namespace fenceline::device;

template <class Body>
void with_ranks(int ranks, Body body) {
  run_world({.ranks = ranks}, body);
}

template <class Action>
bool fails_with(const std::string& words, Action action) {
  try {
    action();
  } catch (const Error& error) {
    std::printf("%s\n", error.what());
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

// What most of these cases work on. `data` is 1, 2, 3 and so on, and the rest is zeros.
struct Memory {
  static constexpr int kCount = 64;

  Heap heap;
  int* data;
  int* inbox;
  int* out;
  uint64_t* flags;

  __device__ bool is(int rank) const { return heap.rank == Rank(rank); }
};

inline Memory allocate(World& world) {
  int* data = world.arange<int>(1, Memory::kCount + 1);
  int* inbox = world.zeros<int>(Memory::kCount);
  int* out = world.zeros<int>(Memory::kCount);
  auto* flags = world.zeros<uint64_t>(Memory::kCount);
  return {world.heap(), data, inbox, out, flags};
}

template <class Body>
__global__ void rank_kernel(Body body, Memory memory) {
  body(memory);
}

template <class Body>
void launch_on(World& world, const Memory& memory, int threads, Body body) {
  rank_kernel<<<1, threads, 0, world.stream()>>>(body, memory);
}

// Runs a device lambda as one workgroup on each rank.
template <class Body>
void on_ranks(int ranks, int threads, Body body) {
  with_ranks(ranks, [&](World& world) { launch_on(world, allocate(world), threads, body); });
}
