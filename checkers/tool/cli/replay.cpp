// `fenceline replay`.
#include "checkers/tool/explore/replay.h"
#include "checkers/report/input_error.h"
#include "checkers/tool/cli/commands.h"

namespace fenceline {

int ReplayCommand::run() {
  if (gdb) return replay_in_gdb(open_replay(file), gdb_arguments);
  if (!gdb_arguments.empty())
    throw InputError("arguments after -- are for --gdb; the program's own are in the replay file");
  reports.prepare({file});
  const ReplayFile saved = open_replay(file);
  std::vector<std::string> inputs = saved.subject.files;
  for (const auto& [path, digest] : saved.fingerprints) inputs.push_back(path);
  reports.prepare(inputs);
  return reports.publish(replay(saved, steps, reports.illustrations()));
}

}  // namespace fenceline
