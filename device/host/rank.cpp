#include "rank.h"

#include <cstdio>

#include "../backend/host.h"
#include "state.h"

namespace fenceline::device::detail {

// Only fine-grained memory is coherent between GPUs while kernels run.
GpuMemory allocate_heap(size_t bytes, int gpu) {
  int is_supported = 0;
  check(hipDeviceGetAttribute(&is_supported, hipDeviceAttributeFineGrainSupport, gpu));
  if (is_supported == 0)
    throw Error("GPU " + std::to_string(gpu) +
                " has no fine-grained memory, which a symmetric heap "
                "needs; over PCIe, HSA_FORCE_FINE_GRAIN_PCIE=1 turns it on");
  void* memory = nullptr;
  const hipError_t status = hipExtMallocWithFlags(&memory, bytes, hipDeviceMallocFinegrained);
  if (status == hipSuccess) return GpuMemory(static_cast<char*>(memory));
  (void)hipGetLastError();
  throw Error("cannot allocate a symmetric heap on GPU " + std::to_string(gpu) + ": " +
              hipGetErrorName(status) + "; lower WorldOptions::heap_bytes");
}

GpuMemory upload_bases(const std::vector<char*>& bases, int gpu) {
  const size_t bytes = bases.size() * sizeof(char*);
  GpuMemory table = allocate_heap(bytes, gpu);
  // A copy from pageable memory may return before it has arrived.
  check(hipMemcpy(table.get(), bases.data(), bytes, hipMemcpyHostToDevice));
  check(hipStreamSynchronize(nullptr));
  return table;
}

size_t bytes_of_heap(const WorldOptions& options) {
  if (options.heap_bytes == 0) throw Error("WorldOptions::heap_bytes is 0");
  return options.heap_bytes * backend::heap_spread(options.heap_bytes);
}

void require_gpus(const WorldOptions& options, int ranks, int gpus) {
  if (ranks <= gpus || options.share_gpus) return;
  throw Error(std::to_string(ranks) + " ranks need as many GPUs, but there are " +
              std::to_string(gpus));
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const std::exception& error) {
    return *error.what() != '\0' ? error.what() : "it threw an exception without a message";
  } catch (...) {
    return "it threw something that is not a std::exception";
  }
}

void run_rank(const WorldOptions& options, Rendezvous& rendezvous, const RankPlace& place,
              const std::function<void(World&)>& body) {
  backend::note_rank(true);
  WorldState state{rendezvous,
                   Allocator(options.heap_bytes),
                   backend::heap_spread(options.heap_bytes),
                   place.shares_gpu,
                   options.stress_seed,
                   {place.gpu, place.shares_gpu},
                   place.bases,
                   place.ranks_per_gpu};
  World world({Rank(place.rank),
               static_cast<int>(place.bases.size()),
               {reinterpret_cast<uintptr_t>(place.bases[place.rank]), bytes_of_heap(options),
                reinterpret_cast<char* const*>(place.table)}},
              state);
  rendezvous.leave(place.rank, failure_of([&] {
                     check(hipSetDevice(place.gpu));
                     if (place.shares_gpu) (void)state.streams.at(0);  // Before any kernel waits.
                     body(world);
                   }));
  const std::string late = failure_of([&] { state.drain(Caller::current()); });
  if (!late.empty()) rendezvous.leave(place.rank, late);
  state.streams.release();
  backend::note_rank(false);
}

std::string await_ranks(const WorldOptions& options, Rendezvous& rendezvous) {
  const auto outcome = rendezvous.await_end(std::chrono::seconds(options.seconds_after_failure));
  if (outcome.stuck.empty()) return outcome.failure;
  // Destructors and HIP's own exit handlers would wait for the kernels too, so none is run.
  std::fprintf(stderr,
               "%s\nEnding the process, because these ranks are still busy or waiting: %s\n",
               outcome.failure.c_str(), list_of(outcome.stuck).c_str());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace fenceline::device::detail
