// The sites of all translation units, under one numbering.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "sim/abi/override.h"
#include "sim/abi/site.h"

namespace fenceline {

class SiteTable {
 public:
  SiteTable() : sites_(1) {}

  // Takes those of one manifest, and returns the id of its first site.
  SiteId add(std::vector<Site> sites, std::vector<Frame> frames) {
    const auto first = static_cast<SiteId>(sites_.size());
    make_room(sites.size());
    for (Site& site : sites) {
      for (uint32_t& frame : site.stack) frame += frames_.size();
      has_cache_bits_ |= site.cache_bits;
      has_early_reads_ |= site.reading.is_early();
      has_weak_accesses_ |= site.is_weak();
      sites_.push_back(std::move(site));
    }
    std::ranges::move(frames, std::back_inserter(frames_));
    return first;
  }

  // Adds an operation that the runtime carries out for the call at `place`.
  SiteId add_at(SiteId place, Site site) {
    site.stack = (*this)[place].stack;
    has_weak_accesses_ |= site.is_weak();
    make_room(1);
    sites_.push_back(std::move(site));
    return static_cast<SiteId>(sites_.size() - 1);
  }

  size_t size() const { return sites_.size(); }
  bool has_cache_bits() const { return has_cache_bits_; }
  bool has_early_reads() const { return has_early_reads_; }
  bool has_weak_accesses() const { return has_weak_accesses_; }
  const Site& operator[](SiteId id) const { return sites_[raw(id)]; }
  Site& operator[](SiteId id) { return sites_[raw(id)]; }

  std::vector<Frame> stack(SiteId id) const {
    std::vector<Frame> stack;
    for (const uint32_t frame : (*this)[id].stack) stack.push_back(frames_[frame]);
    return stack;
  }

  // The innermost frame outside system headers, or null.
  const Frame* user_frame(SiteId id) const {
    for (const uint32_t frame : (*this)[id].stack) {
      if (!frames_[frame].system) return &frames_[frame];
    }
    return nullptr;
  }

  // As opposed to an s_barrier that the program itself wrote, with or without fences.
  bool is_syncthreads(SiteId id) const {
    const Site& site = (*this)[id];
    return site.fenced && (site.stack.empty() || frames_[site.stack.front()].system);
  }

 private:
  // A thread that has yielded may hold a reference, so the old sites stay where they are.
  void make_room(size_t more) {
    if (sites_.size() + more <= sites_.capacity()) return;
    std::vector<Site> larger;
    larger.reserve(2 * sites_.size() + more);
    larger = sites_;
    outgrown_.push_back(std::exchange(sites_, std::move(larger)));
  }

  std::vector<std::vector<Site>> outgrown_;
  std::vector<Site> sites_;  // Entry 0 is kNoSite.
  std::vector<Frame> frames_;
  bool has_cache_bits_ = false;
  bool has_early_reads_ = false;
  bool has_weak_accesses_ = false;
};

}  // namespace fenceline
