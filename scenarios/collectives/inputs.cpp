// The shapes and values of a problem's matrices.
#include <cmath>

#include "problem.h"

namespace fenceline::scenario {
namespace {

using enum Collective;

// One dimension: all of it, or a share that differs between ranks.
struct Side {
  int size;
  int most;
};

}  // namespace

Extent extent_of(const Problem& problem, Operand operand, int rank) {
  const auto whole = [](int size) { return Side{size, size}; };
  const auto share = [&](int size) {
    return Side{problem.start_of_share(size, rank + 1) - problem.start_of_share(size, rank),
                kernels::detail::divide_up(size, problem.ranks)};
  };
  const Collective what = problem.collective;
  const bool splits_k = what == kGemmReduceScatter || what == kGemmAllReduce;
  Side rows = whole(problem.m);
  Side columns = whole(what == kAllToAll ? problem.n * problem.ranks : problem.n);
  if (operand == Operand::kOutput) {
    if (what == kAllGather) rows = whole(problem.m * problem.ranks);
    if (problem.scatters_rows()) rows = share(problem.m);
  } else if (!problem.is_gemm()) {
    if (operand == Operand::kB) return {};
  } else if (operand == Operand::kA) {
    columns = what == kGemmAllScatter ? whole(problem.k) : share(problem.k);
  } else {
    rows = splits_k ? share(problem.k) : whole(problem.k);
    if (what == kGemmAllScatter) columns = share(problem.n);
  }
  return {rows.size, columns.size, rows.most, columns.most};
}

// Where k is too long for exact sums even of ones, each row of A keeps only every few columns.
std::vector<float> input_of(const Problem& problem, Operand operand, int rank, int iteration) {
  const int limit = problem.largest_exact();
  const bool sums = problem.collective == kReduceScatter || problem.collective == kAllReduce;
  int largest = sums ? limit / problem.ranks : limit;
  int spacing = 1;
  if (problem.is_gemm()) {
    spacing = kernels::detail::divide_up(problem.k, limit);
    largest = static_cast<int>(std::sqrt(limit / kernels::detail::divide_up(problem.k, spacing)));
  }
  const Extent extent = extent_of(problem, operand, rank);
  std::vector<float> values =
      problem.values(static_cast<int>(operand), rank, iteration, extent.size(), largest);
  if (operand != Operand::kA || !problem.are_exact(iteration)) return values;

  const int first_k =
      problem.collective == kGemmAllScatter ? 0 : problem.start_of_share(problem.k, rank);
  for (size_t i = 0; i < values.size(); ++i) {
    if ((i / extent.columns + i % extent.columns + first_k + iteration) % spacing != 0)
      values[i] = 0;
  }
  return values;
}

}  // namespace fenceline::scenario
