// The shapes and values of a problem's matrices.
#include <algorithm>
#include <cmath>

#include "formats.h"

namespace fenceline::scenario {
namespace {

using enum Collective;

// The exact inputs' sums stay below this too, so that kUntouched is never a right answer.
constexpr int kLargestExactSum = 1 << 15;

// One dimension: all of it, or a share that differs between ranks.
struct Side {
  int size;
  int most;
};

uint64_t seed_of(Operand operand, int rank, int iteration) {
  return (static_cast<uint64_t>(iteration) * device::kMaxRanks + rank) * 2 +
         static_cast<int>(operand);
}

// Integers other than 0, so that every term shows in its sum. Where k is too long for that even
// with ones, each row of A keeps only every few columns.
std::vector<float> exact_values(const Problem& problem, Operand operand, int rank, int iteration) {
  const int limit = std::min(1 << std::min(digits_of(problem.dtype), 30), kLargestExactSum);
  const bool sums = problem.collective == kReduceScatter || problem.collective == kAllReduce;
  int largest = sums ? limit / problem.ranks : limit;
  int spacing = 1;
  if (is_gemm(problem)) {
    spacing = kernels::detail::divide_up(problem.k, limit);
    largest = static_cast<int>(std::sqrt(limit / kernels::detail::divide_up(problem.k, spacing)));
  }
  const Extent extent = extent_of(problem, operand, rank);
  const int first_k =
      problem.collective == kGemmAllScatter ? 0 : start_of_share(problem, problem.k, rank);

  std::vector<float> values(static_cast<size_t>(extent.rows) * extent.columns);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t diagonal = i / extent.columns + i % extent.columns + first_k + iteration;
    if (operand == Operand::kA && diagonal % spacing != 0) continue;
    const int value =
        device::random_value(seed_of(operand, rank, iteration), i, -largest, largest - 1);
    values[i] = static_cast<float>(value < 0 ? value : value + 1);
  }
  return values;
}

}  // namespace

float round_to(Dtype dtype, double value) {
  if (value == 0) return 0;
  const int exponent =
      std::max(std::ilogb(value), lowest_exponent_of(dtype)) + 1 - digits_of(dtype);
  return static_cast<float>(std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent));
}

Extent extent_of(const Problem& problem, Operand operand, int rank) {
  const auto whole = [](int size) { return Side{size, size}; };
  const auto share = [&](int size) {
    return Side{start_of_share(problem, size, rank + 1) - start_of_share(problem, size, rank),
                kernels::detail::divide_up(size, problem.ranks)};
  };
  const Collective what = problem.collective;
  const bool splits_k = what == kGemmReduceScatter || what == kGemmAllReduce;
  Side rows = whole(problem.m);
  Side columns = whole(what == kAllToAll ? problem.n * problem.ranks : problem.n);
  if (operand == Operand::kOutput) {
    if (what == kAllGather) rows = whole(problem.m * problem.ranks);
    if (scatters_rows(problem)) rows = share(problem.m);
  } else if (!is_gemm(problem)) {
    if (operand == Operand::kB) return {};
  } else if (operand == Operand::kA) {
    columns = what == kGemmAllScatter ? whole(problem.k) : share(problem.k);
  } else {
    rows = splits_k ? share(problem.k) : whole(problem.k);
    if (what == kGemmAllScatter) columns = share(problem.n);
  }
  return {rows.size, columns.size, rows.most, columns.most};
}

std::vector<float> input_of(const Problem& problem, Operand operand, int rank, int iteration) {
  if (is_exact(problem, iteration)) return exact_values(problem, operand, rank, iteration);
  const Extent extent = extent_of(problem, operand, rank);
  std::vector<float> values(static_cast<size_t>(extent.rows) * extent.columns);
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = round_to(problem.dtype,
                         device::random_value(seed_of(operand, rank, iteration), i, -1.0, 1.0));
  }
  return values;
}

}  // namespace fenceline::scenario
