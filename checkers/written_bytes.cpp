#include "checkers/written_bytes.h"

#include <bit>

namespace fenceline {

bool WrittenBytes::all_in_pages(uint64_t offset, uint64_t size) const {
  bool all = !pages_.empty();
  while (size > 0 && all) {
    const Page& page = pages_[offset / kPageBytes];
    const uint64_t first = offset % kPageBytes;
    const uint64_t count = std::min(size, kPageBytes - first);
    if (page.bits.empty()) {
      all = page.missing == 0;
    } else {
      for_each_line_of(first, count, [&](uint64_t line, ByteMask mask) {
        all &= (page.bits[line / kLineBytes] & mask) == mask;
      });
    }
    offset += count;
    size -= count;
  }
  return all;
}

void WrittenBytes::set_in_pages(uint64_t offset, uint64_t size, bool written) {
  if (pages_.empty()) {
    pages_.resize((size_ + kPageBytes - 1) / kPageBytes);
    for (uint64_t i = 0; i < pages_.size() && missing_ != 0; ++i)
      pages_[i].missing = size_of_page(i);
  }
  for (uint64_t count = 0; size > 0; offset += count, size -= count) {
    Page& page = pages_[offset / kPageBytes];
    const uint64_t first = offset % kPageBytes;
    const uint64_t page_size = size_of_page(offset / kPageBytes);
    const uint64_t all_one_way = written ? 0 : page_size;
    count = std::min(size, kPageBytes - first);
    missing_ -= page.missing;
    if (count != page_size && page.missing != all_one_way) {
      if (page.bits.empty())
        page.bits.resize((page_size + kLineBytes - 1) / kLineBytes, written ? 0 : kWholeLine);
      for_each_line_of(first, count, [&](uint64_t line, ByteMask mask) {
        ByteMask& bits = page.bits[line / kLineBytes];
        const ByteMask changed = (written ? ~bits : bits) & mask;
        bits ^= changed;
        page.missing += (written ? -1 : 1) * int64_t{std::popcount(changed)};
      });
    }
    if (count == page_size || page.missing == all_one_way) page = {{}, all_one_way};
    missing_ += page.missing;
  }
}

}  // namespace fenceline
