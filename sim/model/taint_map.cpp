#include "sim/model/taint_map.h"

#include <algorithm>
#include <bit>

namespace fenceline {

bool TaintMap::is_tainted(Page& page, uintptr_t address) {
  if (page.bits[address % kPageBytes] == 0) return false;
  const uintptr_t granule = address - address % kGranuleBytes;
  for (uintptr_t byte = granule; byte < granule + kGranuleBytes; ++byte) {
    const uint64_t index = byte % kPageBytes;
    if (page.bits[index] == 0 || page.values[index] == *std::bit_cast<const uint8_t*>(byte))
      continue;
    std::fill_n(&page.bits[granule % kPageBytes], kGranuleBytes, 0);
    return false;
  }
  return true;
}

uintptr_t TaintMap::find_in(Page& page, uintptr_t first, uintptr_t end) {
  while (first < end && !is_tainted(page, first)) ++first;
  return first;
}

TaintMap::Page*& TaintMap::page_of(uintptr_t address) {
  const uintptr_t number = address / kPageBytes;
  Lookup& recent = recent_[number % recent_.size()];
  if (recent.number != number) {
    const auto found = pages_.find(number);
    recent = {number, found == pages_.end() ? nullptr : &found->second};
  }
  return recent.page;
}

abi::Taint TaintMap::get(uintptr_t address, uint64_t size) {
  abi::Taint taint;
  Page* page = nullptr;
  for (uint64_t i = 0; i < size; ++i) {
    const uint64_t index = (address + i) % kPageBytes;
    if (i == 0 || index == 0) page = page_of(address + i);
    if (!page || !is_tainted(*page, address + i)) continue;
    taint.bits |= uint64_t{page->bits[index]} << 8 * i;
    taint.origin = std::max(taint.origin, page->origins[index / kGranuleBytes]);
  }
  return taint;
}

void TaintMap::set(uintptr_t address, uint64_t size, abi::Taint taint, const void* values) {
  if (taint.bits == 0) return clear(address, size);
  Page* page = nullptr;
  for (uint64_t i = 0; i < size; ++i, taint.bits >>= 8) {
    const uint64_t index = (address + i) % kPageBytes;
    if (!page || index == 0) {
      Page*& known = page_of(address + i);
      page = known = known ? known : &pages_[(address + i) / kPageBytes];
    }
    page->bits[index] = static_cast<uint8_t>(taint.bits);
    page->values[index] = static_cast<const uint8_t*>(values)[i];
    if (page->bits[index] != 0) page->origins[index / kGranuleBytes] = taint.origin;
  }
}

void TaintMap::clear(uintptr_t address, uint64_t size) {
  if (address % kPageBytes + size < kPageBytes) {
    if (Page* page = page_of(address)) std::fill_n(&page->bits[address % kPageBytes], size, 0);
    return;
  }
  const uintptr_t end = address + size;
  for (auto page = pages_.lower_bound(address / kPageBytes);
       page != pages_.end() && page->first * kPageBytes < end;) {
    const uintptr_t start = page->first * kPageBytes;
    const uint64_t first = std::max(address, start) - start;
    const uint64_t count = std::min(end - start, kPageBytes) - first;
    std::fill_n(&page->second.bits[first], count, 0);
    if (count == kPageBytes) page_of(start) = nullptr;
    page = count == kPageBytes ? pages_.erase(page) : std::next(page);
  }
}

uintptr_t TaintMap::find(uintptr_t address, uint64_t size) {
  const uintptr_t end = address + size;
  if (address % kPageBytes + size < kPageBytes) {
    Page* page = page_of(address);
    return page ? find_in(*page, address, end) : end;
  }
  for (auto page = pages_.lower_bound(address / kPageBytes);
       page != pages_.end() && page->first * kPageBytes < end; ++page) {
    const uintptr_t start = page->first * kPageBytes;
    const uintptr_t last = std::min(end, start + kPageBytes);
    const uintptr_t found = find_in(page->second, std::max(address, start), last);
    if (found < last) return found;
  }
  return end;
}

}  // namespace fenceline
