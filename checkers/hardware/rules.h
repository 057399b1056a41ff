// Whether two accesses that race under the memory model can go wrong on gfx942.
#pragma once

#include "checkers/hardware/progress.h"
#include "checkers/report/hardware.h"
#include "sim/model/region.h"

namespace fenceline {

// One of the two.
struct Party {
  GroupId group() const { return group_of(issued.stamp.wave); }

  const Issued& issued;
  bool writes = false;
  uint64_t size = 0;  // Of one lane's access.
  bool is_aligned = true;
  bool has_been_read = false;  // A write, by a poll that comes before the other party.
};

struct Ruling {
  bool holds() const { return reason == HardwareVerdict::Reason::kHolds; }
  HardwareVerdict::Result result() const { return HardwareVerdict{reason}.result(); }
  Ruling assuming(Assumption one) const {
    Ruling more = *this;
    more.assumptions |= HardwareVerdict::bit(one);
    return more;
  }

  HardwareVerdict::Reason reason = HardwareVerdict::Reason::kHolds;
  uint8_t assumptions = HardwareVerdict::bit(Assumption::kSpx);
  bool is_flag = false;     // It holds although the two may come in either order.
  bool needs_cold = false;  // It holds only if no old copy of the line can be in a cache.
};

// They assume the worst placement: two workgroups share a cache only where that does harm.
class Rules {
 public:
  Rules(const SiteTable& sites, const ThreadRegistry& registry)
      : sites_(sites), registry_(registry) {}

  // `a` has come first in this run.
  Ruling judge(const Party& a, const Party& b, const Region& region, bool stores_equal) const;
  Ruling judge_free(const Party& a, const View& freer, const Region& region) const;
  // Whether the copy that `cacher` has left may be older than `write`, and still there at `read`.
  Ruling judge_copy(const Party& cacher, const Party& write, const Issued& read,
                    const Region& region) const;

  // Whether the pair is one that the memory model would excuse at a wide enough scope.
  bool are_atomics(const Party& a, const Party& b) const;
  // Whether the access may leave a copy of its line in a cache of its GPU.
  bool may_cache(const Party& access, const Region& region) const;

 private:
  // How the GPU's page tables say to cache it.
  enum class Page : uint8_t { kReadWrite, kNonCoherent, kCoherent, kUncached };

  const Site& site_of(const Party& one) const { return sites_[one.issued.site]; }
  const RealCode& code_of(const Party& one) const {
    return one.writes ? site_of(one).writing : site_of(one).reading;
  }
  const Activity& activity_of(const Party& one) const { return registry_.activity_of(one.group()); }
  Page page_of(const Party& one, const Region& region) const;
  bool is_plain(const Party& one) const { return !is_atomic(site_of(one).op); }
  bool is_update(const Party& one) const;
  bool is_poll(const Party& one) const;
  bool writes_through(const Party& write, const Region& region) const;
  bool skips_caches(const Party& read, const Region& region) const;

  bool covers(const TimeMap& clock, const Party& one, Time time) const;
  bool has_issued(const Party& one, const Progress& progress) const;
  bool is_in(const Party& one, const TimeMap& clock) const;
  bool is_awaited(const Party& one, const Progress& progress) const;
  Ruling done(const Party& one, const Progress& progress) const;
  Ruling landed(const Party& write, const Progress& progress, const Region& region) const;

  std::optional<Ruling> outside_kernels(const Party& one) const;
  Ruling as_flag(const Party& a, const Party& b, const Region& region) const;
  Ruling as_packet(const Party& store, const Party& poll) const;
  Ruling as_data(const Party& a, const Party& b, const Progress& now, const Progress& fresh,
                 const Region& region, bool has_been_read = false) const;
  Ruling in_one_wavefront(const Party& a, const Party& b) const;
  Ruling with_code(const Party& one, Ruling ruling) const;

  const SiteTable& sites_;
  const ThreadRegistry& registry_;
};

}  // namespace fenceline
