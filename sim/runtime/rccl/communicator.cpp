#include "sim/runtime/rccl/communicator.h"

#include <fmt/format.h>

#include "sim/model/synchronize.h"
#include "sim/runtime/hip/call.h"
#include "sim/runtime/processes/group.h"

namespace fenceline::rccl {
namespace {

constexpr auto kQuery = LibraryCall::Kind::kQuery;

// By their ids, which count from 1. Each is null until a rank has joined it.
using Cliques = std::vector<std::shared_ptr<Clique>>;

void await_ranks(const Call& call, Clique& clique, const std::function<bool()>& have_come) {
  call.host.wait_until({.call = call.name,
                        .waiters = &clique.waiters,
                        .note = std::make_shared<std::function<std::string()>>([] {
                          return "every rank of the communicator must make this call; one thread "
                                 "that serves several ranks needs a group";
                        })},
                       have_come);
  call.touch();
  acquire(call.host.thread(), clique.joined);
}

void note_arrival(const Call& call, Clique& clique) {
  clique.joined.join(release(call.host.thread()));
  clique.wake_all();
}

ncclComm_t join(const Call& call, const std::shared_ptr<Clique>& clique, int rank, DeviceId gpu) {
  call.require(rank >= 0 && std::cmp_less(rank, clique->size()) && !clique->gpus[rank],
               "is given a rank that is out of range or taken");
  if (std::ranges::count(clique->gpus, gpu) != 0)
    call.fail(
        fmt::format(
            "puts two ranks of one communicator on GPU {}; give each its own with hipSetDevice",
            raw(gpu)),
        "duplicate-gpu");
  clique->gpus[rank] = gpu;
  note_arrival(call, *clique);
  return call.communicators().add({clique, static_cast<uint32_t>(rank), gpu});
}

ncclResult_t initialize(const Call& call, ncclComm_t* out, int ranks, const ncclUniqueId& id,
                        int rank) {
  const DeviceId gpu = hip::Call(call.name, hip::kQuery).host.device;
  auto& cliques = call.process.group.state<Cliques>();
  uint64_t number = 0;
  std::memcpy(&number, id.internal, sizeof number);
  call.require(number - 1 < cliques.size(),
               "is given an id that no ncclGetUniqueId has made; one rank makes it and sends it to "
               "the others");
  call.require(ranks > 0 && std::cmp_less_equal(ranks, call.machine.devices().size()),
               "is given no ranks, or more than there are GPUs (see --gpus)");
  std::shared_ptr<Clique>& clique = cliques[number - 1];
  if (!clique) clique = std::make_shared<Clique>(ranks);
  call.require(std::cmp_equal(clique->size(), ranks),
               "is given another number of ranks than the other ranks have given");
  call.give(out, join(call, clique, rank, gpu));
  return defer(call, [clique](const Call& last) {
    await_ranks(last, *clique,
                [&] { return std::ranges::count(clique->gpus, std::optional<DeviceId>()) == 0; });
  });
}

ncclComm_t finish_split(const Call& call, const Communicator& parent, uint64_t number) {
  Clique& clique = *parent.clique;
  const auto& wishes = clique.splits[number];
  await_ranks(call, clique, [&] { return wishes.size() == clique.size(); });
  const auto [colour, key] = wishes.at(parent.rank);
  if (colour == NCCL_SPLIT_NOCOLOR) return nullptr;
  uint32_t size = 0;
  int rank = 0;
  for (const auto& [other, wish] : wishes) {
    size += wish.first == colour ? 1 : 0;
    rank +=
        wish.first == colour && std::pair(wish.second, other) < std::pair(key, parent.rank) ? 1 : 0;
  }
  std::shared_ptr<Clique>& made = clique.offspring[{number, colour}];
  if (!made) made = std::make_shared<Clique>(size);
  return join(call, made, rank, parent.gpu);
}

ncclResult_t finish_work(const Call& call, ncclComm_t handle) {
  if (const std::shared_ptr<Completion> last = *call.communicator(handle).line)
    call.host.wait_for(call.name, {last});
  return ncclSuccess;
}

}  // namespace

FENCELINE_EXPORT ncclResult_t ncclGetVersion(int* version) {
  Call(__func__, kQuery).give(version, NCCL_VERSION_CODE);
  return ncclSuccess;
}

// A misuse ends the run, so that no call returns an error.
FENCELINE_EXPORT const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclSuccess ? "no error" : "RCCL error";
}
FENCELINE_EXPORT const char* ncclGetLastError(ncclComm_t /*communicator*/) { return ""; }

FENCELINE_EXPORT ncclResult_t ncclCommGetAsyncError(ncclComm_t communicator, ncclResult_t* result) {
  const Call call(__func__);
  call.communicator(communicator);
  call.give(result, ncclSuccess);
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclGetUniqueId(ncclUniqueId* out) {
  const Call call(__func__);
  auto& cliques = call.process.group.state<Cliques>();
  cliques.emplace_back();
  const uint64_t number = cliques.size();
  ncclUniqueId id{};
  std::memcpy(id.internal, &number, sizeof number);
  call.give(out, id);
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclCommInitRank(ncclComm_t* made, int ranks, ncclUniqueId id,
                                               int rank) {
  return initialize(Call(__func__), made, ranks, id, rank);
}

FENCELINE_EXPORT ncclResult_t ncclCommInitRankConfig(ncclComm_t* made, int ranks, ncclUniqueId id,
                                                     int rank, ncclConfig_t* settings) {
  const Call call(__func__);
  if (settings && settings->blocking == 0) call.refuse("for a communicator that does not block");
  return initialize(call, made, ranks, id, rank);
}

FENCELINE_EXPORT ncclResult_t ncclCommInitAll(ncclComm_t* made, int ranks, const int* gpus) {
  const Call call(__func__);
  const std::vector<DeviceId>& visible = hip::Call(call.name, hip::kQuery).runtime.visible;
  call.require(made && ranks > 0 && ranks <= std::ssize(visible),
               "is given a null list, no ranks, or more than there are GPUs (see --gpus)");
  const auto clique = std::make_shared<Clique>(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const int ordinal = gpus ? gpus[rank] : rank;
    call.require(ordinal >= 0 && ordinal < std::ssize(visible),
                 "names a GPU that there is not (see --gpus)");
    call.give(&made[rank], join(call, clique, rank, visible[ordinal]));
  }
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclCommSplit(ncclComm_t handle, int colour, int key,
                                            ncclComm_t* made, ncclConfig_t* /*settings*/) {
  const Call call(__func__);
  Communicator& parent = call.communicator(handle);
  const uint64_t number = parent.splits++;
  parent.clique->splits[number][parent.rank] = {colour, key};
  note_arrival(call, *parent.clique);
  return defer(call,
               [=](const Call& last) { last.give(made, finish_split(last, parent, number)); });
}

FENCELINE_EXPORT ncclResult_t ncclCommFinalize(ncclComm_t communicator) {
  return defer(Call(__func__),
               [communicator](const Call& last) { finish_work(last, communicator); });
}

FENCELINE_EXPORT ncclResult_t ncclCommDestroy(ncclComm_t communicator) {
  const Call call(__func__);
  if (communicator) finish_work(call, communicator);
  call.communicators().remove(communicator);
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  const Call call(__func__);
  const std::shared_ptr<Completion> last =
      communicator ? *call.communicator(communicator).line : nullptr;
  if (last && !last->done) call.refuse("of a communicator with work in flight");
  call.communicators().remove(communicator);
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclCommCount(ncclComm_t communicator, int* ranks) {
  const Call call(__func__, kQuery);
  call.give(ranks, call.communicator(communicator).clique->size());
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclCommUserRank(ncclComm_t communicator, int* rank) {
  const Call call(__func__, kQuery);
  call.give(rank, call.communicator(communicator).rank);
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclCommCuDevice(ncclComm_t communicator, int* gpu) {
  const Call call(__func__, kQuery);
  call.give(gpu,
            hip::Call(call.name, hip::kSilent).ordinal_of(call.communicator(communicator).gpu));
  return ncclSuccess;
}

// Registration changes only how fast a buffer is moved.
FENCELINE_EXPORT ncclResult_t ncclCommRegister(ncclComm_t communicator, void* start,
                                               size_t /*size*/, void** handle) {
  const Call call(__func__, kQuery);
  call.communicator(communicator);
  call.give(handle, start);
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclCommDeregister(ncclComm_t communicator, void* /*handle*/) {
  Call(__func__, kQuery).communicator(communicator);
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclMemAlloc(void** pointer, size_t size) {
  return hipMalloc(pointer, size) == hipSuccess ? ncclSuccess : ncclUnhandledCudaError;
}
FENCELINE_EXPORT ncclResult_t ncclMemFree(void* pointer) {
  return hipFree(pointer) == hipSuccess ? ncclSuccess : ncclUnhandledCudaError;
}

}  // namespace fenceline::rccl
