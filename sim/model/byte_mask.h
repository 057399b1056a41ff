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

// The next wavefront is likely to go on where one has stopped, for as many bytes.
[[gnu::always_inline]] inline void prefetch_after(const void* end, uint64_t size) {
#pragma clang loop unroll(disable)
  for (uint64_t ahead = 0; ahead < size; ahead += kLineBytes)
    __builtin_prefetch(static_cast<const char*>(end) + ahead);
}

}  // namespace fenceline
