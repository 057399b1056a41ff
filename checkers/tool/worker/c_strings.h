// Arguments and variables as exec and posix_spawn take them.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace fenceline {

// A null-terminated array that points into `strings`.
inline std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& one) { return one.data(); });
  return pointers;
}

}  // namespace fenceline
