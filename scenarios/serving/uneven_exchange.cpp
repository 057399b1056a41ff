#include <algorithm>
#include <numeric>

#include "problems.h"

namespace fenceline::scenario {
namespace {

enum ExchangeOperand { kRows, kCounts };

std::vector<float> rows_of(const UnevenExchange& problem, int rank, int iteration) {
  return problem.values(kRows, rank, iteration, Extent{problem.m, problem.n}.size(),
                        problem.largest_exact());
}

std::vector<Within> counts_received(const UnevenExchange& problem, int rank, int iteration) {
  std::vector<int> counts(problem.ranks);
  for (int sender = 0; sender < problem.ranks; ++sender)
    counts[sender] = problem.counts(sender, iteration)[rank];
  return exactly(counts);
}

std::vector<Within> rows_received(const UnevenExchange& problem, int rank, int iteration) {
  std::vector<float> output;
  for (int sender = 0; sender < problem.ranks; ++sender) {
    const std::vector<int> counts = problem.counts(sender, iteration);
    const std::vector<float> rows = rows_of(problem, sender, iteration);
    const auto first =
        rows.begin() +
        std::accumulate(counts.begin(), counts.begin() + rank, ptrdiff_t{0}) * problem.n;
    output.insert(output.end(), first, first + ptrdiff_t{counts[rank]} * problem.n);
  }
  output.resize(Extent{problem.capacity, problem.n}.size(), kUntouched);
  return exactly(output);
}

}  // namespace

std::vector<int> UnevenExchange::counts(int sender, int iteration) const {
  uint64_t draws = 0;
  const auto up_to = [&](int most) {
    return device::random_value(seed(kCounts, sender, iteration), draws++, 0, most);
  };
  std::vector<int> all(ranks);
  int left = (sender + iteration) % 2 == 0 ? m : up_to(m);
  const int last = iteration % 3 == 2 ? iteration % ranks : up_to(ranks - 1);
  for (int step = 1; step < ranks && iteration % 3 != 2; ++step) {
    const int count = up_to(2) == 0 ? 0 : up_to(std::min(left, 2 * m / ranks + 1));
    all[(last + step) % ranks] = count;
    left -= count;
  }
  all[last] = left;
  return all;
}

int UnevenExchange::most_received(int iterations) const {
  int most = 1;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    std::vector<int> received(ranks);
    for (int sender = 0; sender < ranks; ++sender)
      std::ranges::transform(received, counts(sender, iteration), received.begin(), std::plus());
    most = std::max(most, std::ranges::max(received));
  }
  return most;
}

std::vector<Contents> contents_of(const UnevenExchange& problem, int rank) {
  const Extent counts{1, problem.ranks};
  return {{"receive_counts", counts, nullptr, std::bind_front(counts_received, problem, rank)},
          {"output",
           {problem.capacity, problem.n},
           nullptr,
           std::bind_front(rows_received, problem, rank)},
          {"input", {problem.m, problem.n}, std::bind_front(rows_of, problem, rank)},
          {"send_counts", counts,
           [=](int iteration) { return as_floats(problem.counts(rank, iteration)); }}};
}

}  // namespace fenceline::scenario
