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

abi::Taint TaintMap::get(uintptr_t address, uint64_t size) {
  abi::Taint taint;
  const uintptr_t end = address + size;
  for (uintptr_t byte = find(address, size); byte < end; byte = find(byte + 1, end - byte - 1)) {
    const Page& page = pages_.at(byte / kPageBytes);
    taint.bits |= uint64_t{page.bits[byte % kPageBytes]} << 8 * (byte - address);
    taint.origin = std::max(taint.origin, page.origins[byte % kPageBytes / kGranuleBytes]);
  }
  return taint;
}

void TaintMap::set(uintptr_t address, uint64_t size, abi::Taint taint, const void* values) {
  if (taint.bits == 0) return clear(address, size);
  Page* page = nullptr;
  for (uint64_t i = 0; i < size; ++i, taint.bits >>= 8) {
    const uint64_t index = (address + i) % kPageBytes;
    if (!page || index == 0) page = &pages_[(address + i) / kPageBytes];
    page->bits[index] = static_cast<uint8_t>(taint.bits);
    page->values[index] = static_cast<const uint8_t*>(values)[i];
    if (page->bits[index] != 0) page->origins[index / kGranuleBytes] = taint.origin;
  }
}

void TaintMap::clear(uintptr_t address, uint64_t size) {
  const uintptr_t end = address + size;
  for (auto page = pages_.lower_bound(address / kPageBytes);
       page != pages_.end() && page->first * kPageBytes < end;) {
    const uintptr_t start = page->first * kPageBytes;
    const uint64_t first = std::max(address, start) - start;
    const uint64_t count = std::min(end - start, kPageBytes) - first;
    std::fill_n(&page->second.bits[first], count, 0);
    page = count == kPageBytes ? pages_.erase(page) : std::next(page);
  }
}

uintptr_t TaintMap::find(uintptr_t address, uint64_t size) {
  const uintptr_t end = address + size;
  for (auto page = pages_.lower_bound(address / kPageBytes);
       page != pages_.end() && page->first * kPageBytes < end; ++page) {
    const uintptr_t start = page->first * kPageBytes;
    for (uintptr_t byte = std::max(address, start); byte < std::min(end, start + kPageBytes);
         ++byte) {
      if (is_tainted(page->second, byte)) return byte;
    }
  }
  return end;
}

}  // namespace fenceline
