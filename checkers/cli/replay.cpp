// `fenceline replay`.
#include "checkers/explore/replay.h"
#include "checkers/cli/commands.h"
#include "checkers/report/input_error.h"

namespace fenceline {

int ReplayCommand::run() {
  if (gdb) return replay_in_gdb(file, gdb_arguments);
  if (!gdb_arguments.empty())
    throw InputError("arguments after -- are for --gdb; the program's own are in the replay file");
  reports.prepare({file});
  return reports.publish(replay(file, steps, reports.illustrations()));
}

}  // namespace fenceline
