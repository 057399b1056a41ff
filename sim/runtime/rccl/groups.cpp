// Groups of calls, and their launch.
#include "sim/runtime/hip/call.h"
#include "sim/runtime/rccl/communicator.h"

namespace fenceline::rccl {
namespace {

// One communicator's operations, which become one kernel in the first of their streams.
struct Batch {
  ncclComm_t communicator = nullptr;
  std::vector<hipStream_t> streams;
  std::vector<Operation> operations;
};

struct CallGroup {
  uint32_t depth = 0;
  ThreadAt start;
  std::vector<Batch> batches;
  std::vector<std::function<void(const Call&)>> steps;
};

// Those that have been started and not ended, by their thread.
struct OpenGroups : std::map<TaskId, CallGroup> {
  OpenGroups() {
    Process& process = *Process::current();
    process.at_exit([this, &process] {
      for (const auto& [thread, group] : *this) {
        if (group.batches.empty() && group.steps.empty()) continue;
        process.stop(
            {.kind = Diagnostic::Kind::kApiMisuse,
             .what = "ncclGroupStart has no ncclGroupEnd, so the calls after it did nothing",
             .where = group.start,
             .cause = "never-completed"});
      }
    });
  }
};

CallGroup* open_group(const Call& call) {
  OpenGroups& groups = call.process.state<OpenGroups>();
  const auto found = groups.find(call.host.id);
  return found == groups.end() ? nullptr : &found->second;
}

void make_wait(const Call& call, hipStream_t later, hipStream_t earlier) {
  hipEvent_t event = nullptr;
  call.require(hipEventCreateWithFlags(&event, hipEventDisableTiming) == hipSuccess &&
                   hipEventRecord(event, earlier) == hipSuccess &&
                   hipStreamWaitEvent(later, event, 0) == hipSuccess &&
                   hipEventDestroy(event) == hipSuccess,
               "cannot join the streams of its group");
}

void launch(const Call& call, Batch batch) {
  const Communicator& communicator = call.communicator(batch.communicator);
  hip::Call of_hip(call.name, hip::kSilent);
  const DeviceId current = std::exchange(call.host.device, communicator.gpu);
  for (hipStream_t handle : batch.streams) {
    const Stream* stream = of_hip.stream(handle);
    call.require(stream && stream->device == communicator.gpu,
                 "is given a stream that is not of its communicator's GPU");
  }
  const auto others = std::span(batch.streams).subspan(1);
  for (hipStream_t other : others) make_wait(call, batch.streams.front(), other);
  of_hip.site = batch.operations.front().site;
  of_hip.submit(*of_hip.stream(batch.streams.front()),
                {as_exchange(communicator, std::move(batch.operations)), hipGraphNodeTypeKernel,
                 hipKernelNodeParams{}});
  for (hipStream_t other : others) make_wait(call, other, batch.streams.front());
  call.host.device = current;
}

[[noreturn]] void fail_without_group(const Call& call) {
  call.fail(
      "is called for several ranks by one thread, which can hang; put the calls between "
      "ncclGroupStart and ncclGroupEnd",
      "missing-group");
}

// Such a call may wait until every rank has made it, as the first of a communicator does.
void check_ungrouped(const Call& call, Communicator& communicator) {
  const auto before =
      std::exchange(communicator.clique->ungrouped,
                    std::tuple(call.host.id, communicator.rank, communicator.collectives));
  if (!before) return;
  const auto [thread, rank, number] = *before;
  if (thread == call.host.id && rank != communicator.rank && number == communicator.collectives)
    fail_without_group(call);
}

// The first send and receive between two ranks wait for each other, to connect them.
void check_connection(const Call& call, Communicator& communicator, const Operation& operation,
                      bool is_grouped) {
  const auto [sender, receiver] = *operation.pair;
  if (sender == receiver) return;
  const auto [entry, is_first] =
      communicator.clique->connecting.try_emplace(*operation.pair, std::nullopt);
  std::optional<std::pair<TaskId, uint32_t>>& waiter = entry->second;
  if (is_first && !is_grouped) waiter = {call.host.id, communicator.rank};
  if (!waiter || waiter->second == communicator.rank) return;
  if (std::exchange(waiter, std::nullopt)->first == call.host.id) fail_without_group(call);
}

}  // namespace

ncclResult_t submit(const Call& call, ncclComm_t handle, hipStream_t stream, Operation operation) {
  CallGroup* group = open_group(call);
  Communicator& communicator = call.communicator(handle);
  if (operation.pair) {
    check_connection(call, communicator, operation, group != nullptr);
  } else {
    ++communicator.collectives;
    if (!group) check_ungrouped(call, communicator);
  }
  operation.site = call.site;
  if (!group) {
    launch(call, {handle, {stream}, {std::move(operation)}});
    return ncclSuccess;
  }
  if (std::ranges::count(group->batches, handle, &Batch::communicator) == 0)
    group->batches.push_back({handle});
  Batch& batch = *std::ranges::find(group->batches, handle, &Batch::communicator);
  if (std::ranges::count(batch.streams, stream) == 0) batch.streams.push_back(stream);
  batch.operations.push_back(std::move(operation));
  return ncclSuccess;
}

ncclResult_t defer(const Call& call, std::function<void(const Call&)> step) {
  if (CallGroup* group = open_group(call)) {
    group->steps.push_back(std::move(step));
  } else {
    step(call);
  }
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclGroupStart() {
  const Call call(__func__, LibraryCall::Kind::kQuery);
  CallGroup& group = call.process.state<OpenGroups>()[call.host.id];
  if (group.depth++ == 0) group.start = call.host.where();
  return ncclSuccess;
}

FENCELINE_EXPORT ncclResult_t ncclGroupEnd() {
  const Call call(__func__);
  CallGroup* group = open_group(call);
  call.require(group != nullptr, "is called outside a group");
  if (--group->depth != 0) return ncclSuccess;
  CallGroup ended = std::move(call.process.state<OpenGroups>().extract(call.host.id).mapped());
  for (Batch& batch : ended.batches) launch(call, std::move(batch));
  for (const auto& step : ended.steps) step(call);
  return ncclSuccess;
}

}  // namespace fenceline::rccl
