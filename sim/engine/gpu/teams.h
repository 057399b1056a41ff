// The members of a team must all pass the same arguments to a call of the device library.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "sim/model/ids.h"

namespace fenceline {

// For one workgroup. Members need not keep in step, so each one's calls at a site are counted.
class TeamCalls {
 public:
  using Arguments = std::array<uint64_t, 5>;
  struct Difference {
    size_t argument;
    uint32_t other_member;
  };

  // `team` is the index of its first thread in the workgroup.
  std::optional<Difference> add(SiteId site, uint32_t team, uint32_t member, uint32_t members,
                                const Arguments& arguments);

 private:
  struct Call {
    Arguments arguments;
    uint32_t first_member;
    uint32_t arrived;
  };
  struct Calls {
    std::vector<uint64_t> made;  // By each member.
    uint64_t complete = 0;
    std::deque<Call> open;
  };

  std::map<std::pair<SiteId, uint32_t>, Calls> calls_;
};

}  // namespace fenceline
