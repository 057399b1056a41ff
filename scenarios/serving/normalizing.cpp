#include <algorithm>

#include "../collectives/formats.h"
#include "problems.h"

namespace fenceline::scenario {
namespace {

enum NormOperand { kTerms, kResidual, kNormWeights };

std::vector<float> addend_of(const Normalizing& problem, NormOperand operand, int rank,
                             int iteration) {
  return problem.values(operand, rank, iteration, Extent{problem.m, problem.n}.size(),
                        problem.largest_exact() / (problem.ranks + 1));
}

std::vector<float> norm_weights_of(const Normalizing& problem, int rank, int iteration) {
  constexpr int kLargest = 16;
  return problem.values(kNormWeights, rank, iteration, problem.n, kLargest);
}

std::vector<Within> new_residual(const Normalizing& problem, int rank, int iteration) {
  std::vector<Within> sums(Extent{problem.m, problem.n}.size());
  std::vector<double> terms(sums.size());
  for (int from = -1; from < problem.ranks; ++from) {
    const std::vector<float> addend = from < 0 ? addend_of(problem, kResidual, rank, iteration)
                                               : addend_of(problem, kTerms, from, iteration);
    for (size_t i = 0; i < sums.size(); ++i) {
      sums[i].value += addend[i];
      terms[i] += std::abs(addend[i]);
    }
  }
  for (size_t i = 0; i < sums.size() && !problem.are_exact(iteration); ++i) {
    sums[i].bound = error_in(problem.dtype, static_cast<double>(sums[i].value),
                             growth(Dtype::kFp32, problem.ranks + 1) * terms[i]);
  }
  return sums;
}

// The stored residual's errors move the root by at most their own root mean square. The squares
// then take at most n + 3 roundings, of which the root halves the effect, and the rest takes 5.
std::vector<Within> normalized(const Normalizing& problem, int rank, int iteration) {
  const std::vector<float> weights = norm_weights_of(problem, rank, iteration);
  const double in_fp32 = growth(Dtype::kFp32, (problem.n + 3) / 2.0 + 5);
  std::vector<Within> output = new_residual(problem, rank, iteration);
  for (auto row = output.begin(); row != output.end(); row += problem.n) {
    long double squares = 0;
    long double errors = 0;
    for (int i = 0; i < problem.n; ++i) {
      squares += row[i].value * row[i].value / problem.n;
      errors += row[i].bound * row[i].bound / problem.n;
    }
    const long double root = std::sqrt(squares + Normalizing::kEpsilon);
    const long double least = root - std::sqrt(errors);
    for (int i = 0; i < problem.n; ++i) {
      const auto value = static_cast<double>(row[i].value * weights[i] / root);
      const auto most = static_cast<double>((std::abs(row[i].value) + row[i].bound) *
                                            std::abs(weights[i]) / least);
      row[i] = {value, error_in(problem.dtype, value, most * (1 + in_fp32) - std::abs(value))};
    }
  }
  return output;
}

}  // namespace

std::vector<Contents> contents_of(const Normalizing& problem, int rank) {
  const Extent whole{problem.m, problem.n};
  return {{"residual", whole, std::bind_front(addend_of, problem, kResidual, rank),
           std::bind_front(new_residual, problem, rank)},
          {"output", whole, nullptr, std::bind_front(normalized, problem, rank)},
          {"input", whole, std::bind_front(addend_of, problem, kTerms, rank)},
          {"weights", {1, problem.n}, std::bind_front(norm_weights_of, problem, rank)}};
}

}  // namespace fenceline::scenario
