// Saving findings, and reproducing one.
#pragma once

#include "checkers/tool/explore/illustrate.h"
#include "checkers/tool/explore/replay_file.h"

namespace fenceline {

// Writes a replay file for each finding into `folder`, and names it in the finding.
void save_replays(const Subject& subject, const MachineOptions& machine, CheckResult& result,
                  const std::filesystem::path& folder, const std::string& stem);

// Moves to the folder in which the check ran. Throws InputError if the program has changed since.
ReplayFile open_replay(const std::filesystem::path& file);

Report replay(const ReplayFile& saved, bool with_steps, Illustrations wanted);
// Returns gdb's exit status.
int replay_in_gdb(ReplayFile saved, const std::vector<std::string>& gdb_arguments);

}  // namespace fenceline
