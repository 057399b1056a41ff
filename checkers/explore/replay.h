// Saving findings, and reproducing one.
#pragma once

#include "checkers/explore/illustrate.h"
#include "checkers/explore/subject.h"

namespace fenceline {

// Writes a replay file for each finding into `folder`, and names it in the finding.
void save_replays(const Subject& subject, const MachineOptions& machine, CheckResult& result,
                  const std::filesystem::path& folder, const std::string& stem);

// These two move to the folder in which the check ran. They throw InputError if the program has
// changed since.
Report replay(const std::filesystem::path& file, bool with_steps, Illustrations wanted);
// Returns gdb's exit status.
int replay_in_gdb(const std::filesystem::path& file, const std::vector<std::string>& gdb_arguments);

}  // namespace fenceline
