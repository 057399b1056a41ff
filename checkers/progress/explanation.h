// Why a wait never ends.
#pragma once

#include <string>
#include <vector>

#include "checkers/progress/stalled_waits.h"

namespace fenceline {

struct Explanation {
  std::string cause;
  std::string message;
  std::vector<StalledWaits::Wait> waits;  // Those that it is about.
  std::vector<Location> evidence;
  std::string fix;  // Empty if the evidence supports none.
  bool blames_wait = false;
};

inline Location as_culprit(Location location) {
  location.culprit = true;
  return location;
}

}  // namespace fenceline
