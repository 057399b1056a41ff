// Ranges of bytes as lines of 64, with a bit for each byte.
#pragma once

#include <algorithm>
#include <cstdint>

namespace fenceline {

constexpr uint32_t kLineShift = 6;
constexpr uint64_t kLineBytes = uint64_t{1} << kLineShift;

// A bit for each byte of a line.
using ByteMask = uint64_t;

constexpr ByteMask kWholeLine = ~ByteMask{0};

// `size` is not 0.
constexpr ByteMask bytes_from(uint64_t first, uint64_t size) {
  return kWholeLine >> (kLineBytes - size) << first;
}

// Calls back with the offset of each line that the range touches, and its bytes there.
template <class Visit>
void for_each_line_of(uint64_t offset, uint64_t size, const Visit& visit) {
  while (size > 0) {
    const uint64_t first = offset % kLineBytes;
    const uint64_t count = std::min(size, kLineBytes - first);
    visit(offset - first, bytes_from(first, count));
    offset += count;
    size -= count;
  }
}

}  // namespace fenceline
