// The compact form of shadow memory: what one instruction of a wavefront did to 64 bytes.
#pragma once

#include "checkers/races/shadow/cells.h"
#include "sim/model/byte_mask.h"

namespace fenceline {

// Every 2^shift bytes, the lanes move on by one:
//
//   a[i]         shift 2   [ lane 0 ][ lane 1 ][ lane 2 ][ lane 3 ] ...
//   a[2 * i]     shift 3   [ lane 0 ]          [ lane 1 ]           ...
//   a[0], a[1]   shift 6   [     all lanes    ]
struct StridedAccess {
  ByteMask bytes = 0;
  LaneMask lanes = 0;  // Those that byte 0 has, or would have.
  WaveId wave{};
  Time time = 0;
  SiteId site = kNoSite;
  uint8_t shift = kLineShift;
  bool writes = false;
  bool has_sibling = false;  // An earlier strided access of its line has the same instruction.

  LaneMask lanes_at(int byte) const { return std::rotl(lanes, byte >> shift); }
  LaneMask lanes_of(ByteMask some) const {
    LaneMask all = 0;
    for (; some != 0; some &= ~piece_at(std::countr_zero(some), shift))
      all |= lanes_at(std::countr_zero(some));
    return all;
  }

  bool same_instruction(const StridedAccess& other) const {
    return wave == other.wave && time == other.time && site == other.site && writes == other.writes;
  }

  // Adds one lane's access of the same instruction, if it fits the pattern.
  bool take(const StridedAccess& one) {
    const int first = std::countr_zero(one.bytes);
    if ((one.bytes & ~piece_at(first, shift)) != 0) return false;
    const LaneMask there = lanes_at(first);
    if (there == one.lanes) {
      bytes |= one.bytes;
      return true;
    }
    if ((there & one.lanes) != 0) return (one.bytes & ~bytes) == 0;
    if (shift != kLineShift) return false;
    if (bytes != one.bytes) return std::has_single_bit(lanes) && take_as_slope(one);
    lanes |= one.lanes;
    return true;
  }

 private:
  static constexpr ByteMask piece_at(int byte, int shift) {
    return bytes_from(byte >> shift << shift, uint64_t{1} << shift);
  }

  bool take_as_slope(const StridedAccess& one) {
    const int own = std::countr_zero(bytes);
    const int other = std::countr_zero(one.bytes);
    for (uint8_t fit = 0; fit < kLineShift; ++fit) {
      if (std::rotl(lanes, (other >> fit) - (own >> fit)) != one.lanes ||
          (bytes & ~piece_at(own, fit)) != 0 || (one.bytes & ~piece_at(other, fit)) != 0)
        continue;
      shift = fit;
      lanes = std::rotr(lanes, own >> fit);
      bytes |= one.bytes;
      return true;
    }
    return false;
  }
};

}  // namespace fenceline
