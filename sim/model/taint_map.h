// The unwritten values that have been stored in memory of any kind, by address.
#pragma once

#include <map>
#include <memory>

#include "sim/abi/abi.h"

namespace fenceline {

// Libraries write to memory without telling anyone. So the map keeps each byte's value too, and
// takes a granule of 4 bytes for written once it finds another value there. A granule has one
// origin.
class TaintMap {
 public:
  bool empty() const { return pages_.empty(); }

  // Of at most 8 bytes.
  abi::Taint get(uintptr_t address, uint64_t size);
  // The same. `values` has what the bytes hold, or are about to hold.
  void set(uintptr_t address, uint64_t size, abi::Taint taint, const void* values);
  void clear(uintptr_t address, uint64_t size);

  // The first of the bytes that is tainted, or else their end.
  uintptr_t find(uintptr_t address, uint64_t size);

 private:
  static constexpr uint64_t kPageBytes = 4096;
  static constexpr uint64_t kGranuleBytes = 4;
  struct Page {
    std::array<uint8_t, kPageBytes> bits{};
    std::array<uint8_t, kPageBytes> values{};
    std::array<abi::Origin, kPageBytes / kGranuleBytes> origins{};
  };

  struct Lookup {
    uintptr_t number = UINTPTR_MAX;
    Page* page = nullptr;
  };

  // A copy starts empty, since the pages are the original's.
  struct RecentLookups : std::array<Lookup, 256> {
    RecentLookups() = default;
    RecentLookups(const RecentLookups& /*other*/) : RecentLookups() {}
    RecentLookups& operator=(const RecentLookups& /*other*/) {
      fill({});
      return *this;
    }
  };

  static bool is_tainted(Page& page, uintptr_t address);
  static uintptr_t find_in(Page& page, uintptr_t first, uintptr_t end);
  // Null if the page has never had a taint.
  Page*& page_of(uintptr_t address);

  std::map<uintptr_t, Page> pages_;  // By number.
  RecentLookups recent_;
};

}  // namespace fenceline
