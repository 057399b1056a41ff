// Every direct way to move data, each into a matrix of its own. The kernels need no signals,
// because host barriers stand before and after them.
#include "element_types.h"

namespace put_get_copy {

using namespace fenceline::scenario;

const Choice kType = element_type_parameter();
const Integer kRows{"rows", "Rows of the matrix", 11, {1, 512}};
const Integer kColumns{"columns", "Columns of the matrix", 37, {1, 512}};
const Integer kTileRows{"tile-rows", "Rows of a tile", 8, {1, 512}};
const Integer kTileColumns{"tile-columns", "Columns of a tile", 32, {1, 512}};

// The first half pull from the previous rank, and the second half push to the next.
enum Way {
  kLoad,
  kGet,
  kPull,
  kLoadChunk,
  kGetTile,
  kPullTile,
  kStore,
  kPut,
  kPush,
  kStoreChunk,
  kPutTile,
  kPushTile,
  kWays
};

constexpr int kUntouched = -1;
constexpr int kMaskedLoad = -2;

// Small enough for every type to hold exactly.
int value_of(Rank rank, size_t position) {
  return static_cast<int>((position * 7 + rank.index()) % 127);
}

// Some columns take part in some rows only, so that whole and partial chunks both occur.
__host__ __device__ bool wanted(int row, int column) { return row % 3 != 1 || column % 5 != 2; }

template <class T>
struct Matrices {
  Tile<const T> source;
  T* results;

  __device__ Tile<T> result(Way way) const {
    return {results + int64_t{way} * source.rows * source.columns, source.rows, source.columns};
  }
};

template <class T>
__global__ void move_elements(Heap heap, Matrices<T> matrices) {
  const Rank previous = heap.neighbor(-1);
  const Rank next = heap.neighbor(1);
  const int row = blockIdx.x;
  for (int column = threadIdx.x; column < matrices.source.columns; column += blockDim.x) {
    if (!wanted(row, column)) continue;
    const T* source = matrices.source.at(row, column);
    const auto result = [&](Way way) { return matrices.result(way).at(row, column); };
    *result(kLoad) = load(heap, source, previous);
    get(heap, source, result(kGet), previous);
    copy(heap, source, result(kPull), previous, heap.rank);
    store(heap, result(kStore), *source, next);
    put(heap, source, result(kPut), next);
    copy(heap, source, result(kPush), heap.rank, next);
  }
}

template <class T>
__global__ void move_tiles(Heap heap, Matrices<T> matrices, int height, int width) {
  const Rank previous = heap.neighbor(-1);
  const Rank next = heap.neighbor(1);
  const int top = blockIdx.y * height;
  const int left = blockIdx.x * width;
  const Tile<const T> source = matrices.source.part(top, left, height, width);
  const auto result = [&](Way way) { return matrices.result(way).part(top, left, height, width); };
  const auto mask = [&](int row, int column) { return wanted(top + row, left + column); };

  get(heap, Workgroup{}, source, result(kGetTile), previous, mask);
  copy(heap, Workgroup{}, source, result(kPullTile), previous, heap.rank, mask);
  put(heap, Workgroup{}, source, result(kPutTile), next, mask);
  copy(heap, Workgroup{}, source, result(kPushTile), heap.rank, next, mask);

  for_each_chunk(Workgroup{}, source, [&](int row, int column, uint32_t inside) {
    uint32_t bits = inside;
    for (int i = 0; i < Chunk<T>::kSize; ++i) bits &= mask(row, column + i) ? ~0U : ~(1U << i);
    load(heap, source.at(row, column), previous, bits, static_cast<T>(kMaskedLoad))
        .store(result(kLoadChunk).at(row, column), inside);
    store(heap, result(kStoreChunk).at(row, column), Chunk<T>::load(source.at(row, column), inside),
          next, bits);
  });
}

template <class T>
void move(Run& run) {
  World& world = run.world;
  const int rows = run[kRows];
  const int columns = run[kColumns];
  const size_t count = static_cast<size_t>(rows) * columns;
  T* source = world.generate<T>(count, [&](size_t i) { return value_of(world.rank(), i); });
  T* results = world.full<T>(kWays * count, static_cast<T>(kUntouched));

  const Matrices<T> matrices{{source, rows, columns}, results};
  const dim3 tiles((columns - 1) / run[kTileColumns] + 1, (rows - 1) / run[kTileRows] + 1);
  FENCELINE_LAUNCH(move_elements, rows, 64, 0, world.stream(), world.heap(), matrices);
  FENCELINE_LAUNCH(move_tiles, tiles, 64, 0, world.stream(), world.heap(), matrices, run[kTileRows],
                   run[kTileColumns]);
  world.barrier();

  run.expect("results", results, kWays * count, [&](size_t i) {
    const size_t position = i % count;
    if (wanted(static_cast<int>(position / columns), static_cast<int>(position % columns))) {
      return value_of(world.heap().neighbor(-1), position);
    }
    return i / count == kLoadChunk ? kMaskedLoad : kUntouched;
  });
}

const Scenario kScenario({
    .name = "put-get-copy",
    .summary = "Load, store, get, put and copy, by element, by chunk and by masked tile",
    .parameters = {&kType, &kRows, &kColumns, &kTileRows, &kTileColumns},
    .body = [](Run& run) { with_element_type(run[kType], [&]<class T>(T) { move<T>(run); }); },
});

}  // namespace put_get_copy
