#include "checkers/uninitialized.h"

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

bool WrittenBytes::all(uint64_t offset, uint64_t size) const {
  if (pages_.empty()) return default_;
  bool all = true;
  while (size > 0 && all) {
    const Page& page = pages_[offset / kPageBytes];
    const uint64_t first = offset % kPageBytes;
    const uint64_t count = std::min(size, kPageBytes - first);
    if (page.bits.empty()) {
      all = page.uniform;
    } else {
      for_each_word(first, first + count,
                    [&](uint64_t word, uint64_t mask) { all &= (page.bits[word] & mask) == mask; });
    }
    offset += count;
    size -= count;
  }
  return all;
}

void WrittenBytes::set(uint64_t offset, uint64_t size, bool written) {
  if (pages_.empty()) pages_.resize((size_ + kPageBytes - 1) / kPageBytes, {{}, default_});
  while (size > 0) {
    Page& page = pages_[offset / kPageBytes];
    const uint64_t first = offset % kPageBytes;
    const uint64_t page_size = std::min(kPageBytes, size_ - (offset - first));
    const uint64_t count = std::min(size, kPageBytes - first);
    if (count == page_size) {
      page = {{}, written};
    } else if (!page.bits.empty() || page.uniform != written) {
      page.bits.resize((page_size + 63) / 64, page.uniform ? ~uint64_t{0} : 0);
      for_each_word(first, first + count, [&](uint64_t word, uint64_t mask) {
        page.bits[word] = written ? page.bits[word] | mask : page.bits[word] & ~mask;
      });
    }
    offset += count;
    size -= count;
  }
}

void UninitializedChecker::on_region_created(const Region& region) {
  if (written_.size() <= raw(region.id)) written_.resize(raw(region.id) + 1);
  written_[raw(region.id)] = {region.size, region.initialized};
}

void UninitializedChecker::on_region_destroyed(const Region& region, const Thread* /*by*/) {
  written_[raw(region.id)] = {};
}

// A library may fill a buffer on the host; one that is given a device pointer only passes it on.
void UninitializedChecker::on_region_escaped(const Region& region, uint64_t offset) {
  if (region.kind != RegionKind::kDevice)
    written_[raw(region.id)].set(offset, region.size - offset, true);
}

void UninitializedChecker::on_access(const Access& access) {
  WrittenBytes& written = written_[raw(access.region->id)];
  if (access.typed && !written.all(access.offset, access.size)) report(access);
  if (!access.writes) return;
  if (access.source && !written_[raw(access.source->id)].all(access.source_offset, access.size)) {
    return copy(access);
  }
  written.set(access.offset, access.size, true);
}

void UninitializedChecker::copy(const Access& access) {
  const WrittenBytes& source = written_[raw(access.source->id)];
  std::vector<bool> states(access.size);  // Read first, since the ranges may overlap.
  for (uint64_t i = 0; i < access.size; ++i) states[i] = source.all(access.source_offset + i, 1);
  for (uint64_t first = 0, end = 0; first < access.size; first = end) {
    while (end < access.size && states[end] == states[first]) ++end;
    written_[raw(access.region->id)].set(access.offset + first, end - first, states[first]);
  }
}

void UninitializedChecker::report(const Access& access) {
  Finding* finding = findings_.add(Kind::kUninitialized, access.site);
  if (!finding) return;
  const Region& region = *access.region;
  finding->cause = "never-written";
  finding->message = "uninitialised read of " +
                     findings_.describe(region, static_cast<int64_t>(access.offset), access.size);
  finding->locations = {findings_.at("read", {access.thread.id(), access.site})};
  findings_.add_allocation(*finding, region);
  finding->fixes = {region.kind == RegionKind::kShared
                        ? "write it first; LDS holds whatever an earlier workgroup left"
                        : "write or hipMemset it first; new memory holds whatever it held before"};
}

}  // namespace fenceline
