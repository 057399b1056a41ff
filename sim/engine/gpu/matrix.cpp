#include "sim/engine/gpu/matrix.h"

#include <bit>

#include "sim/engine/gpu/fp8.h"

namespace fenceline {

namespace {

using abi::Element;

double element_of(Element type, uint64_t operand, uint32_t index) {
  const auto single = [](uint64_t bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  };
  constexpr uint32_t kXf32Bits = 0xffffe000;
  switch (type) {
    case Element::kFloat: return single(operand);
    case Element::kXf32: return single(operand >> 32 * index & kXf32Bits);
    case Element::kDouble: return std::bit_cast<double>(operand);
    case Element::kHalf:
      return std::bit_cast<_Float16>(static_cast<uint16_t>(operand >> 16 * index));
    case Element::kBfloat: return single(operand >> 16 * index << 16);
    case Element::kInt8: return static_cast<int8_t>(operand >> 8 * index);
    default: return (type == Element::kFp8 ? kFp8 : kBf8).decode(operand >> 8 * index);
  }
}

// The lane whose B operand takes the place of this lane's.
uint32_t source_of_b(uint32_t pattern, uint32_t lane) {
  if (pattern == 0) return lane;
  if (pattern <= 2) return lane % 32 + 32 * (pattern - 1);
  return pattern == 3 ? (lane + 16) % kWaveSize : lane % 16 + 16 * (pattern - 4);
}

// Inputs: neighbouring lanes hold neighbouring rows of A and columns of B, then come the blocks,
// and then further stretches of the depth.
template <class Visit>
void for_each_pair(const abi::MatrixProduct& product, const SharedValues& operands, uint32_t block,
                   uint32_t row, uint32_t column, const Visit& visit) {
  const uint32_t block_of_a =
      (block >> product.broadcast_bits << product.broadcast_bits) + product.broadcast_block;
  for (uint32_t first = 0; first < kWaveSize; first += product.size * product.blocks) {
    visit(
        operands.first[first + block_of_a * product.size + row],
        operands.second[source_of_b(product.lane_pattern, first + block * product.size + column)]);
  }
}

template <class Value>
abi::Origin origin_of(Unwritten& unwritten, const Value& value) {
  return unwritten.load({}, nullptr, std::bit_cast<uintptr_t>(&value), sizeof value).origin;
}

// Results: a lane holds runs of rows of one column. Runs are dealt out to the lanes of that column
// in turn, block after block.
template <class Sum>
void accumulate(const abi::MatrixProduct& product, const SharedValues& operands, uint32_t lane,
                Sum* sums, Unwritten& unwritten) {
  const uint32_t run = product.a == Element::kDouble ? 1 : 4;
  const uint32_t count = product.size * product.size * product.blocks / kWaveSize;
  const uint32_t per_lane = product.depth * product.size * product.blocks / kWaveSize;
  for (uint32_t item = 0; item < count; ++item) {
    const uint32_t place =
        (item / run * (kWaveSize / product.size) + lane / product.size) * run + item % run;
    double term = 0;
    abi::Origin origin = unwritten.tracks ? origin_of(unwritten, sums[item]) : 0;
    const auto add = [&](const uint64_t& a, const uint64_t& b) {
      for (uint32_t i = 0; i < per_lane; ++i)
        term += element_of(product.a, a, i) * element_of(product.b, b, i);
      if (unwritten.tracks)
        origin = std::max({origin, origin_of(unwritten, a), origin_of(unwritten, b)});
    };
    for_each_pair(product, operands, place / product.size, place % product.size,
                  lane % product.size, add);
    if constexpr (std::is_integral_v<Sum>) {
      sums[item] += static_cast<int32_t>(term);
    } else {
      sums[item] = static_cast<Sum>(sums[item] + term);
    }
    if (origin == 0) continue;
    unwritten.store({}, nullptr, std::bit_cast<uintptr_t>(&sums[item]), sizeof(Sum),
                    {~uint64_t{0}, origin | abi::kComputed});
  }
}

}  // namespace

void multiply_matrices(const abi::MatrixProduct& product, const SharedValues& operands,
                       uint32_t lane, void* sums, Unwritten& unwritten) {
  const auto add_to = [&](auto* own) { accumulate(product, operands, lane, own, unwritten); };
  if (product.a == Element::kDouble) return add_to(static_cast<double*>(sums));
  if (product.a == Element::kInt8) return add_to(static_cast<uint32_t*>(sums));
  add_to(static_cast<float*>(sums));
}

}  // namespace fenceline
