// The limits that `ulimit` sets.
#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <optional>

namespace fenceline {

// Empty if there is none.
inline std::optional<uint64_t> system_limit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

}  // namespace fenceline
