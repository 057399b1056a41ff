// The subcommands' flags, and their help.
#pragma once

#include "checkers/cli/commands.h"

namespace fenceline {

// Parses the arguments of any subcommand but `cc`, and runs it. Returns the exit status.
int run_subcommand(std::vector<std::string> arguments);

}  // namespace fenceline
