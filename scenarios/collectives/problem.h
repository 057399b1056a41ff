// The inputs of a collective, and the outputs that they must give. This shares no code with the
// kernels, except for the numbering of tiles.
#pragma once

#include <fenceline/kernels/tile_map.h>

#include <optional>

#include "contents.h"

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

struct Problem : Inputs {
  bool is_gemm() const { return collective >= Collective::kGemmReduceScatter; }
  bool scatters_rows() const {
    return collective == Collective::kGemmReduceScatter ||
           (collective == Collective::kReduceScatter && !dealing);
  }

  Collective collective = Collective::kAllReduce;
  int m = 1;
  int n = 1;
  int k = 1;
  bool sums_in_dtype = false;  // The atomic variants. All others round once, at the end.
  int root = 0;
  std::optional<kernels::detail::Dealing> dealing;  // For a reduce-scatter by tiles.
  kernels::Config config;
};

enum class Operand { kA, kB, kOutput };

Extent extent_of(const Problem& problem, Operand operand, int rank);

// Row by row.
std::vector<float> input_of(const Problem& problem, Operand operand, int rank, int iteration);

using InputOf = std::function<std::vector<float>(Operand operand, int rank)>;

// Row by row.
std::vector<Within> expected_output(const Problem& problem, int rank, int iteration,
                                    const InputOf& inputs);
std::vector<Within> expected_output(const Problem& problem, int rank, int iteration);

// "output", "input" and, for a GEMM, "B".
std::vector<Contents> contents_of(const Problem& problem, int rank);

}  // namespace fenceline::scenario
