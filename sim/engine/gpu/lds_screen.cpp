#include "sim/engine/gpu/lds_screen.h"

namespace fenceline {

LdsScreen::LdsScreen(std::span<Allocation> variables, uint32_t threads, abi::Screening& screening)
    : count_(Claimant::claims_for(threads)), screening_(screening) {
  variables_.reserve(variables.size());
  for (Allocation& one : variables)
    variables_.push_back(
        {one.base, one.is_screened ? one.size : 0, &one, &one.written(), Claims(one.size)});
}

void LdsScreen::refine(Variable& variable, uint64_t places) {
  if (variable.claims.refine(places)) ++screening_.key;
}

bool LdsScreen::claim(Variable& variable, const Reads& reads) {
  refine(variable, reads.offset | reads.size | static_cast<uint32_t>(reads.stride));
  const Claimant by = claimant(reads.thread);
  uint32_t offset = reads.offset;
  for (uint32_t left = reads.count; left > 0; --left, offset += reads.stride) {
    if (!variable.claims.take<ClaimKind::kRead>(by, offset, reads.size)) return false;
  }
  return true;
}

bool LdsScreen::take(ClaimKind kind, uint32_t variable, uint32_t thread, uint64_t offset,
                     uint64_t size) {
  Variable& own = variables_[variable];
  if (kind != ClaimKind::kRead && !std::exchange(own.is_written, true) &&
      !std::ranges::all_of(std::span(own.put_off).first(own.put_off_count),
                           [&](const Reads& reads) { return claim(own, reads); }))
    return false;
  refine(own, offset | size);
  const Claimant by = claimant(thread);
  return std::ranges::all_of(own.claims.pieces(offset, size),
                             [&](Claim& piece) { return by.take(kind, piece); });
}

bool LdsScreen::take(uint32_t variable, const Reads& reads) {
  Variable& own = variables_[variable];
  if (own.is_written || own.put_off_count == kMostPutOff) return claim(own, reads);
  if (own.put_off_count == own.put_off.size())
    own.put_off.resize(std::max<size_t>(kWaveSize, 2 * own.put_off_count));
  return take_quickly(own, reads);
}

void LdsScreen::settle() {
  const bool starts_again = first_ > UINT32_MAX - 2 * count_;
  first_ = starts_again ? kFirstClaim : first_ + count_;
  for (Variable& variable : variables_) {
    if (starts_again) variable.claims.clear();
    variable.is_written = false;
    variable.put_off_count = 0;
  }
}

}  // namespace fenceline
