// Every rank applies every atomic to every rank's words. Whatever their order, the results are the
// same, and they stay small enough for every type to hold exactly.
#include "element_types.h"

namespace atomics {

using namespace fenceline::scenario;

const Choice kType = element_type_parameter();
const Integer kWords{"words", "Words of each kind, and threads", 5, {1, 1024}};

// The first four start at 0, and the others at kStart.
enum Kind { kAdd, kTileAdd, kCas, kTickets, kSub, kMin, kMax, kAnd, kOr, kXor, kExchange, kKinds };
constexpr int kStart = 21;

// From -32 to 32.
__host__ __device__ int operand(int rank, int word) { return (rank * 7 + word * 3) % 65 - 32; }
// From -1 to 1, so that a sum over 64 ranks fits.
__host__ __device__ int step(int rank, int word) { return (rank * rank + word) % 3 - 1; }

template <class T>
struct Words {
  T* all;
  T* steps;
  int* holders;   // For each ticket and word, how many ranks drew it.
  int* returned;  // The sum of what exchanges took out of each word.
  int count;

  __device__ T* of(Kind kind) const { return all + kind * count + threadIdx.x; }
};

template <class T>
__device__ int to_int(T value) {
  return static_cast<int>(static_cast<float>(value));
}

template <class T>
__device__ void apply(const Heap& heap, const Words<T>& words, Rank on) {
  const int word = threadIdx.x;
  const auto value = static_cast<T>(operand(heap.rank.index(), word));
  const T small = words.steps[word];
  atomic_add(heap, words.of(kAdd), small, on);
  atomic_sub<Order::kRelaxed>(heap, words.of(kSub), small, on);
  atomic_min<Order::kRelease>(heap, words.of(kMin), value, on);
  atomic_max<Order::kSeqCst>(heap, words.of(kMax), value, on);
  if constexpr (AtomicInteger<T>) {
    atomic_and(heap, words.of(kAnd), value, on);
    atomic_or(heap, words.of(kOr), value, on);
    atomic_xor(heap, words.of(kXor), value, on);
  }
  atomic_add(heap, Workgroup{}, Tile<T>(words.steps, 1, words.count),
             Tile<T>(words.all, kKinds, words.count).part(kTileAdd, 0, 1, words.count), on);

  T seen = atomic_load<Order::kRelaxed>(heap, words.of(kCas), on);
  int expected = 0;
  do {
    expected = to_int(seen);
    const int sum = expected + to_int(small);
    seen = atomic_cas(heap, words.of(kCas), seen, static_cast<T>(sum), on);
  } while (to_int(seen) != expected);

  const int ticket = to_int(atomic_add(heap, words.of(kTickets), static_cast<T>(1), on));
  atomic_add(heap, &words.holders[ticket * words.count + word], 1, on);
  atomic_add(heap, &words.returned[word],
             to_int(atomic_exchange(heap, words.of(kExchange), value, on)), on);
}

template <class T>
__global__ void apply_everywhere(Heap heap, Words<T> words) {
  for (int distance = 0; distance < heap.ranks; ++distance)
    apply(heap, words, heap.neighbor(distance));
}

// Each word's last value comes out too, so that all that went in is accounted for.
template <class T>
__global__ void empty_exchanges(Heap heap, Words<T> words) {
  words.returned[threadIdx.x] += to_int(atomic_load(heap, words.of(kExchange), heap.rank));
  atomic_store(heap, words.of(kExchange), static_cast<T>(kStart), heap.rank);
}

int outcome(Kind kind, int word, int ranks, bool integer) {
  int value = kind < kSub ? 0 : kStart;
  for (int rank = 0; rank < ranks; ++rank) {
    if (kind == kAdd || kind == kTileAdd || kind == kCas) value += step(rank, word);
    if (kind == kTickets) ++value;
    if (kind == kSub) value -= step(rank, word);
    if (kind == kMin) value = std::min(value, operand(rank, word));
    if (kind == kMax) value = std::max(value, operand(rank, word));
    if (kind == kAnd && integer) value &= operand(rank, word);
    if (kind == kOr && integer) value |= operand(rank, word);
    if (kind == kXor && integer) value ^= operand(rank, word);
  }
  return value;
}

template <class T>
void contend(Run& run) {
  World& world = run.world;
  const int count = run[kWords];
  const auto size = static_cast<size_t>(count);
  T* all = world.generate<T>(kKinds * size, [&](size_t i) { return i / size < kSub ? 0 : kStart; });
  T* steps = world.generate<T>(size, [&](int word) { return step(world.rank().index(), word); });
  int* holders = world.zeros<int>(world.size() * size);
  int* returned = world.zeros<int>(size);

  const Words<T> words{all, steps, holders, returned, count};
  FENCELINE_LAUNCH(apply_everywhere, 1, count, 0, world.stream(), world.heap(), words);
  world.barrier();
  FENCELINE_LAUNCH(empty_exchanges, 1, count, 0, world.stream(), world.heap(), words);

  run.expect("all", all, kKinds * size, [&](int i) {
    return outcome(static_cast<Kind>(i / count), i % count, world.size(), AtomicInteger<T>);
  });
  run.expect("holders", holders, world.size() * size, [](size_t) { return 1; });
  run.expect("returned", returned, size, [&](int word) {
    int sum = kStart;
    for (int rank = 0; rank < world.size(); ++rank) sum += operand(rank, word);
    return sum;
  });
}

const Scenario kScenario({
    .name = "atomics",
    .summary = "All ranks contend with every atomic on every rank's words",
    .parameters = {&kType, &kWords},
    .body = [](Run& run) { with_element_type(run[kType], [&]<class T>(T) { contend<T>(run); }); },
});

}  // namespace atomics
