#include <algorithm>

#include "../collectives/formats.h"
#include "problems.h"

namespace fenceline::scenario {
namespace {

enum RoutingOperand { kTokens, kChoices, kResults, kChoiceWeights };

constexpr int kLargestWeight = 4;

int first_place(const Routing& problem, int rank) {
  return problem.start_of_share(problem.moe.experts, rank) * problem.moe.capacity;
}

// A column for each of a rank's experts.
Extent hosted_by(const Routing& problem, int rank) {
  const int experts = problem.moe.experts;
  return {1, problem.start_of_share(experts, rank + 1) - problem.start_of_share(experts, rank), 1,
          (experts + problem.ranks - 1) / problem.ranks};
}

Extent expert_rows_of(const Routing& problem, int rank) {
  const Extent hosted = hosted_by(problem, rank);
  const kernels::Moe& moe = problem.moe;
  return {hosted.columns * moe.capacity, moe.n, hosted.most_columns * moe.capacity};
}

// Calls back with the rank, the number among that rank's choices and the place of each choice that
// an expert takes.
void for_each_taken(const Routing& problem, int iteration,
                    const std::function<void(int, size_t, int)>& visit) {
  const int capacity = problem.moe.capacity;
  std::vector<int> taken(problem.moe.experts);
  for (int rank = 0; rank < problem.ranks; ++rank) {
    const std::vector<int> choices = problem.choices(rank, iteration);
    for (size_t i = 0; i < choices.size(); ++i) {
      const int expert = choices[i];
      if (expert >= 0 && taken[expert] < capacity)
        visit(rank, i, expert * capacity + taken[expert]++);
    }
  }
}

std::vector<float> tokens_of(const Routing& problem, int rank, int iteration) {
  return problem.values(kTokens, rank, iteration, Extent{problem.moe.m, problem.moe.n}.size(),
                        problem.largest_exact());
}

// A rank's expert rows. Those that are taken come from `row_of(rank, choice, row)`.
std::vector<float> fill_rows(const Routing& problem, int rank, int iteration,
                             const std::function<const float*(int, size_t, int)>& row_of) {
  const Extent extent = expert_rows_of(problem, rank);
  std::vector<float> rows(extent.size(), kUntouched);
  for_each_taken(problem, iteration, [&](int from, size_t choice, int place) {
    const int row = place - first_place(problem, rank);
    if (row < 0 || row >= extent.rows) return;
    std::copy_n(row_of(from, choice, row), extent.columns,
                rows.begin() + ptrdiff_t{row} * extent.columns);
  });
  return rows;
}

std::vector<Within> dispatched(const Routing& problem, int rank, int iteration) {
  std::vector<std::vector<float>> tokens(problem.ranks);
  for (int from = 0; from < problem.ranks; ++from)
    tokens[from] = tokens_of(problem, from, iteration);
  return exactly(fill_rows(problem, rank, iteration, [&](int from, size_t choice, int) {
    return &tokens[from][choice / problem.moe.per_token * problem.moe.n];
  }));
}

std::vector<Within> counts_taken(const Routing& problem, int rank, int iteration) {
  std::vector<int> counts(problem.moe.experts);
  for_each_taken(problem, iteration,
                 [&](int, size_t, int place) { ++counts[place / problem.moe.capacity]; });
  const auto first = counts.begin() + problem.start_of_share(problem.moe.experts, rank);
  return exactly(std::vector(first, first + hosted_by(problem, rank).columns));
}

std::vector<float> results_of(const Routing& problem, int rank, int iteration) {
  const std::vector<float> results =
      problem.values(kResults, rank, iteration, expert_rows_of(problem, rank).size(),
                     problem.largest_exact() / kLargestWeight / problem.moe.per_token);
  return fill_rows(problem, rank, iteration, [&](int, size_t, int row) {
    return &results[static_cast<size_t>(row) * problem.moe.n];
  });
}

std::vector<float> choice_weights_of(const Routing& problem, int rank, int iteration) {
  Inputs floats = problem;
  floats.dtype = Dtype::kFp32;
  return floats.values(kChoiceWeights, rank, iteration,
                       Extent{problem.moe.m, problem.moe.per_token}.size(), kLargestWeight);
}

// A term passes through one multiplication and at most per_token additions in fp32.
std::vector<Within> combined(const Routing& problem, int rank, int iteration) {
  std::vector<float> results;  // By place.
  for (int host = 0; host < problem.ranks; ++host)
    std::ranges::copy(results_of(problem, host, iteration), std::back_inserter(results));
  const std::vector<int> places = problem.places(rank, iteration);
  const std::vector<float> weights = choice_weights_of(problem, rank, iteration);
  const size_t n = problem.moe.n;
  const size_t per_token = problem.moe.per_token;

  std::vector<Within> output(problem.moe.m * n);
  for (size_t i = 0; i < output.size(); ++i) {
    double sum = 0;
    double terms = 0;
    for (size_t choice = i / n * per_token; choice < (i / n + 1) * per_token; ++choice) {
      if (places[choice] < 0) continue;
      const double term = double{weights[choice]} * results[places[choice] * n + i % n];
      sum += term;
      terms += std::abs(term);
    }
    const double in_fp32 = growth(Dtype::kFp32, problem.moe.per_token + 1) * terms;
    output[i] = {sum, problem.are_exact(iteration) ? 0 : error_in(problem.dtype, sum, in_fp32)};
  }
  return output;
}

}  // namespace

std::vector<int> Routing::choices(int rank, int iteration) const {
  constexpr double kEmpty = 0.125;
  std::vector<int> all(Extent{moe.m, moe.per_token}.size(), -1);
  if (iteration % 3 == 2 && rank == iteration % ranks) return all;
  const int chosen = moe.experts - moe.experts / 3;
  const int favorite = device::random_value(seed(kChoices, 0, iteration), 0, 0, moe.experts - 1);
  for (size_t i = 0; i < all.size(); ++i) {
    const double draw = device::random_value(seed(kChoices, rank, iteration), i + 1, -kEmpty, 1.0);
    if (draw >= 0) all[i] = (favorite + static_cast<int>(draw * draw * chosen)) % moe.experts;
  }
  return all;
}

std::vector<int> Routing::places(int rank, int iteration) const {
  std::vector<int> all(Extent{moe.m, moe.per_token}.size(), -1);
  for_each_taken(*this, iteration, [&](int from, size_t choice, int place) {
    if (from == rank) all[choice] = place;
  });
  return all;
}

std::vector<Contents> contents_of(const Dispatching& problem, int rank) {
  const Extent choices{problem.moe.m, problem.moe.per_token};
  return {
      {"places", choices, nullptr,
       [=](int iteration) { return exactly(problem.places(rank, iteration)); }},
      {"counts", hosted_by(problem, rank), nullptr, std::bind_front(counts_taken, problem, rank)},
      {"expert_rows", expert_rows_of(problem, rank), nullptr,
       std::bind_front(dispatched, problem, rank)},
      {"tokens", {problem.moe.m, problem.moe.n}, std::bind_front(tokens_of, problem, rank)},
      {"choices", choices,
       [=](int iteration) { return as_floats(problem.choices(rank, iteration)); }}};
}

std::vector<Contents> contents_of(const Combining& problem, int rank) {
  const Extent choices{problem.moe.m, problem.moe.per_token};
  return {
      {"output", {problem.moe.m, problem.moe.n}, nullptr, std::bind_front(combined, problem, rank)},
      {"expert_rows", expert_rows_of(problem, rank), std::bind_front(results_of, problem, rank)},
      {"places", choices,
       [=](int iteration) { return as_floats(problem.places(rank, iteration)); }},
      {"weights", choices, std::bind_front(choice_weights_of, problem, rank)}};
}

}  // namespace fenceline::scenario
