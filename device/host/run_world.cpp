// Sets up the GPUs, and runs a thread for each rank.
#include <cstdio>
#include <thread>

#include "../backend/host.h"
#include "state.h"

namespace fenceline::device {
namespace {

int choose_ranks(const WorldOptions& options) {
  int gpus = 0;
  if (hipGetDeviceCount(&gpus) != hipSuccess || gpus == 0) {
    throw Error("no GPU was found. Without one, check this program's source with fenceline");
  }
  const int ranks = options.ranks == 0 ? std::min(gpus, kMaxRanks) : options.ranks;
  if (ranks < 1 || ranks > kMaxRanks) {
    throw Error("a world has 1 to " + std::to_string(kMaxRanks) + " ranks, not " +
                std::to_string(ranks));
  }
  if (ranks <= gpus) return ranks;
  throw Error(std::to_string(ranks) + " ranks need as many GPUs, but there are " +
              std::to_string(gpus));
}

void enable_peers(int gpu, int ranks) {
  for (int peer = 0; peer < ranks; ++peer) {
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
  Heaps(int ranks, size_t bytes) : bytes_(bytes) {
    const CurrentGpu restore;
    std::vector<char*> bases;
    for (int gpu = 0; gpu < ranks; ++gpu) {
      check(hipSetDevice(gpu));
      enable_peers(gpu, ranks);
      bases.push_back(heaps_.emplace_back(allocate(bytes, gpu)).get());
    }
    for (int gpu = 0; gpu < ranks; ++gpu) {
      check(hipSetDevice(gpu));
      const size_t table_bytes = bases.size() * sizeof(char*);
      char* table = tables_.emplace_back(allocate(table_bytes, gpu)).get();
      check(hipMemcpy(table, bases.data(), table_bytes, hipMemcpyHostToDevice));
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
[[noreturn]] void abandon(const detail::Meeting::Outcome& outcome) {
  std::string ranks;
  for (const int rank : outcome.stuck) ranks += (ranks.empty() ? "" : ", ") + std::to_string(rank);
  std::fprintf(stderr,
               "%s\nEnding the process, because these ranks are still busy or waiting: %s\n",
               outcome.failure.c_str(), ranks.c_str());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

void run_world(const WorldOptions& options, const std::function<void(World&)>& body) {
  const int ranks = choose_ranks(options);
  if (options.heap_bytes == 0) throw Error("WorldOptions::heap_bytes is 0");
  const size_t spread = backend::heap_spread(options.heap_bytes);
  const Heaps heaps(ranks, options.heap_bytes * spread);
  detail::Meeting meeting(ranks);

  const auto run_rank = [&](int rank) {
    World::State state{meeting, detail::Allocator(options.heap_bytes), spread};
    World world(heaps.view(rank), state);
    meeting.leave(rank, failure_of([&] {
                    check(hipSetDevice(rank));
                    body(world);
                  }));
    const std::string late = failure_of([] { detail::drain_gpu(Caller::current()); });
    if (!late.empty()) meeting.leave(rank, late);
    for (const auto& [index, stream] : state.streams) (void)hipStreamDestroy(stream);
    meeting.end(rank);
  };
  std::vector<std::thread> threads;
  for (int rank = 0; rank < ranks; ++rank) {
    const std::string failure = failure_of([&] { threads.emplace_back(run_rank, rank); });
    if (failure.empty()) continue;
    meeting.leave(rank, failure);
    meeting.end(rank);
  }

  const auto outcome = meeting.await_end(std::chrono::seconds(options.seconds_after_failure));
  if (!outcome.stuck.empty()) abandon(outcome);
  for (std::thread& thread : threads) thread.join();
  if (!outcome.failure.empty()) throw Error(outcome.failure);
}

}  // namespace fenceline::device
