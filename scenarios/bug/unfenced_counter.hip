// With no fence between them, the first piece to arrive may be any of the pieces.
#include "ring.h"

namespace unfenced_counter {

using namespace ring;

constexpr int kPieces = 4;
constexpr int kPiece = kItems / kPieces;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  for (int start = 0; start < kItems; start += kPiece) {
    int* piece = b.inbox + start;
    shmem::put_signal(heap, Workgroup{}, b.outbox + start, piece, kPiece, b.flag, 1, Signal::kAdd,
                      next);
  }
  for (unsigned piece = 0; piece < kPieces; ++piece) {
    shmem::wait_until(heap, Workgroup{}, b.flag, Compare::kGreater, piece);  // Fault.
    if (threadIdx.x / kPiece == piece) b.received[threadIdx.x] = b.inbox[threadIdx.x];
  }
}

const Scenario kScenario({
    .name = "bug/unfenced-counter",
    .summary = "A count of arrivals is taken to say which pieces have arrived",
    .finding = "race/missing-fence",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace unfenced_counter
