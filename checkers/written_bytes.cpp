#include "checkers/written_bytes.h"

namespace fenceline {
namespace {

// Calls back with the index and mask of each 64-bit word that holds bits of the range.
template <class Visit>
void for_each_word(uint64_t first, uint64_t end, const Visit& visit) {
  while (first < end) {
    const uint64_t count = std::min(end - first, 64 - first % 64);
    visit(first / 64, first_lanes(count) << first % 64);
    first += count;
  }
}

}  // namespace

bool WrittenBytes::all_in_pages(uint64_t offset, uint64_t size) const {
  bool all = !pages_.empty();
  while (size > 0 && all) {
    const Page& page = pages_[offset / kPageBytes];
    const uint64_t first = offset % kPageBytes;
    const uint64_t count = std::min(size, kPageBytes - first);
    if (page.bits.empty()) {
      all = page.missing == 0;
    } else {
      for_each_word(first, first + count,
                    [&](uint64_t word, uint64_t mask) { all &= (page.bits[word] & mask) == mask; });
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
      if (page.bits.empty()) page.bits.resize((page_size + 63) / 64, written ? 0 : ~uint64_t{0});
      for_each_word(first, first + count, [&](uint64_t word, uint64_t mask) {
        const uint64_t changed = (written ? ~page.bits[word] : page.bits[word]) & mask;
        page.bits[word] ^= changed;
        page.missing += (written ? -1 : 1) * int64_t{std::popcount(changed)};
      });
    }
    if (count == page_size || page.missing == all_one_way) page = {{}, all_one_way};
    missing_ += page.missing;
  }
}

}  // namespace fenceline
