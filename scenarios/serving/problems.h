// The inputs of the operations that servers need, and what those must give. This shares no code
// with the kernels.
#pragma once

#include <fenceline/kernels/shapes.h>

#include "../collectives/contents.h"

namespace fenceline::scenario {

// Counts are uneven, some are 0, some inputs are full, and at times all goes to one rank.
struct UnevenExchange : Inputs {
  // The rows that each rank is sent by `sender`.
  std::vector<int> counts(int sender, int iteration) const;
  // At least 1.
  int most_received(int iterations) const;

  int m = 1;
  int n = 1;
  int capacity = 1;
};

// A few experts get most tokens and a third get none. Some choices are empty, and at times all of
// one rank's are.
struct Routing : Inputs {
  // Both have an element for each choice of each token.
  std::vector<int> choices(int rank, int iteration) const;
  std::vector<int> places(int rank, int iteration) const;

  kernels::Moe moe;
};

struct Dispatching : Routing {};
struct Combining : Routing {};

struct Normalizing : Inputs {
  static constexpr float kEpsilon = 0.125;  // So large that it shows in the results.

  int m = 1;
  int n = 1;
};

// Lengths are uneven, some ranks have nothing of a sequence, and at times none has. Exact inputs
// give scores whose exponentials overflow.
struct Decoding : Inputs {
  std::vector<int> lengths(int rank, int iteration) const;

  kernels::Attention attention;
  float scale = 0;  // As the operands have it.
};

// Their names are those of the operands' fields.
std::vector<Contents> contents_of(const UnevenExchange& problem, int rank);
std::vector<Contents> contents_of(const Dispatching& problem, int rank);
std::vector<Contents> contents_of(const Combining& problem, int rank);
std::vector<Contents> contents_of(const Normalizing& problem, int rank);
std::vector<Contents> contents_of(const Decoding& problem, int rank);

template <class Number>
std::vector<float> as_floats(const std::vector<Number>& numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace fenceline::scenario
