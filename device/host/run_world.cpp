// Sets up the GPUs, and runs a thread for each rank.
#include <cstdio>
#include <thread>

#include "../backend/host.h"
#include "state.h"

namespace fenceline::device {
namespace {

int choose_ranks(const WorldOptions& options, int gpus) {
  const int ranks = options.ranks == 0 ? std::min(gpus, kMaxRanks) : options.ranks;
  if (ranks < 1 || ranks > kMaxRanks) {
    throw Error("a world has 1 to " + std::to_string(kMaxRanks) + " ranks, not " +
                std::to_string(ranks));
  }
  if (ranks <= gpus || options.share_gpus) return ranks;
  throw Error(std::to_string(ranks) + " ranks need as many GPUs, but there are " +
              std::to_string(gpus));
}

void enable_peers(int gpu, int gpus) {
  for (int peer = 0; peer < gpus; ++peer) {
    if (peer == gpu) continue;
    const hipError_t status = hipDeviceEnablePeerAccess(peer, 0);
    (void)hipGetLastError();
    if (status == hipSuccess || status == hipErrorPeerAccessAlreadyEnabled) continue;
    throw Error("GPU " + std::to_string(gpu) + " cannot access GPU " + std::to_string(peer) + ": " +
                hipGetErrorName(status));
  }
}

// The memory of all ranks' heaps. The calling thread's current GPU is left as it was.
class Heaps {
 public:
  Heaps(int ranks, int gpus, size_t bytes) : bytes_(bytes) {
    const CurrentGpu restore;
    std::vector<char*> bases;
    for (int rank = 0; rank < ranks; ++rank) {
      check(hipSetDevice(rank % gpus));
      if (rank < gpus) enable_peers(rank, std::min(ranks, gpus));
      bases.push_back(heaps_.emplace_back(allocate(bytes, rank % gpus)).get());
    }
    for (int rank = 0; rank < ranks; ++rank) {
      check(hipSetDevice(rank % gpus));
      const size_t table_bytes = bases.size() * sizeof(char*);
      char* table = tables_.emplace_back(allocate(table_bytes, rank % gpus)).get();
      // A copy from pageable memory may return before it has arrived.
      check(hipMemcpy(table, bases.data(), table_bytes, hipMemcpyHostToDevice));
      check(hipStreamSynchronize(nullptr));
    }
  }

  Heap view(int rank) const {
    return {Rank(rank),
            static_cast<int>(heaps_.size()),
            {reinterpret_cast<uintptr_t>(heaps_[rank].get()), bytes_,
             reinterpret_cast<char* const*>(tables_[rank].get())}};
  }

 private:
  struct CurrentGpu {
    CurrentGpu() { check(hipGetDevice(&gpu)); }
    ~CurrentGpu() { (void)hipSetDevice(gpu); }
    int gpu = 0;
  };
  struct Free {
    void operator()(char* memory) const { (void)hipFree(memory); }
  };
  using Memory = std::unique_ptr<char, Free>;

  // Only fine-grained memory is coherent between GPUs while kernels run.
  static Memory allocate(size_t bytes, int gpu) {
    int is_supported = 0;
    check(hipDeviceGetAttribute(&is_supported, hipDeviceAttributeFineGrainSupport, gpu));
    if (is_supported == 0)
      throw Error("GPU " + std::to_string(gpu) +
                  " has no fine-grained memory, which a symmetric heap "
                  "needs; over PCIe, HSA_FORCE_FINE_GRAIN_PCIE=1 turns it on");
    void* memory = nullptr;
    const hipError_t status = hipExtMallocWithFlags(&memory, bytes, hipDeviceMallocFinegrained);
    if (status == hipSuccess) return Memory(static_cast<char*>(memory));
    (void)hipGetLastError();
    throw Error("cannot allocate a symmetric heap on GPU " + std::to_string(gpu) + ": " +
                hipGetErrorName(status) + "; lower WorldOptions::heap_bytes");
  }

  size_t bytes_;
  std::vector<Memory> heaps_;
  std::vector<Memory> tables_;
};

// Returns what the action threw, in words, or nothing.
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

// Destructors and HIP's own exit handlers would wait for the kernels too, so none is run.
[[noreturn]] void abandon(const detail::Rendezvous::Outcome& outcome) {
  std::string ranks;
  for (const int rank : outcome.stuck) ranks += (ranks.empty() ? "" : ", ") + std::to_string(rank);
  std::fprintf(stderr,
               "%s\nEnding the process, because these ranks are still busy or waiting: %s\n",
               outcome.failure.c_str(), ranks.c_str());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

int ranks_per_gpu(int ranks) { return (ranks - 1) / detail::count_gpus() + 1; }

void run_world(const WorldOptions& options, const std::function<void(World&)>& body) {
  const int gpus = detail::count_gpus();
  const int ranks = choose_ranks(options, gpus);
  if (options.heap_bytes == 0) throw Error("WorldOptions::heap_bytes is 0");
  const size_t spread = detail::backend::heap_spread(options.heap_bytes);
  const Heaps heaps(ranks, gpus, options.heap_bytes * spread);
  detail::Rendezvous rendezvous(ranks);

  const auto run_rank = [&](int rank) {
    detail::backend::note_rank(true);
    World::State state{rendezvous,
                       detail::Allocator(options.heap_bytes),
                       spread,
                       ranks > gpus,
                       options.stress_seed,
                       {rank % gpus, ranks > gpus}};
    World world(heaps.view(rank), state);
    rendezvous.leave(rank, failure_of([&] {
                       check(hipSetDevice(rank % gpus));
                       if (ranks > gpus) (void)state.streams.at(0);  // Before any kernel waits.
                       body(world);
                     }));
    const std::string late = failure_of([&] { state.drain(Caller::current()); });
    if (!late.empty()) rendezvous.leave(rank, late);
    state.streams.release();
    detail::backend::note_rank(false);
    rendezvous.end(rank);
  };
  std::vector<std::thread> threads;
  for (int rank = 0; rank < ranks; ++rank) {
    const std::string failure = failure_of([&] { threads.emplace_back(run_rank, rank); });
    if (failure.empty()) continue;
    rendezvous.leave(rank, failure);
    rendezvous.end(rank);
  }

  const auto outcome = rendezvous.await_end(std::chrono::seconds(options.seconds_after_failure));
  if (!outcome.stuck.empty()) abandon(outcome);
  for (std::thread& thread : threads) thread.join();
  if (!outcome.failure.empty()) throw Error(outcome.failure);
}

}  // namespace fenceline::device
