#include "sim/engine/gpu/lds_screen.h"

namespace fenceline {

LdsScreen::LdsScreen(std::span<const Allocation> variables, uint32_t threads)
    : count_(Claimant::claims_for(threads)), latest_(threads) {
  variables_.reserve(variables.size());
  for (const Allocation& variable : variables) variables_.push_back({Claims(variable.size)});
}

bool LdsScreen::claim(Variable& variable, const Reads& reads) {
  variable.claims.refine(reads.offset | reads.size | static_cast<uint32_t>(reads.stride));
  const Claimant by = claimant(reads.thread);
  uint32_t offset = reads.offset;
  for (uint32_t left = reads.count; left > 0; --left, offset += reads.stride) {
    if (!variable.claims.take<ClaimKind::kRead>(by, offset, reads.size)) return false;
  }
  return true;
}

bool LdsScreen::begin_writes(Variable& variable) {
  return variable.is_written = std::ranges::all_of(
             variable.put_off, [&](const Reads& reads) { return claim(variable, reads); });
}

void LdsScreen::settle() {
  const bool starts_again = first_ > UINT32_MAX - 2 * count_;
  first_ = starts_again ? kFirstClaim : first_ + count_;
  if (starts_again) std::ranges::fill(latest_, 0);
  for (Variable& variable : variables_) {
    if (starts_again) variable.claims.clear();
    variable.is_written = false;
    variable.put_off.clear();
  }
}

}  // namespace fenceline
