// What a scenario's matrices hold before each call, and must hold after it.
#pragma once

#include <fenceline/scenario/run.h>

namespace fenceline::scenario {

enum class Dtype { kFp16, kBf16, kFp32 };

// Exact inputs are small integers whose every partial sum the type holds, so results must be equal.
// Random ones use all of the type's digits, and results must lie within the rounding bound.
enum class Data { kAlternating, kExact, kRandom };

// The source of a run's inputs. They differ by group, operand, rank and iteration.
struct Inputs {
  bool are_exact(int iteration) const {
    return data == Data::kAlternating ? iteration % 2 == 0 : data == Data::kExact;
  }
  // Where a rank's share of that many begins.
  int start_of_share(int total, int rank) const {
    return static_cast<int>(int64_t{rank} * total / ranks);
  }
  // No sum of exact inputs may go beyond it.
  int largest_exact() const;

  uint64_t seed(int operand, int rank, int iteration) const;
  // The type holds them all. Exact ones are up to `largest` from 0, and never 0, so that every term
  // shows in its sum.
  std::vector<float> values(int operand, int rank, int iteration, size_t count, int largest) const;

  Dtype dtype = Dtype::kFp32;
  Data data = Data::kAlternating;
  int ranks = 1;  // In the group.
  int group = 0;
};

// A rank's matrix, inside memory that has the same size and stride on every rank.
struct Extent {
  size_t size() const { return static_cast<size_t>(rows) * columns; }

  int rows = 0;
  int columns = 0;
  int most_rows = rows;
  int most_columns = columns;
};

// What an output holds before each call, and wherever the call must not write.
constexpr float kUntouched = -49152;

// One of a rank's matrices. The functions take an iteration, and give it row by row.
struct Contents {
  std::string name;
  Extent extent;
  std::function<std::vector<float>(int)> before;  // Without one, it is kUntouched.
  std::function<std::vector<Within>(int)> after;  // Without one, it must stay as it was.
};

template <class Number>
std::vector<Within> exactly(const std::vector<Number>& values) {
  std::vector<Within> expected;
  expected.reserve(values.size());
  for (const Number value : values) expected.push_back({static_cast<long double>(value)});
  return expected;
}

// To nearest, and ties to even.
float round_to(Dtype dtype, double value);

}  // namespace fenceline::scenario
