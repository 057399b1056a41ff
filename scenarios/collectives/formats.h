// Facts about a problem that its inputs and its reference both need.
#pragma once

#include "problem.h"

namespace fenceline::scenario {

// Bits of precision, the leading one included.
constexpr int digits_of(Dtype dtype) {
  return dtype == Dtype::kFp16 ? 11 : dtype == Dtype::kBf16 ? 8 : 24;
}
constexpr int lowest_exponent_of(Dtype dtype) { return dtype == Dtype::kFp16 ? -14 : -126; }

inline bool is_gemm(const Problem& problem) {
  return problem.collective >= Collective::kGemmReduceScatter;
}

inline bool scatters_rows(const Problem& problem) {
  return problem.collective == Collective::kGemmReduceScatter ||
         (problem.collective == Collective::kReduceScatter && !problem.dealing);
}

inline bool is_exact(const Problem& problem, int iteration) {
  return problem.data == Data::kAlternating ? iteration % 2 == 0 : problem.data == Data::kExact;
}

inline int start_of_share(const Problem& problem, int total, int rank) {
  return static_cast<int>(int64_t{rank} * total / problem.ranks);
}

}  // namespace fenceline::scenario
