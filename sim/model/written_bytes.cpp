#include "sim/model/written_bytes.h"

#include <array>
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
    pages_.resize(page_count());
    for (uint64_t i = 0; i < pages_.size() && incomplete_ != 0; ++i)
      pages_[i].missing = size_of_page(i);
  }
  for (uint64_t count = 0; size > 0; offset += count, size -= count) {
    Page& page = pages_[offset / kPageBytes];
    const uint64_t first = offset % kPageBytes;
    const uint64_t page_size = size_of_page(offset / kPageBytes);
    const uint64_t all_one_way = written ? 0 : page_size;
    count = std::min(size, kPageBytes - first);
    incomplete_ -= page.missing != 0 ? 1 : 0;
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
    incomplete_ += page.missing != 0 ? 1 : 0;
  }
}

bool WrittenBytes::pages_are_blank(uint64_t offset, uint64_t size) const {
  if (pages_.empty()) return incomplete_ != 0;
  for (uint64_t index = offset / kPageBytes; index * kPageBytes < offset + size; ++index) {
    if (pages_[index].missing != size_of_page(index)) return false;
  }
  return true;
}

ByteMask WrittenBytes::states_from(uint64_t offset, uint64_t size) const {
  ByteMask states = 0;
  for_each_line_of(offset, size, [&](uint64_t line, ByteMask mask) {
    const Page& page = pages_[line / kPageBytes];
    if (!page.bits.empty()) {
      mask &= page.bits[line % kPageBytes / kLineBytes];
    } else if (page.missing != 0) {
      mask = 0;
    }
    states |= line < offset ? mask >> (offset - line) : mask << (line - offset);
  });
  return states;
}

bool WrittenBytes::any(uint64_t offset, uint64_t size) const {
  if (is_complete() || pages_.empty()) return is_complete() && size != 0;
  for (uint64_t part = 0; size > 0; offset += part, size -= part) {
    part = std::min(size, kLineBytes);
    if ((states_from(offset, part) & bytes_from(0, part)) != 0) return true;
  }
  return false;
}

void WrittenBytes::for_each_gap(uint64_t offset, uint64_t size,
                                const std::function<void(uint64_t, uint64_t)>& visit) const {
  if (all(offset, size)) return;
  if (pages_are_blank(offset, size)) return visit(offset, size);
  const uint64_t end = offset + size;
  // Moves on past the bytes that have this state.
  const auto skip = [&](bool written) {
    for (uint64_t same = kLineBytes; offset < end && same == kLineBytes;) {
      const ByteMask states = states_from(offset, std::min(kLineBytes, end - offset));
      same = std::countr_zero(written ? ~states : states);
      offset = std::min(end, offset + same);
    }
  };
  while (true) {
    skip(true);
    if (offset == end) return;
    const uint64_t first = offset;
    skip(false);
    visit(first, offset - first);
  }
}

void WrittenBytes::copy_in_page(uint64_t offset, uint64_t size, const WrittenBytes& source,
                                uint64_t from) {
  if (source.all(from, size)) return set(offset, size, true);
  if (source.pages_are_blank(from, size)) return set(offset, size, false);

  // All are read first, since the ranges may overlap.
  std::array<ByteMask, kPageBytes / kLineBytes> states;
  const uint64_t first = offset % kPageBytes;
  for_each_line_of(first, size, [&](uint64_t line, ByteMask mask) {
    const int skipped = std::countr_zero(mask);
    states[line / kLineBytes] =
        source.states_from(from + (line + skipped - first), std::popcount(mask)) << skipped;
  });

  set(offset, size, false);
  Page& page = pages_[offset / kPageBytes];
  page.bits.resize((size_of_page(offset / kPageBytes) + kLineBytes - 1) / kLineBytes);
  for_each_line_of(first, size, [&](uint64_t line, ByteMask /*mask*/) {
    const ByteMask written = states[line / kLineBytes];
    page.bits[line / kLineBytes] |= written;
    page.missing -= std::popcount(written);
  });
}

void WrittenBytes::copy(uint64_t offset, uint64_t size, const WrittenBytes& source, uint64_t from) {
  // As in memmove, no page is changed before it has been read.
  const bool backwards = &source == this && from < offset;
  for (uint64_t left = size, count = 0; left > 0; left -= count) {
    const uint64_t next = offset + (backwards ? left - 1 : size - left);
    count = std::min(left, backwards ? next % kPageBytes + 1 : kPageBytes - next % kPageBytes);
    const uint64_t skipped = backwards ? left - count : size - left;
    copy_in_page(offset + skipped, count, source, from + skipped);
  }
}

}  // namespace fenceline
