// The oracles for serving must be sharp, and their inputs must have the cases that they promise.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "scenarios/collectives/formats.h"
#include "scenarios/serving/problems.h"

namespace fenceline::scenario {
namespace {

constexpr int kServingRanks = 4;
constexpr int kCalls = 3;
constexpr kernels::Moe kLayer{13, 19, 11, 3, 14};
constexpr kernels::Attention kHeads{3, 4, 2, 19, 10, 5, 3, 2};

void for_each_result(Dtype dtype, const std::function<void(const Contents&)>& test) {
  const Inputs inputs{dtype, Data::kAlternating, kServingRanks};
  for (const std::vector<Contents>& all :
       {contents_of(UnevenExchange{inputs, 13, 19, 52}, 2),
        contents_of(Dispatching{{inputs, kLayer}}, 1), contents_of(Combining{{inputs, kLayer}}, 1),
        contents_of(Normalizing{inputs, 13, 19}, 1), contents_of(Decoding{inputs, kHeads}, 1)}) {
    for (const Contents& one : all) {
      SCOPED_TRACE(all.back().name + ", " + one.name);
      if (one.after) test(one);
    }
  }
}

bool admits_all(const std::vector<Within>& expected, const std::vector<Within>& results,
                Dtype dtype) {
  return std::ranges::equal(expected, results, [&](const Within& one, const Within& result) {
    return one.admits(round_to(dtype, static_cast<double>(result.value)));
  });
}

TEST(ServingOracle, AcceptsTheRoundedResultAndNotTheCallsBefore) {
  for (const Dtype dtype : {Dtype::kFp16, Dtype::kBf16, Dtype::kFp32}) {
    for_each_result(dtype, [&](const Contents& result) {
      for (int call = 1; call < kCalls; ++call) {
        EXPECT_EQ(result.after(call).size(), result.extent.size());
        EXPECT_TRUE(admits_all(result.after(call), result.after(call), dtype));
        EXPECT_FALSE(admits_all(result.after(call), result.after(call - 1), dtype));
      }
    });
  }
}

// A norm's output follows a rounded residual, so it has the widest bound.
TEST(ServingOracle, RejectsAnErrorOfTwoUnitsInTheLastPlaceOfAHalfType) {
  for (const Dtype dtype : {Dtype::kFp16, Dtype::kBf16}) {
    for_each_result(dtype, [&](const Contents& result) {
      for (int call = 0; call < 2; ++call) {
        const Within largest = std::ranges::max(
            result.after(call), {}, [](const Within& one) { return std::abs(one.value); });
        EXPECT_LE(largest.bound, std::ldexp(std::abs(largest.value), 2 - digits_of(dtype)));
      }
    });
  }
}

TEST(ServingOracle, RoutesHaveEmptyAndOverfullExperts) {
  const Routing routing{{.ranks = kServingRanks}, kLayer};
  for (int call = 0; call < kCalls; ++call) {
    std::vector<int> demands(kLayer.experts);
    int dropped = 0;
    for (int rank = 0; rank < kServingRanks; ++rank) {
      const std::vector<int> choices = routing.choices(rank, call);
      const std::vector<int> places = routing.places(rank, call);
      EXPECT_GT(std::ranges::count(choices, -1), 0);
      for (size_t i = 0; i < choices.size(); ++i) {
        if (choices[i] < 0) continue;
        ++demands[choices[i]];
        dropped += places[i] < 0 ? 1 : 0;
      }
    }
    EXPECT_EQ(std::ranges::min(demands), 0);
    EXPECT_GT(dropped, 0);
  }
}

TEST(ServingOracle, CountsAndLengthsReachBothEnds) {
  const UnevenExchange exchange{{.ranks = kServingRanks}, 13};
  const Decoding decoding{{.ranks = kServingRanks}, kHeads};
  std::vector<int> counts;
  std::vector<int> lengths;
  for (int i = 0; i < kCalls * kServingRanks; ++i) {
    const std::vector<int> own = exchange.counts(i % kServingRanks, i / kServingRanks);
    EXPECT_LE(std::reduce(own.begin(), own.end()), exchange.m);
    std::ranges::copy(own, std::back_inserter(counts));
    std::ranges::copy(decoding.lengths(i % kServingRanks, i / kServingRanks),
                      std::back_inserter(lengths));
  }
  EXPECT_EQ(std::ranges::min(counts), 0);
  EXPECT_EQ(std::ranges::max(counts), exchange.m);
  EXPECT_EQ(std::ranges::min(lengths), 0);
  EXPECT_EQ(std::ranges::max(lengths), kHeads.pages_per_sequence * kHeads.page_size);
}

}  // namespace
}  // namespace fenceline::scenario
