// Sets up the GPUs, and runs a thread for each rank.
#include <thread>

#include "rank.h"
#include "thread_rendezvous.h"

namespace fenceline::device {
namespace {

int choose_ranks(const WorldOptions& options, int gpus) {
  const int ranks = options.ranks == 0 ? std::min(gpus, kMaxRanks) : options.ranks;
  if (ranks < 1 || ranks > kMaxRanks) {
    throw Error("a world has 1 to " + std::to_string(kMaxRanks) + " ranks, not " +
                std::to_string(ranks));
  }
  detail::require_gpus(options, ranks, gpus);
  return ranks;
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
  Heaps(int ranks, int gpus, size_t bytes) : gpus_(gpus) {
    const CurrentGpu restore;
    for (int rank = 0; rank < ranks; ++rank) {
      check(hipSetDevice(rank % gpus));
      if (rank < gpus) enable_peers(rank, std::min(ranks, gpus));
      bases_.push_back(heaps_.emplace_back(detail::allocate_heap(bytes, rank % gpus)).get());
    }
    for (int rank = 0; rank < ranks; ++rank) {
      check(hipSetDevice(rank % gpus));
      tables_.push_back(detail::upload_bases(bases_, rank % gpus));
    }
  }

  detail::RankPlace place_of(int rank) const {
    return {rank,   rank % gpus_,        std::ssize(bases_) > gpus_,
            bases_, tables_[rank].get(), ranks_per_gpu(static_cast<int>(bases_.size()))};
  }

 private:
  struct CurrentGpu {
    CurrentGpu() { check(hipGetDevice(&gpu)); }
    ~CurrentGpu() { (void)hipSetDevice(gpu); }
    int gpu = 0;
  };

  int gpus_;
  std::vector<detail::GpuMemory> heaps_;
  std::vector<char*> bases_;
  std::vector<detail::GpuMemory> tables_;
};

}  // namespace

int ranks_per_gpu(int ranks) { return (ranks - 1) / detail::count_gpus() + 1; }

void run_world(const WorldOptions& options, const std::function<void(World&)>& body) {
  const int gpus = detail::count_gpus();
  const int ranks = choose_ranks(options, gpus);
  const Heaps heaps(ranks, gpus, detail::bytes_of_heap(options));
  detail::ThreadRendezvous rendezvous(ranks);

  const auto run_rank = [&](int rank) {
    detail::run_rank(options, rendezvous, heaps.place_of(rank), body);
    rendezvous.end(rank);
  };
  std::vector<std::thread> threads;
  for (int rank = 0; rank < ranks; ++rank) {
    const std::string failure = detail::failure_of([&] { threads.emplace_back(run_rank, rank); });
    if (failure.empty()) continue;
    rendezvous.leave(rank, failure);
    rendezvous.end(rank);
  }

  const std::string failure = detail::await_ranks(options, rendezvous);
  for (std::thread& thread : threads) thread.join();
  if (!failure.empty()) throw Error(failure);
}

}  // namespace fenceline::device
