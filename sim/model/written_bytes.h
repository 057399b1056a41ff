// Which bytes of a region have been written.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/model/byte_mask.h"

namespace fenceline {

// A page that is all one way takes no room.
class WrittenBytes {
 public:
  WrittenBytes() = default;
  WrittenBytes(uint64_t size, bool written)
      : size_(size), incomplete_(written ? 0 : page_count()) {}

  bool is_complete() const { return incomplete_ == 0; }
  bool all(uint64_t offset, uint64_t size) const {
    return incomplete_ == 0 || size == 0 || all_in_pages(offset, size);
  }
  bool any(uint64_t offset, uint64_t size) const;
  // These two make no call, and may return false where the others would succeed.
  bool all_quickly(uint64_t offset, uint64_t size) const {
    if (incomplete_ == 0) return true;
    if (pages_.empty() || offset % kLineBytes + size > kLineBytes) return false;
    const Page& page = pages_[offset / kPageBytes];
    if (page.bits.empty()) return page.missing == 0;
    return (~page.bits[offset % kPageBytes / kLineBytes] & bytes_from(offset % kLineBytes, size)) ==
           0;
  }
  bool write_quickly(uint64_t offset, uint64_t size) {
    if (incomplete_ == 0) return true;
    if (pages_.empty() || offset % kLineBytes + size > kLineBytes) return false;
    Page& page = pages_[offset / kPageBytes];
    if (page.bits.empty()) return page.missing == 0;
    ByteMask& bits = page.bits[offset % kPageBytes / kLineBytes];
    const ByteMask mask = bytes_from(offset % kLineBytes, size);
    if ((bits & mask) != 0 || page.missing == size) return (bits & mask) == mask;
    bits |= mask;
    page.missing -= size;
    return true;
  }
  // Lets compiled code do as write_quickly does among these bytes, until any become unwritten.
  std::optional<abi::WrittenMarks> marks_for(uint64_t offset, uint64_t size) {
    if (incomplete_ == 0) return abi::WrittenMarks{};
    if (pages_.empty() || offset % kLineBytes != 0 || offset % kPageBytes + size > kPageBytes)
      return std::nullopt;
    Page& page = pages_[offset / kPageBytes];
    if (page.missing == 0) return abi::WrittenMarks{};
    if (page.bits.empty()) return std::nullopt;
    return abi::WrittenMarks{&page.missing, &page.bits[offset % kPageBytes / kLineBytes]};
  }
  // Calls back with the offset and size of each longest run of unwritten bytes among these.
  void for_each_gap(uint64_t offset, uint64_t size,
                    const std::function<void(uint64_t, uint64_t)>& visit) const;
  void set(uint64_t offset, uint64_t size, bool written) {
    if (incomplete_ != 0 || !written) set_in_pages(offset, size, written);
  }
  // Gives bytes the states of those from `from` in `source`, which may overlap them.
  void copy(uint64_t offset, uint64_t size, const WrittenBytes& source, uint64_t from);

 private:
  static constexpr uint64_t kPageBytes = 1 << 16;

  struct Page {
    std::vector<ByteMask> bits;  // Empty while `missing` says it all.
    uint64_t missing = 0;
  };

  bool all_in_pages(uint64_t offset, uint64_t size) const;
  void set_in_pages(uint64_t offset, uint64_t size, bool written);
  void copy_in_page(uint64_t offset, uint64_t size, const WrittenBytes& source, uint64_t from);
  // Whether nothing is written in any page that the bytes touch.
  bool pages_are_blank(uint64_t offset, uint64_t size) const;
  // Of at most a line's worth of bytes, the first in the lowest bit.
  ByteMask states_from(uint64_t offset, uint64_t size) const;
  uint64_t page_count() const { return (size_ + kPageBytes - 1) / kPageBytes; }
  uint64_t size_of_page(uint64_t index) const {
    return std::min(kPageBytes, size_ - index * kPageBytes);
  }

  uint64_t size_ = 0;
  uint64_t incomplete_ = 0;  // Pages.
  std::vector<Page> pages_;  // Empty until the first change.
};

}  // namespace fenceline
