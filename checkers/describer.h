// Puts the sites, threads and regions of a run into words and locations.
#pragma once

#include "checkers/report/finding.h"
#include "sim/model/events.h"

namespace fenceline {

// From the lowest to the highest of some bytes of a region.
struct ByteSpan {
  void add(uint64_t offset, uint64_t size) {
    first = std::min(first, offset);
    end = std::max(end, offset + size);
  }

  uint64_t first = UINT64_MAX;
  uint64_t end = 0;
};

struct MemberPath;

class Describer {
 public:
  Describer(const SiteTable& sites, const ThreadRegistry& registry)
      : sites(sites), registry(registry) {}

  // `time` is that of something which happened before the finding.
  Location at(std::string role, const ThreadAt& where, std::string note = {}, Time time = 0) const;
  // A launch, copy or fill as a whole, at the call that made it.
  Location at(std::string role, ActivityId activity, std::string note = {}) const;
  Location at(std::string role, SiteId site, std::string note = {}) const;
  // The innermost of the user's, or an empty one.
  SourceLine source_line(SiteId site) const;
  Fault fault_at(Fault::Type type, SiteId site) const { return {type, {source_line(site)}}; }

  // "ring.hip:17"
  std::string line_of(SiteId site) const;
  static std::string line_of(const Frame& frame);
  // "GPU 1's inbox (allocated at ring.hip:52)"
  std::string describe(const Region& region) const;
  // "bytes 0..1023 of GPU 1's inbox (allocated at ring.hip:52)"
  std::string describe(const Region& region, int64_t offset, uint64_t size) const;
  std::string describe(const Region& region, ByteSpan bytes) const {
    return describe(region, static_cast<int64_t>(bytes.first), bytes.end - bytes.first);
  }
  // "GPU 1's flags[3] (allocated at ring.hip:52)"
  std::string describe_word(const Region& region, uint64_t offset, uint32_t size) const;
  // "relaxed store, system scope"
  std::string describe_operation(SiteId site) const;
  // Adds where the region was allocated, if the program did that with a call.
  void add_allocation(Finding& finding, const Region& region) const;

  const SiteTable& sites;
  const ThreadRegistry& registry;

 private:
  // The program's own name for it, or nothing.
  std::string name_of(const Region& region) const;
  std::string describe_as(const Region& region, const std::string& name) const;
  std::string describe_part(const Region& region, const MemberPath& path) const;
};

}  // namespace fenceline
