// The right outputs, in double precision, each with the most that rounding can move it.
#include <cmath>

#include "formats.h"
#include "problem.h"

namespace fenceline::scenario {
namespace {

using enum Collective;

struct Sum {
  double value = 0;
  double terms = 0;     // The sum of the terms' magnitudes.
  double partials = 0;  // Likewise, of what each rank contributes.

  void add_partial(double partial, double magnitudes) {
    value += partial;
    terms += magnitudes;
    partials += std::abs(partial);
  }
};

// In any order, a term passes through one multiplication and at most k + W additions in fp32. The
// sum is then rounded to the type once; or each rank's part is, and those are added in the type.
double bound_of(const Problem& problem, const Sum& sum) {
  const double in_fp32 =
      growth(Dtype::kFp32, (problem.is_gemm() ? problem.k + 1 : 0) + problem.ranks) * sum.terms;
  return problem.sums_in_dtype ? error_in(problem.dtype, sum.partials, in_fp32, problem.ranks)
                               : error_in(problem.dtype, sum.value, in_fp32);
}

class Reference {
 public:
  Reference(const Problem& problem, int rank, const InputOf& inputs)
      : problem_(problem),
        rank_(rank),
        inputs_(inputs),
        extent_(extent_of(problem, Operand::kOutput, rank)),
        first_row_(problem.scatters_rows() ? problem.start_of_share(problem.m, rank) : 0),
        sums_(static_cast<size_t>(extent_.rows) * extent_.columns) {
    for (int from = 0; from < problem.ranks; ++from) {
      if (problem.is_gemm()) {
        add_product(from);
      } else {
        add_input(from);
      }
    }
  }

  const std::vector<Sum>& sums() const { return sums_; }

 private:
  Sum& at(size_t row, size_t column) { return sums_[row * extent_.columns + column]; }

  void add_input(int from) {
    const Collective what = problem_.collective;
    if (what == kBroadcast && from != problem_.root) return;
    const std::vector<float> input = inputs_(Operand::kA, from);
    const size_t m = problem_.m;
    const size_t n = problem_.n;
    for (size_t row = 0; row < (what == kAllGather ? m : extent_.rows); ++row) {
      for (size_t column = 0; column < n; ++column) {
        const float value = input[(first_row_ + row) * extent_.columns +
                                  (what == kAllToAll ? rank_ * n : 0) + column];
        at(what == kAllGather ? from * m + row : row,
           what == kAllToAll ? from * n + column : column)
            .add_partial(value, std::abs(value));
      }
    }
  }

  // The part of the output that comes from that rank's A.
  void add_product(int from) {
    const bool gathers = problem_.collective == kAllGatherGemm;
    const bool scatters = problem_.collective == kGemmAllScatter;
    const std::vector<float> a = inputs_(Operand::kA, from);
    const std::vector<float> b = inputs_(Operand::kB, gathers ? rank_ : from);
    const size_t depth = extent_of(problem_, Operand::kA, from).columns;
    const size_t width = extent_of(problem_, Operand::kB, from).columns;
    const size_t first_k = gathers ? problem_.start_of_share(problem_.k, from) : 0;
    const size_t first_column = scatters ? problem_.start_of_share(problem_.n, from) : 0;

    for (int row = 0; row < extent_.rows; ++row) {
      std::vector<double> values(width);
      std::vector<double> magnitudes(width);
      for (size_t k = 0; k < depth; ++k) {
        const double factor = a[(first_row_ + row) * depth + k];
        for (size_t column = 0; column < width; ++column) {
          const double term = factor * b[(first_k + k) * width + column];
          values[column] += term;
          magnitudes[column] += std::abs(term);
        }
      }
      for (size_t column = 0; column < width; ++column) {
        at(row, first_column + column).add_partial(values[column], magnitudes[column]);
      }
    }
  }

  const Problem& problem_;
  int rank_;
  const InputOf& inputs_;
  Extent extent_;
  size_t first_row_;
  std::vector<Sum> sums_;
};

// Iris's rules: tile t goes to rank t mod W, or each rank gets a run of ceil(tiles / W).
void blank_others_tiles(const Problem& problem, int rank, std::vector<Within>& output) {
  const kernels::detail::TileMap tiles(problem.m, problem.n, problem.config);
  const int run = kernels::detail::divide_up(tiles.count(), problem.ranks);
  for (int tile = 0; tile < tiles.count(); ++tile) {
    if ((problem.dealing == kernels::detail::Dealing::kRuns ? tile / run : tile % problem.ranks) ==
        rank)
      continue;
    const auto part = tiles.cut(device::Tile(output.data(), problem.m, problem.n), tile);
    for (int row = 0; row < part.rows; ++row)
      std::fill_n(part.at(row, 0), part.columns, Within{kUntouched});
  }
}

}  // namespace

std::vector<Within> expected_output(const Problem& problem, int rank, int iteration,
                                    const InputOf& inputs) {
  const bool rounds = problem.collective >= kReduceScatter && !problem.are_exact(iteration);
  const Reference reference(problem, rank, inputs);
  std::vector<Within> output;
  output.reserve(reference.sums().size());
  for (const Sum& sum : reference.sums())
    output.push_back({sum.value, rounds ? bound_of(problem, sum) : 0});
  if (problem.dealing) blank_others_tiles(problem, rank, output);
  return output;
}

std::vector<Within> expected_output(const Problem& problem, int rank, int iteration) {
  return expected_output(problem, rank, iteration, [&](Operand operand, int from) {
    return input_of(problem, operand, from, iteration);
  });
}

std::vector<Contents> contents_of(const Problem& problem, int rank) {
  const auto input = [&](const char* name, Operand operand) -> Contents {
    return {name, extent_of(problem, operand, rank),
            std::bind_front(input_of, problem, operand, rank)};
  };
  std::vector<Contents> all{
      {"output", extent_of(problem, Operand::kOutput, rank), nullptr,
       [=](int iteration) { return expected_output(problem, rank, iteration); }},
      input("input", Operand::kA)};
  if (problem.is_gemm()) all.push_back(input("B", Operand::kB));
  return all;
}

}  // namespace fenceline::scenario
