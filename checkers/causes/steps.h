// Lists the synchronisation that led to a finding.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/findings.h"

namespace fenceline {

// The last steps, of the first `until`, by the workgroups in `groups` and by those whose signals
// they saw.
std::vector<Location> steps_leading_to(const Findings& findings, const Trace& trace,
                                       std::set<GroupId> groups, size_t until);

}  // namespace fenceline
