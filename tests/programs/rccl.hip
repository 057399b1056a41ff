// RCCL's values, its errors, and what its work orders.
#include <rccl/rccl.h>

#include <thread>

#include "ranks.h"

// One rank of a communicator of all MPI's ranks.
struct Member : Ranks {
  Member() {
    ncclUniqueId id{};
    if (own == 0) ncclGetUniqueId(&id);
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    ncclCommInitRank(&all, count, id, own);
    for (int i = 0; i < 3; ++i) from[i] = 10 * own + i;
  }

  void finish() const { assert(hipStreamSynchronize(stream) == hipSuccess); }

  ncclComm_t all = nullptr;
  hipStream_t stream = new_stream();
  int* from = own_zeros(3);
  int* to = own_zeros(3);
};

CASE(values_of_collectives, "clean -n 3") {
  const Member m;
  ncclAllReduce(m.from, m.to, 3, ncclInt, ncclAvg, m.all, m.stream);
  m.finish();
  assert(m.to[0] == 10 && m.to[2] == 12);
  ncclReduceScatter(m.from, m.to, 1, ncclInt, ncclMax, m.all, m.stream);
  m.finish();
  assert(m.to[0] == 20 + m.own);
  ncclAllToAll(m.from, m.to, 1, ncclInt, m.all, m.stream);
  ncclAllGather(m.to + 1, m.from, 1, ncclInt, m.all, m.stream);
  ncclBcast(m.to, 1, ncclInt, 2, m.all, m.stream);
  m.finish();
  assert(m.from[0] == 10 && m.from[2] == 12 && m.to[0] == 2 && m.to[2] == 20 + m.own);
}

CASE(narrow_floats, "clean -n 2") {
  const Member m;
  m.from[0] = 0x3c003f80;  // One as a bfloat16, and then as a half.
  ncclAllReduce(m.from, m.to, 1, ncclBfloat16, ncclSum, m.all, m.stream);
  ncclAllReduce(reinterpret_cast<short*>(m.from) + 1, m.to + 1, 1, ncclHalf, ncclSum, m.all,
                m.stream);
  m.finish();
  assert(m.to[0] == 0x4000 && m.to[1] == 0x4000);
}

CASE(average_of_large_halves, "clean -n 2") {
  const Member m;
  m.from[0] = 0x7bff;  // The largest half.
  ncclAllReduce(m.from, m.to, 1, ncclHalf, ncclAvg, m.all, m.stream);
  m.finish();
  assert(m.to[0] == 0x7bff);
}

CASE(group_that_never_ends, "api-misuse/never-completed") {
  const Member m;
  ncclGroupStart();  // <- group_that_never_ends
  ncclAllReduce(m.from, m.to, 1, ncclInt, ncclSum, m.all, m.stream);
}

CASE(group_that_outlives_its_thread, "api-misuse/never-completed") {
  const Member m;
  std::thread([&] {
    ncclGroupStart();  // <- group_that_outlives_its_thread
    ncclAllReduce(m.from, m.to, 1, ncclInt, ncclSum, m.all, m.stream);
  }).join();
}

template <bool Groups>
void ring() {
  const Member m;
  if (Groups) ncclGroupStart();
  ncclSend(m.from, 1, ncclInt, m.next(), m.all, m.stream);  // <- ring_without_a_group
  ncclRecv(m.to, 1, ncclInt, m.previous(), m.all, m.stream);
  if (Groups) ncclGroupEnd();
  m.finish();
  assert(m.to[0] == 10 * m.previous());
}

CASE(ring_in_a_group, "clean -n 3") { ring<true>(); }
CASE(ring_without_a_group, "deadlock -n 3") { ring<false>(); }

CASE(result_read_too_early, "race -n 2") {
  const Member m;
  int* result = m.to;
  ncclAllReduce(m.from, result, 1, ncclInt, ncclSum, m.all, m.stream);  // <- result_read_too_early
  launch(m.own, 1, 1, [=] __device__ { *result += 1; }, new_stream());  // <- result_read_too_early
  (void)hipDeviceSynchronize();
}

CASE(calls_in_another_order, "api-misuse/mismatched-collective -n 2") {
  const Member m;
  if (m.own == 0) ncclBcast(m.to, 1, ncclInt, 0, m.all, m.stream);    // <- calls_in_another_order
  ncclAllReduce(m.from, m.to, 1, ncclInt, ncclSum, m.all, m.stream);  // <- calls_in_another_order
  if (m.own == 1) ncclBcast(m.to, 1, ncclInt, 0, m.all, m.stream);
  m.finish();
}

CASE(replayed_from_a_graph, "clean -n 2") {
  const Member m;
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  (void)hipStreamBeginCapture(m.stream, hipStreamCaptureModeGlobal);
  ncclAllReduce(m.from, m.from, 1, ncclInt, ncclSum, m.all, m.stream);
  assert(hipStreamEndCapture(m.stream, &graph) == hipSuccess &&
         hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0) == hipSuccess);
  for (int round = 0; round < 3; ++round) (void)hipGraphLaunch(executable, m.stream);
  m.finish();
  assert(m.from[0] == 40);
}

CASE(split, "clean -n 3") {
  const Member m;
  ncclComm_t part = nullptr;
  ncclCommSplit(m.all, m.own == 1 ? NCCL_SPLIT_NOCOLOR : 0, -m.own, &part, nullptr);
  if (m.own == 1) return assert(part == nullptr);
  ncclBcast(m.from, 1, ncclInt, 0, part, m.stream);
  ncclCommDestroy(part);
  assert(m.from[0] == 20);
}

template <bool Groups>
void one_thread_for_two_gpus() {
  ncclComm_t ranks[2];
  int* words[2];
  ncclCommInitAll(ranks, 2, nullptr);
  for (const int gpu : {0, 1}) {
    (void)hipSetDevice(gpu);
    *(words[gpu] = own_zeros()) = gpu + 1;
  }
  if (Groups) ncclGroupStart();
  for (const int gpu : {0, 1})
    ncclAllReduce(words[gpu], words[gpu], 1, ncclInt, ncclSum, ranks[gpu], nullptr);
  if (Groups) ncclGroupEnd();
  finish_all();
  assert(*words[0] == 3 && *words[1] == 3);
}

CASE(one_thread_with_a_group, "clean") { one_thread_for_two_gpus<true>(); }
CASE(one_thread_without_a_group, "api-misuse/missing-group") { one_thread_for_two_gpus<false>(); }

CASE(one_thread_sends_and_receives, "api-misuse/missing-group") {
  ncclComm_t ranks[2];
  ncclCommInitAll(ranks, 2, nullptr);
  ncclSend(own_zeros(), 1, ncclInt, 1, ranks[0], nullptr);
  (void)hipSetDevice(1);
  ncclRecv(own_zeros(), 1, ncclInt, 0, ranks[1], nullptr);  // <- one_thread_sends_and_receives
}

CASE(two_ranks_on_one_gpu, "api-misuse/duplicate-gpu") {
  ncclComm_t ranks[2];
  const int gpus[] = {1, 1};
  ncclCommInitAll(ranks, 2, gpus);  // <- two_ranks_on_one_gpu
}

CASE(other_call_of_rccl, "unsupported") { ncclRedOpDestroy(ncclSum, nullptr); }
