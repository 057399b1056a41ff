// Each rank streams messages to the next through a small ring of slots. A producer kernel and a
// consumer kernel run side by side, and each pair of workgroups has its own two counters.
#include "payload.h"

namespace producer_consumer {

using namespace fenceline::scenario;

const Integer kWorkgroups{"workgroups", "Workgroups of each kernel", 3, {1, 128}};
const Integer kThreads{"threads", "Threads in a workgroup", 96, {1, 1024}};
const Integer kItems{"items", "Values in a message", 100, {1, 2048}};
const Integer kRounds{"rounds", "Messages from each workgroup", 10, {1, 1000}};
const Integer kSlots{"slots", "Messages that may be on their way", 2, {1, 16}};

struct Channel {
  int* slots;
  int* filled;   // On the consumer's rank: how many messages each workgroup has been sent.
  int* drained;  // On the producer's rank: how many of them have been read.
  int slot_count;
  int items;
  int rounds;

  __device__ int* slot(int round) const {
    return slots + (blockIdx.x * slot_count + round % slot_count) * items;
  }
};

__global__ void produce(Heap heap, Channel channel) {
  const Rank consumer = heap.neighbor(1);
  for (int round = 0; round < channel.rounds; ++round) {
    // Pairs with the consumer's store to `drained`: the slot's last message has been read.
    shmem::wait_until(heap, Workgroup{}, &channel.drained[blockIdx.x], shmem::Compare::kGreater,
                      round - channel.slot_count);
    for (int i = threadIdx.x; i < channel.items; i += blockDim.x) {
      store(heap, channel.slot(round) + i,
            payload(heap.rank, blockIdx.x * channel.items + i, round), consumer);
    }
    __syncthreads();  // So that thread 0's release covers the whole message.
    if (threadIdx.x == 0) atomic_store(heap, &channel.filled[blockIdx.x], round + 1, consumer);
  }
}

__global__ void consume(Heap heap, Channel channel, int* received) {
  for (int round = 0; round < channel.rounds; ++round) {
    // Pairs with the producer's store to `filled`.
    shmem::wait_until(heap, Workgroup{}, &channel.filled[blockIdx.x], shmem::Compare::kGreater,
                      round);
    int* message = received + (size_t{gridDim.x} * round + blockIdx.x) * channel.items;
    for (int i = threadIdx.x; i < channel.items; i += blockDim.x)
      message[i] = channel.slot(round)[i];
    __syncthreads();  // So that thread 0's release covers every thread's reads.
    if (threadIdx.x == 0) {
      atomic_store(heap, &channel.drained[blockIdx.x], round + 1, heap.neighbor(-1));
    }
  }
}

void body(Run& run) {
  World& world = run.world;
  const int workgroups = run[kWorkgroups];
  const size_t per_round = static_cast<size_t>(workgroups) * run[kItems];
  for (const int stream : {0, 1}) (void)world.stream(stream);  // Before any rank's kernel waits.
  int* slots = world.empty<int>(per_round * run[kSlots]);
  int* filled = world.zeros<int>(workgroups);
  int* drained = world.zeros<int>(workgroups);
  int* received = world.empty<int>(per_round * run[kRounds]);

  const Channel channel{slots, filled, drained, run[kSlots], run[kItems], run[kRounds]};
  FENCELINE_LAUNCH(produce, workgroups, run[kThreads], 0, world.stream(0), world.heap(), channel);
  FENCELINE_LAUNCH(consume, workgroups, run[kThreads], 0, world.stream(1), world.heap(), channel,
                   received);

  run.expect("received", received, per_round * run[kRounds], [&](size_t i) {
    return payload(world.heap().neighbor(-1), i % per_round, static_cast<int>(i / per_round));
  });
}

// Each kernel waits for the other, so all of their workgroups must be resident together.
std::string refuse(const Arguments& arguments) {
  int units = 0;
  int producers = 0;
  int consumers = 0;
  check(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&producers, produce, arguments[kThreads], 0));
  check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&consumers, consume, arguments[kThreads], 0));
  const int room = units * std::min(producers, consumers) / arguments.ranks_per_gpu();
  if (2 * arguments[kWorkgroups] <= room) return {};
  return "the two kernels cannot be resident together: this GPU has room for " +
         std::to_string(room) + " workgroups";
}

const Scenario kScenario({
    .name = "producer-consumer",
    .summary = "Two streams pass many messages round a ring, with back-pressure",
    .parameters = {&kWorkgroups, &kThreads, &kItems, &kRounds, &kSlots},
    .refuse = refuse,
    .body = body,
});

}  // namespace producer_consumer
