// The inputs of a collective, and the outputs that they must give. This shares no code with the
// kernels, except for the numbering of tiles.
#pragma once

#include <fenceline/kernels/tile_map.h>
#include <fenceline/scenario/run.h>

#include <optional>

namespace fenceline::scenario {

enum class Collective {
  kAllGather,
  kAllToAll,
  kBroadcast,
  kReduceScatter,
  kAllReduce,
  kGemmReduceScatter,
  kGemmAllReduce,
  kGemmAllScatter,
  kAllGatherGemm,
};

enum class Dtype { kFp16, kBf16, kFp32 };

// Exact inputs are small integers whose every partial sum the type holds, so results must be equal.
// Random ones use all of the type's digits, and results must lie within the rounding bound.
enum class Data { kAlternating, kExact, kRandom };

struct Problem {
  Collective collective = Collective::kAllReduce;
  Dtype dtype = Dtype::kFp32;
  Data data = Data::kAlternating;
  int ranks = 1;
  int m = 1;
  int n = 1;
  int k = 1;
  bool sums_in_dtype = false;  // The atomic variants. All others round once, at the end.
  int root = 0;
  std::optional<kernels::detail::Dealing> dealing;  // For a reduce-scatter by tiles.
  kernels::Config config;
};

// A rank's matrix, inside memory that has the same size and stride on every rank.
struct Extent {
  int rows = 0;
  int columns = 0;
  int most_rows = 0;
  int most_columns = 0;
};

enum class Operand { kA, kB, kOutput };

// What an output holds before each call, and wherever the call must not write.
constexpr float kUntouched = -49152;

Extent extent_of(const Problem& problem, Operand operand, int rank);

// Row by row, and exactly representable in the problem's type. They differ by rank and iteration.
std::vector<float> input_of(const Problem& problem, Operand operand, int rank, int iteration);

using InputOf = std::function<std::vector<float>(Operand operand, int rank)>;

// Row by row.
std::vector<Within> expected_output(const Problem& problem, int rank, int iteration,
                                    const InputOf& inputs);
std::vector<Within> expected_output(const Problem& problem, int rank, int iteration);

// To nearest, and ties to even.
float round_to(Dtype dtype, double value);

}  // namespace fenceline::scenario
