#include <algorithm>
#include <cmath>

#include "formats.h"

namespace fenceline::scenario {

// It stays below kUntouched too, so that this is never a right answer.
int Inputs::largest_exact() const { return 1 << std::min(digits_of(dtype), 15); }

uint64_t Inputs::seed(int operand, int rank, int iteration) const {
  uint64_t all = iteration;
  for (const int part : {group, operand, rank}) all = all * device::kMaxRanks + part;
  return all;
}

std::vector<float> Inputs::values(int operand, int rank, int iteration, size_t count,
                                  int largest) const {
  const uint64_t own = seed(operand, rank, iteration);
  std::vector<float> all(count);
  for (size_t i = 0; i < count; ++i) {
    if (are_exact(iteration)) {
      const int value = device::random_value(own, i, -largest, largest - 1);
      all[i] = static_cast<float>(value < 0 ? value : value + 1);
    } else {
      all[i] = round_to(dtype, device::random_value(own, i, -1.0, 1.0));
    }
  }
  return all;
}

float round_to(Dtype dtype, double value) {
  if (value == 0) return 0;
  const int exponent =
      std::max(std::ilogb(value), lowest_exponent_of(dtype)) + 1 - digits_of(dtype);
  return static_cast<float>(std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent));
}

}  // namespace fenceline::scenario
