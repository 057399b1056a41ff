// Makes this process one rank of a world, whose heaps are shared through IPC handles.
#include <future>
#include <map>

#include "launcher.h"
#include "process_rendezvous.h"
#include "rank.h"

namespace fenceline::device {
namespace {

struct CloseHandle {
  void operator()(char* memory) const { (void)hipIpcCloseMemHandle(memory); }
};
using PeerMemory = std::unique_ptr<char, CloseHandle>;

// Collective. Processes may each see other GPUs, so only their addresses on the bus tell them
// apart.
int count_ranks_per_gpu(detail::Rendezvous& rendezvous, const WorldOptions& options,
                        const Launched& own, int gpu, Caller caller) {
  std::array<char, 64> address{};
  check(hipDeviceGetPCIBusId(address.data(), address.size(), gpu), caller);
  const auto meeting = rendezvous.arrive_and_wait(
      own.rank.index(),
      {detail::first_ranks(own.ranks), "joins", detail::place_of(caller), address.data()});
  std::map<std::string, int> ranks_on;
  int most = 0;
  for (const std::string& one : meeting->bytes) most = std::max(most, ++ranks_on[one]);
  detail::require_gpus(options, own.ranks, static_cast<int>(ranks_on.size()));
  return most;
}

// Collective. The rank's own is null.
std::vector<PeerMemory> open_heaps(detail::Rendezvous& rendezvous, const Launched& own, char* heap,
                                   size_t bytes, Caller caller) {
  hipIpcMemHandle_t handle{};
  check(hipIpcGetMemHandle(&handle, heap), caller);
  const auto meeting = rendezvous.arrive_and_wait(
      own.rank.index(),
      {detail::first_ranks(own.ranks), "joins with a heap of " + std::to_string(bytes) + " bytes",
       detail::place_of(caller), detail::to_bytes(handle)});
  std::vector<PeerMemory> heaps(own.ranks);
  for (int peer = 0; peer < own.ranks; ++peer) {
    if (Rank(peer) == own.rank) continue;
    void* memory = nullptr;
    check(hipIpcOpenMemHandle(&memory, detail::from_bytes<hipIpcMemHandle_t>(meeting->bytes[peer]),
                              hipIpcMemLazyEnablePeerAccess),
          caller);
    heaps[peer].reset(static_cast<char*>(memory));
  }
  return heaps;
}

}  // namespace

void join_world(const WorldOptions& options, const std::function<void(World&)>& body,
                Caller caller) {
  const std::optional<Launched> own = launched();
  if (!own) {
    throw Error("join_world at " + detail::place_of(caller) +
                " needs a launcher: mpirun, torchrun, srun, 'fenceline check -n', or RANK and "
                "WORLD_SIZE");
  }
  if (options.ranks != 0 && options.ranks != own->ranks) {
    throw Error("WorldOptions::ranks is " + std::to_string(options.ranks) + ", but " +
                std::to_string(own->ranks) + " processes have been launched");
  }
  const int rank = own->rank.index();
  const auto rendezvous = detail::meet_processes(detail::name_of_job(), rank, own->ranks,
                                                 std::chrono::seconds(options.seconds_to_join));
  std::future<std::string> outcome =
      std::async(std::launch::async, [&] { return detail::await_ranks(options, *rendezvous); });

  detail::GpuMemory heap;  // It outlives every peer's handle to it.
  const std::string failure = detail::failure_of([&] {
    detail::RankPlace place{rank, rank % detail::count_gpus()};
    place.ranks_per_gpu = count_ranks_per_gpu(*rendezvous, options, *own, place.gpu, caller);
    check(hipSetDevice(place.gpu), caller);
    heap = detail::allocate_heap(detail::bytes_of_heap(options), place.gpu);
    const auto peers = open_heaps(*rendezvous, *own, heap.get(), options.heap_bytes, caller);
    for (const PeerMemory& peer : peers) place.bases.push_back(peer ? peer.get() : heap.get());
    const detail::GpuMemory table = detail::upload_bases(place.bases, place.gpu);
    place.table = table.get();
    detail::run_rank(options, *rendezvous, place, body);
  });
  if (!failure.empty()) rendezvous->leave(rank, failure);
  rendezvous->end(rank);
  if (const std::string first = outcome.get(); !first.empty()) throw Error(first);
}

}  // namespace fenceline::device
