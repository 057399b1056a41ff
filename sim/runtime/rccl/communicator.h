// RCCL's communicators, and the work that calls put into streams for them.
#pragma once

#include <rccl/api.h>

#include "sim/engine/streams/command.h"
#include "sim/runtime/messages/library_call.h"
#include "sim/runtime/messages/meeting.h"

namespace fenceline::rccl {

// What the ranks of a communicator share.
struct Clique {
  explicit Clique(uint32_t ranks) : gpus(ranks), collectives(ranks) {}

  uint32_t size() const { return gpus.size(); }
  void wake_all() {
    for (Task* waiter : std::exchange(waiters, {})) waiter->wake();
  }

  std::vector<std::optional<DeviceId>> gpus;  // By rank, once it has joined.
  VectorClock joined;
  Meetings collectives;
  std::map<std::pair<uint32_t, uint32_t>, Meetings>
      pairs;  // Sends and receives, by sender and receiver.
  std::vector<Task*> waiters;
  // The latest collective outside a group: its thread, its rank and its number there.
  std::optional<std::tuple<TaskId, uint32_t, uint64_t>> ungrouped;
  // By sender and receiver: the thread and the rank of their first call, if it was outside a group
  // and the other has made none.
  std::map<std::pair<uint32_t, uint32_t>, std::optional<std::pair<TaskId, uint32_t>>> connecting;
  // By the number of the call of ncclCommSplit: each rank's colour and key, and each colour's
  // ranks.
  std::map<uint64_t, std::map<uint32_t, std::pair<int, int>>> splits;
  std::map<std::pair<uint64_t, int>, std::shared_ptr<Clique>> offspring;
};

struct Communicator {
  std::shared_ptr<Clique> clique;
  uint32_t rank = 0;
  DeviceId gpu{};
  std::shared_ptr<std::shared_ptr<Completion>> line =
      std::make_shared<std::shared_ptr<Completion>>();
  uint64_t collectives = 0;
  uint64_t splits = 0;
};

struct Operation {
  Share share;
  SiteId site = kNoSite;
  // The sender and the receiver, unless it is a collective.
  std::optional<std::pair<uint32_t, uint32_t>> pair;
};

class Call : public LibraryCall {
 public:
  explicit Call(std::string_view name, Kind kind = Kind::kWork) : LibraryCall(name, kind) {}

  Handles<ncclComm_t, Communicator>& communicators() const {
    return process.state<Handles<ncclComm_t, Communicator>>();
  }
  Communicator& communicator(ncclComm_t handle) const {
    return find(communicators(), handle, "a communicator");
  }
};

// These two take effect at once, or at the end of the thread's group.
ncclResult_t submit(const Call& call, ncclComm_t handle, hipStream_t stream, Operation operation);
ncclResult_t defer(const Call& call, std::function<void(const Call&)> step);

// A kernel of RCCL's. Its operations go on side by side.
Exchange as_exchange(const Communicator& communicator, std::vector<Operation> operations);

}  // namespace fenceline::rccl
