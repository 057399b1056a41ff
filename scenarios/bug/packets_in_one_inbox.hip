// Nothing races. But a peer that is one call ahead replaces a packet before it has been seen.
#include "faulty_plan.h"

namespace packets_in_one_inbox {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const uint32_t call = number_of_call(job);
  const int64_t packets = count_packets<float>(job.m, job.n);
  send_packets(job, job.flags, call);
  sum_packets(job, [&](int rank, int64_t index) {
    const uint64_t* slot = job.flags + rank * packets + index;
    while (true) {
      const uint64_t packet =
          atomic_load<Order::kRelaxed>(job.heap, slot, job.heap.rank);  // Fault.
      if (static_cast<uint32_t>(packet) == call) return packet;
    }
  });
}

void body(Run& run) {
  constexpr AllReduce kSum{1, kColumns, AllReduce::Variant::kLowLatency, kSmallGrid};
  run_faulty(run, Faulty{kSum, all_reduce},
             Problem{floats_for(run), Collective::kAllReduce, kSum.m, kSum.n});
}

const Scenario kScenario({
    .name = "bug/packets-in-one-inbox",
    .summary = "A low-latency all-reduce uses the same inbox in every call",
    .finding = "deadlock/value-overwritten",
    .least_ranks = 2,
    .body = body,
});

}  // namespace packets_in_one_inbox
