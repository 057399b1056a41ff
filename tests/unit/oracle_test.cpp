// Each collective's oracle must accept the right output, and reject these wrong ones.
#include <gtest/gtest.h>

#include <algorithm>

#include "scenarios/collectives/problem.h"

namespace fenceline::scenario {
namespace {

using Output = std::vector<float>;
using enum Collective;

constexpr int kTile = 2;

Output rounded(const Problem& problem, const std::vector<Within>& expected) {
  Output output;
  for (const Within& one : expected)
    output.push_back(round_to(problem.dtype, static_cast<double>(one.value)));
  return output;
}

// Whether some rank's oracle rejects what `output_of(rank)` gives for iteration 1.
bool is_rejected(const Problem& problem, const std::function<Output(int)>& output_of) {
  for (int rank = 0; rank < problem.ranks; ++rank) {
    if (!std::ranges::equal(expected_output(problem, rank, 1), output_of(rank), &Within::admits))
      return true;
  }
  return false;
}

// Every collective, type, kind of data and way of summing, with a short k and one beyond bf16's
// 256.
void for_each_problem(const std::function<void(const Problem&)>& test) {
  for (int index = 0; index < 9 * 3 * 2 * 2 * 2; ++index) {
    Problem problem{
        {static_cast<Dtype>(index / 9 % 3), index / 27 % 2 == 0 ? Data::kExact : Data::kRandom, 8},
        static_cast<Collective>(index % 9),
        17,
        9,
        index / 54 % 2 == 0 ? 29 : 300};
    const bool other_form = index / 108 == 1;
    problem.root = 3;
    problem.config = {.tile_m = kTile, .tile_n = kTile};
    if (other_form && problem.collective == kReduceScatter)
      problem.dealing = kernels::detail::Dealing::kRuns;
    problem.sums_in_dtype =
        other_form && problem.collective >= kAllReduce && problem.collective <= kGemmAllReduce;
    SCOPED_TRACE("problem " + std::to_string(index));
    test(problem);
  }
}

Output right_output(const Problem& problem, int rank, int iteration = 1) {
  return rounded(problem, expected_output(problem, rank, iteration));
}

TEST(Oracle, AcceptsTheRightOutput) {
  for_each_problem([](const Problem& problem) {
    EXPECT_FALSE(is_rejected(problem, [&](int rank) { return right_output(problem, rank); }));
  });
}

TEST(Oracle, RejectsADroppedRank) {
  for_each_problem([](const Problem& problem) {
    for (int dropped = 0; dropped < problem.ranks; ++dropped) {
      if (problem.collective == kBroadcast && dropped != problem.root) continue;
      const InputOf inputs = [&](Operand operand, int rank) {
        std::vector<float> input = input_of(problem, operand, rank, 1);
        if (rank == dropped && operand == Operand::kA) std::ranges::fill(input, 0);
        return input;
      };
      EXPECT_TRUE(is_rejected(problem, [&](int rank) {
        return rounded(problem, expected_output(problem, rank, 1, inputs));
      }));
    }
  });
}

TEST(Oracle, RejectsASwappedTile) {
  for_each_problem([](const Problem& problem) {
    EXPECT_TRUE(is_rejected(problem, [&](int rank) {
      Output output = right_output(problem, rank);
      const ptrdiff_t columns = extent_of(problem, Operand::kOutput, rank).columns;
      for (int row = 0; row < kTile && rank == 0; ++row) {
        const auto start = output.begin() + row * columns;
        std::swap_ranges(start, start + kTile, start + kTile);
      }
      return output;
    }));
  });
}

TEST(Oracle, RejectsAStaleIterationOnAnyOneRank) {
  for_each_problem([](const Problem& problem) {
    for (const int stale : {0, problem.ranks - 2}) {
      EXPECT_TRUE(is_rejected(
          problem, [&](int rank) { return right_output(problem, rank, rank == stale ? 0 : 1); }));
    }
  });
}

// Only the atomic variants may be further out than the one rounding at the end.
TEST(Oracle, RejectsAnErrorOfTwoUnitsInTheLastPlaceOfAHalfType) {
  for_each_problem([](const Problem& problem) {
    if (problem.sums_in_dtype || problem.dtype == Dtype::kFp32) return;
    EXPECT_TRUE(is_rejected(problem, [&](int rank) {
      Output output = right_output(problem, rank);
      *std::ranges::max_element(output) *= 1 + (problem.dtype == Dtype::kFp16 ? 0x1p-9F : 0x1p-6F);
      return output;
    }));
  });
}

TEST(Oracle, RoundsAsTheTypesDo) {
  EXPECT_EQ(round_to(Dtype::kBf16, 257), 256);
  EXPECT_EQ(round_to(Dtype::kBf16, -259), -260);
  EXPECT_EQ(round_to(Dtype::kFp16, 2051), 2052);
  EXPECT_EQ(round_to(Dtype::kFp16, 0x1.6p-24), 0x1p-24F);
  EXPECT_EQ(round_to(Dtype::kFp32, 0.1), 0.1F);
}

}  // namespace
}  // namespace fenceline::scenario
