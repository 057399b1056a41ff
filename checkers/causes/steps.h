// Lists the synchronisation that led to a finding.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/findings.h"

namespace fenceline {

// The workgroups that its locations name.
std::set<GroupId> groups_of(const Finding& finding);

// With a note of what it read and wrote.
Location locate(const Findings& findings, const Trace& trace, const Step& step);

// Whether the two are lanes of one instruction, or a poll that sees the same again.
bool repeats(const Step& a, const Step& b);

// The last steps before the tick `until`, by the workgroups in `groups` and by those whose signals
// they saw.
std::vector<Location> steps_leading_to(const Findings& findings, const Trace& trace,
                                       std::set<GroupId> groups, size_t until);

}  // namespace fenceline
