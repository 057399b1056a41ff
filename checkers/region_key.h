// What tells one region from another over a whole run.
#pragma once

#include <compare>

#include "sim/model/region.h"

namespace fenceline {

// An id alone does not: once a workgroup ends, the ids of its LDS variables go to other variables
// and to later allocations. A variable has a name of its own, and an allocation has none.
struct RegionKey {
  explicit RegionKey(const Region& region) : id(region.id), name(region.name) {}

  auto operator<=>(const RegionKey&) const = default;

  RegionId id;
  const std::string* name;
};

}  // namespace fenceline
