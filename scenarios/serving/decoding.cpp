#include <algorithm>
#include <numeric>

#include "../collectives/formats.h"
#include "problems.h"

namespace fenceline::scenario {
namespace {

enum AttentionOperand { kQueries, kKeys, kValues, kPages, kLengths };

Extent queries_extent(const Decoding& problem) {
  return {problem.attention.sequences, problem.attention.heads * problem.attention.head_size};
}

Extent cache_extent(const Decoding& problem) {
  const kernels::Attention& shape = problem.attention;
  return {shape.pages * shape.page_size, shape.kv_heads * shape.head_size};
}

std::vector<float> queries_of(const Decoding& problem, int iteration) {
  constexpr int kLargest = 32;
  return problem.values(kQueries, 0, iteration, queries_extent(problem).size(), kLargest);
}

std::vector<float> cache_of(const Decoding& problem, AttentionOperand operand, int rank,
                            int iteration) {
  constexpr int kLargest = 32;
  return problem.values(operand, rank, iteration, cache_extent(problem).size(), kLargest);
}

// The pages are shuffled, and entries that no position needs are -1.
std::vector<int> page_table_of(const Decoding& problem, int rank, int iteration) {
  const kernels::Attention& shape = problem.attention;
  std::vector<int> pages(shape.pages);
  std::iota(pages.begin(), pages.end(), 0);
  for (int i = 0; i < shape.pages; ++i)
    std::swap(pages[i],
              pages[device::random_value(problem.seed(kPages, rank, iteration), i, 0, i)]);
  std::vector<int> table;
  for (const int length : problem.lengths(rank, iteration)) {
    for (int nth = 0; nth < shape.pages_per_sequence; ++nth)
      table.push_back(nth * shape.page_size < length ? pages.at(table.size()) : -1);
  }
  return table;
}

struct Position {
  const float* key;
  const float* value;
};

// One head of one sequence, over all ranks.
class Softmax {
 public:
  // `steps` is the most times that a weight or a sum is added to or scaled.
  Softmax(const float* query, int head_size, double scale, const std::vector<Position>& positions,
          int steps)
      : positions_(positions), steps_(steps) {
    for (const Position& position : positions) {
      double score = 0;
      double terms = 0;
      for (int i = 0; i < head_size; ++i) {
        score += scale * query[i] * position.key[i];
        terms += std::abs(scale * query[i] * position.key[i]);
      }
      weights_.push_back({score, growth(Dtype::kFp32, head_size + 4) * terms});
    }
    if (weights_.empty()) return;
    // An exponential is up to 2 units in the last place out, and its argument was rounded.
    const double largest = std::ranges::max(weights_, {}, &Weight::value).value;
    for (Weight& weight : weights_) {
      const double exponent = weight.value - largest;
      weight = {std::exp(exponent), weight.error + growth(Dtype::kFp32, 2) * -exponent +
                                        growth(Dtype::kFp32, 4.0 * steps)};
    }
  }

  // An error in a weight is in the dividend and the divisor alike, so it counts only as far as its
  // value differs from the result.
  Within element(Dtype dtype, int i) const {
    if (weights_.empty()) return {};
    double sum = 0;
    double least_sum = 0;
    double result = 0;
    for (size_t j = 0; j < weights_.size(); ++j) {
      sum += weights_[j].value;
      least_sum += weights_[j].value * std::exp(-weights_[j].error);
      result += weights_[j].value * positions_[j].value[i];
    }
    result /= sum;
    double error = 0;
    for (size_t j = 0; j < weights_.size(); ++j) {
      const auto [weight, in_exponent] = weights_[j];
      const double value = positions_[j].value[i];
      error +=
          weight * std::expm1(in_exponent) * std::abs(value - result) +
          weight * std::exp(in_exponent) * std::abs(value) * growth(Dtype::kFp32, 4.0 * steps_);
    }
    return {result, error_in(dtype, result, error / least_sum)};
  }

 private:
  struct Weight {
    double value;
    double error;  // The most that its logarithm is out.
  };

  const std::vector<Position>& positions_;
  int steps_;
  std::vector<Weight> weights_;
};

std::vector<Within> attended(const Decoding& problem, int iteration) {
  const kernels::Attention& shape = problem.attention;
  const size_t width = cache_extent(problem).columns;
  std::vector<std::vector<float>> keys(problem.ranks);
  std::vector<std::vector<float>> values(problem.ranks);
  std::vector<std::vector<Position>> sequences(shape.sequences);
  int longest = 0;
  for (int rank = 0; rank < problem.ranks; ++rank) {
    keys[rank] = cache_of(problem, kKeys, rank, iteration);
    values[rank] = cache_of(problem, kValues, rank, iteration);
    const std::vector<int> table = page_table_of(problem, rank, iteration);
    const std::vector<int> lengths = problem.lengths(rank, iteration);
    longest = std::max(longest, std::ranges::max(lengths));
    for (int sequence = 0; sequence < shape.sequences; ++sequence) {
      for (int i = 0; i < lengths[sequence]; ++i) {
        const size_t page = table[sequence * shape.pages_per_sequence + i / shape.page_size];
        const size_t start = (page * shape.page_size + i % shape.page_size) * width;
        sequences[sequence].push_back({&keys[rank][start], &values[rank][start]});
      }
    }
  }

  const std::vector<float> queries = queries_of(problem, iteration);
  const double scale = problem.scale != 0 ? problem.scale : 1 / std::sqrt(shape.head_size);
  std::vector<Within> output;
  for (const std::vector<Position>& sequence : sequences) {
    for (int head = 0; head < shape.heads; ++head) {
      const int column = head * shape.kv_heads / shape.heads * shape.head_size;
      std::vector<Position> positions = sequence;
      for (Position& position : positions)
        position = {position.key + column, position.value + column};
      const Softmax softmax(&queries[output.size()], shape.head_size, scale, positions,
                            longest + problem.ranks * shape.splits + 1);
      for (int i = 0; i < shape.head_size; ++i) output.push_back(softmax.element(problem.dtype, i));
    }
  }
  return output;
}

}  // namespace

std::vector<int> Decoding::lengths(int rank, int iteration) const {
  const int most = attention.pages_per_sequence * attention.page_size;
  std::vector<int> all(attention.sequences);
  for (int i = 0; i < attention.sequences; ++i) {
    const int draw =
        device::random_value(seed(kLengths, rank, iteration), i, -most / 4, most + most / 4);
    const bool is_padding = iteration % 3 == 2 && i == iteration % attention.sequences;
    all[i] = is_padding ? 0 : std::clamp(draw, 0, most);
  }
  return all;
}

std::vector<Contents> contents_of(const Decoding& problem, int rank) {
  const kernels::Attention& shape = problem.attention;
  return {{"output", queries_extent(problem), nullptr, std::bind_front(attended, problem)},
          {"queries", queries_extent(problem), std::bind_front(queries_of, problem)},
          {"keys", cache_extent(problem), std::bind_front(cache_of, problem, kKeys, rank)},
          {"values", cache_extent(problem), std::bind_front(cache_of, problem, kValues, rank)},
          {"page_table",
           {shape.sequences, shape.pages_per_sequence},
           [=](int iteration) { return as_floats(page_table_of(problem, rank, iteration)); }},
          {"lengths", {1, shape.sequences}, [=](int iteration) {
             return as_floats(problem.lengths(rank, iteration));
           }}};
}

}  // namespace fenceline::scenario
