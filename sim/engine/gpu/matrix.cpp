#include "sim/engine/gpu/matrix.h"
#include "sim/engine/gpu/narrow_floats.h"

#include <bit>
#include <numeric>

namespace fenceline {

namespace {

using abi::Element;

[[gnu::always_inline]] inline double element_of(Element type, uint64_t operand, uint32_t index) {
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
    default: return decode_narrow(type, operand >> 8 * index);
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

void taint_sum(Unwritten& unwritten, const auto& sum, abi::Origin origin) {
  if (origin != 0)
    unwritten.store({}, nullptr, std::bit_cast<uintptr_t>(&sum), sizeof sum,
                    {~uint64_t{0}, origin | abi::kComputed});
}

// Results: a lane holds runs of rows of one column. Runs are dealt out to the lanes of that column
// in turn, block after block.
uint32_t place_of(const abi::MatrixProduct& product, uint32_t lane, uint32_t item) {
  const uint32_t run = product.a == Element::kDouble ? 1 : 4;
  return (item / run * (kWaveSize / product.size) + lane / product.size) * run + item % run;
}

// For a run that tracks unwritten values.
template <class Sum>
void accumulate(const abi::MatrixProduct& product, const SharedValues& operands, uint32_t lane,
                Sum* sums, Unwritten& unwritten) {
  const uint32_t count = product.size * product.size * product.blocks / kWaveSize;
  const uint32_t per_lane = product.depth * product.size * product.blocks / kWaveSize;
  for (uint32_t item = 0; item < count; ++item) {
    const uint32_t place = place_of(product, lane, item);
    double term = 0;
    abi::Origin origin = origin_of(unwritten, sums[item]);
    const auto add = [&](const uint64_t& a, const uint64_t& b) {
      for (uint32_t i = 0; i < per_lane; ++i)
        term += element_of(product.a, a, i) * element_of(product.b, b, i);
      origin = std::max({origin, origin_of(unwritten, a), origin_of(unwritten, b)});
    };
    for_each_pair(product, operands, place / product.size, place % product.size,
                  lane % product.size, add);
    if constexpr (std::is_integral_v<Sum>) {
      sums[item] += static_cast<int32_t>(term);
    } else {
      sums[item] = static_cast<Sum>(sums[item] + term);
    }
    taint_sum(unwritten, sums[item], origin);
  }
}

// What `accumulate` adds, for all lanes. Each operand is decoded once, and each sum has its terms
// in the same order.
[[gnu::target_clones("arch=x86-64-v3", "default")]] void multiply_for_all(
    const abi::MatrixProduct& product, SharedValues& operands) {
#pragma clang fp contract(off)
  constexpr uint32_t kMostPerLane = 8;
  const uint32_t per_lane = product.depth * product.size * product.blocks / kWaveSize;
  std::array<std::array<double, kWaveSize>, kMostPerLane> a;
  std::array<std::array<double, kWaveSize>, kMostPerLane> b;
  for (uint32_t i = 0; i < per_lane; ++i) {
    for (uint32_t lane = 0; lane < kWaveSize; ++lane) {
      a[i][lane] = element_of(product.a, operands.first[lane], i);
      b[i][lane] =
          element_of(product.b, operands.second[source_of_b(product.lane_pattern, lane)], i);
    }
  }
  const uint32_t size = product.size;
  const uint32_t rows = size * product.blocks;
  std::fill_n(operands.terms.begin(), rows * size, 0);
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t block = row / size;
    const uint32_t block_of_a =
        (block >> product.broadcast_bits << product.broadcast_bits) + product.broadcast_block;
    const uint32_t lane_of_a = block_of_a * size + row % size;
    double* __restrict terms = &operands.terms[size_t{row} * size];
    for (uint32_t first = 0; first < kWaveSize; first += rows) {
      for (uint32_t i = 0; i < per_lane; ++i) {
        const double factor = a[i][first + lane_of_a];
        const double* columns = &b[i][first + block * size];
        for (size_t column = 0; column < size; column += 4) {
          for (size_t j = column; j < column + 4; ++j) terms[j] += factor * columns[j];
        }
      }
    }
  }
}

template <class Sum>
void add_terms(const abi::MatrixProduct& product, const SharedValues& operands, uint32_t lane,
               Sum* sums) {
  constexpr uint32_t kRun = std::is_same_v<Sum, double> ? 1 : 4;
  const int shift = std::countr_zero(product.size);
  const uint32_t count = product.size * product.size * product.blocks / kWaveSize;
  const double* own =
      &operands.terms[((lane >> shift) * kRun << shift) + (lane & (product.size - 1))];
  for (uint32_t item = 0; item < count; ++item) {
    const double term = own[item / kRun * kRun * kWaveSize + (item % kRun << shift)];
    if constexpr (std::is_integral_v<Sum>) {
      sums[item] += static_cast<int32_t>(term);
    } else {
      sums[item] = static_cast<Sum>(sums[item] + term);
    }
  }
}

abi::ScaledOperands& operands_of(const SharedValues& shared, uint32_t lane) {
  return *std::bit_cast<abi::ScaledOperands*>(shared.first[lane]);
}

// A row of A or a column of B, with its scales applied.
struct ScaledLine {
  std::vector<double> values;
  abi::Origin origin = 0;
};

// A lane holds a stretch of 32 of the depth, or of 8-bit elements two of 16, half the depth apart.
// Its scale is for a stretch of 32 either way.
ScaledLine scaled_line(const abi::MatrixProduct& product, const SharedValues& shared, uint32_t side,
                       uint32_t line, int bias, Unwritten& unwritten) {
  constexpr uint32_t kStretch = 32;
  const Element type = side == 0 ? product.a : product.b;
  const uint32_t width = narrow_bits(type);
  const uint32_t half = product.depth / 2;
  ScaledLine result;
  for (uint32_t k = 0; k < product.depth; ++k) {
    const uint32_t holder = width == 8 ? k % half / 16 : k / kStretch;
    const uint32_t bit = width * (width == 8 ? k / half * 16 + k % 16 : k % kStretch);
    const auto& bytes = operands_of(shared, line + product.size * holder).elements[side];
    const uint8_t& low = bytes[bit / 8];
    const uint8_t& high = bytes[(bit + width - 1) / 8];
    const uint32_t& scale = operands_of(shared, line + product.size * (k / kStretch)).scales[side];
    const double value = decode_narrow(type, (low | high << 8) >> bit % 8);
    const int exponent = static_cast<uint8_t>(scale);
    result.values.push_back(exponent == UINT8_MAX ? NAN : std::ldexp(value, exponent - bias));
    if (unwritten.tracks)
      result.origin = std::max({result.origin, origin_of(unwritten, low),
                                origin_of(unwritten, high), origin_of(unwritten, scale)});
  }
  return result;
}

}  // namespace

void multiply_scaled(const abi::MatrixProduct& product, const SharedValues& operands,
                     Unwritten& unwritten) {
  // LLVM takes scales that it finds to be zeros to mean the instruction without scales.
  int bias = 0;
  for (uint32_t lane = 0; lane < kWaveSize; ++lane) {
    if (operands_of(operands, lane).scales != std::array<uint32_t, 2>{}) bias = 127;
  }
  std::array<std::vector<ScaledLine>, 2> sides;
  for (uint32_t side = 0; side < sides.size(); ++side) {
    for (uint32_t line = 0; line < product.size; ++line)
      sides[side].push_back(scaled_line(product, operands, side, line, bias, unwritten));
  }
  for (uint32_t lane = 0; lane < kWaveSize; ++lane) {
    const ScaledLine& column = sides[1][lane % product.size];
    for (uint32_t item = 0; item < product.size * product.size / kWaveSize; ++item) {
      const ScaledLine& row = sides[0][place_of(product, lane, item)];
      float& sum = operands_of(operands, lane).sums[item];
      sum = static_cast<float>(std::inner_product(row.values.begin(), row.values.end(),
                                                  column.values.begin(), double{sum}));
      taint_sum(unwritten, sum, std::max(row.origin, column.origin));
    }
  }
}

void multiply_matrices(const abi::MatrixProduct& product, SharedValues& operands, uint32_t lane,
                       void* sums, Unwritten& unwritten) {
  if (lane == 0 && !unwritten.tracks) multiply_for_all(product, operands);
  const auto add_to = [&](auto* own) {
    if (unwritten.tracks) return accumulate(product, operands, lane, own, unwritten);
    add_terms(product, operands, lane, own);
  };
  if (product.a == Element::kDouble) return add_to(static_cast<double*>(sums));
  if (product.a == Element::kInt8) return add_to(static_cast<uint32_t*>(sums));
  add_to(static_cast<float*>(sums));
}

}  // namespace fenceline
