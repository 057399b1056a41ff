// What a world of threads and one of processes both do for a rank.
#pragma once

#include "../world.h"
#include "rendezvous.h"

namespace fenceline::device::detail {

struct FreeOnGpu {
  void operator()(char* memory) const { (void)hipFree(memory); }
};
using GpuMemory = std::unique_ptr<char, FreeOnGpu>;

// These two are on the current GPU.
GpuMemory allocate_heap(size_t bytes, int gpu);
GpuMemory upload_bases(const std::vector<char*>& bases, int gpu);

// With the space between its allocations. Throws for a size of 0.
size_t bytes_of_heap(const WorldOptions& options);
void require_gpus(const WorldOptions& options, int ranks, int gpus);

struct RankPlace {
  int rank = 0;
  int gpu = 0;
  bool shares_gpu = false;      // With other threads of its process.
  std::vector<char*> bases;     // Of all heaps, as its process sees them.
  const char* table = nullptr;  // The same, on its GPU.
  int ranks_per_gpu = 1;        // The most that any GPU has.
};

// Returns what the action threw, in words, or nothing.
std::string failure_of(const std::function<void()>& action);

// Leaves the rendezvous when the body has returned or thrown, and then waits for the GPU.
void run_rank(const WorldOptions& options, Rendezvous& rendezvous, const RankPlace& place,
              const std::function<void(World&)>& body);

// Returns the first failure, or nothing. It ends the process if ranks are stuck after one.
std::string await_ranks(const WorldOptions& options, Rendezvous& rendezvous);

}  // namespace fenceline::device::detail
