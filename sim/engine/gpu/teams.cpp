#include "sim/engine/gpu/teams.h"

#include <algorithm>

namespace fenceline {

std::optional<TeamCalls::Difference> TeamCalls::add(SiteId site, uint32_t team, uint32_t member,
                                                    uint32_t members, const Arguments& arguments) {
  Calls& calls = calls_[{site, team}];
  calls.made.resize(members);
  const uint64_t index = calls.made[member]++ - calls.complete;
  if (index == calls.open.size()) calls.open.push_back({arguments, member, 0});
  Call& call = calls.open[index];
  if (const auto own = std::ranges::mismatch(arguments, call.arguments).in1; own != arguments.end())
    return Difference{static_cast<size_t>(own - arguments.begin()), call.first_member};
  if (++call.arrived == members) {
    calls.open.pop_front();
    ++calls.complete;
  }
  return std::nullopt;
}

}  // namespace fenceline
