// A matrix instruction for all lanes at once must give what each lane would work out by itself.
#include "sim/engine/gpu/matrix.h"

#include <random>

#include "tests/engine/rig.h"

namespace fenceline::test {
namespace {

std::vector<uint64_t> sums_of(const abi::MatrixProduct& product, uint32_t seed, bool lane_by_lane) {
  Rig rig({.gpus = 1, .tracks_unwritten = lane_by_lane});
  SharedValues& operands = rig.machine.shared_values();
  std::mt19937_64 random(seed);
  // Without one bit of each exponent, no element is infinite or a NaN.
  for (auto* side : {&operands.first, &operands.second})
    std::ranges::generate(*side, [&] { return random() & 0xbfbf'bfbf'bfbf'bfbf; });
  constexpr size_t kWordsPerLane = 16;
  std::vector<uint64_t> sums(kWaveSize * kWordsPerLane);
  for (uint32_t lane = 0; lane < kWaveSize; ++lane)
    multiply_matrices(product, operands, lane, &sums[lane * kWordsPerLane],
                      rig.machine.memory().unwritten);
  return sums;
}

TEST(MatrixProducts, AreTheSameForAllLanesAtOnce) {
  using enum abi::Element;
  uint32_t seed = 0;
  for (abi::MatrixProduct product :
       std::initializer_list<abi::MatrixProduct>{{kFloat, kFloat, 32, 1, 2},
                                                 {kFloat, kFloat, 4, 1, 16},
                                                 {kFloat, kFloat, 16, 4, 1},
                                                 {kHalf, kHalf, 32, 8, 1},
                                                 {kHalf, kHalf, 16, 4, 4},
                                                 {kBfloat, kBfloat, 16, 16, 1},
                                                 {kInt8, kInt8, 4, 4, 16},
                                                 {kInt8, kInt8, 32, 16, 1},
                                                 {kFp8, kBf8, 16, 32, 1},
                                                 {kXf32, kXf32, 32, 4, 1},
                                                 {kDouble, kDouble, 16, 4, 1}}) {
    for (product.lane_pattern = 0; product.lane_pattern < 8; ++product.lane_pattern, ++seed) {
      product.broadcast_bits = product.blocks > 1 ? seed % 2 : 0;
      product.broadcast_block = product.broadcast_bits;
      const std::vector<uint64_t> at_once = sums_of(product, seed, false);
      EXPECT_NE(at_once, std::vector<uint64_t>(at_once.size()));
      EXPECT_EQ(at_once, sums_of(product, seed, true)) << seed;
    }
  }
}

}  // namespace
}  // namespace fenceline::test
