// `fenceline list`.
#include <fmt/core.h>

#include "checkers/tool/cli/commands.h"
#include "checkers/tool/explore/scenarios.h"

namespace fenceline {

int ListCommand::run() {
  subject.arguments = {names_only ? "--names" : "--list"};
  fmt::print("{}", ask_scenario(Subject(locate_scenario(subject)), {}).text);
  return kExitClean;
}

}  // namespace fenceline
