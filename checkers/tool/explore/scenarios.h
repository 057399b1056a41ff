// Finds a scenario's program, and asks it about its scenarios and their parameters.
#pragma once

#include "checkers/tool/explore/subject.h"
#include "sim/abi/options.h"

namespace fenceline {

// `spec.files` holds the name of a scenario that comes with Fenceline, the user's own files, or
// nothing for all that come with Fenceline. Returns the same as a program and its arguments.
SubjectSpec locate_scenario(SubjectSpec spec);

// The name of one of Fenceline's own scenarios, or else the first file.
std::string program_name(const SubjectSpec& located);

bool holds_scenarios(const Subject& subject);

struct ScenarioAnswer {
  std::string name;  // Of the scenario that the arguments would run. Empty if they ask for text.
  std::string text;
};

// Throws InputError if the program has no scenarios, or refuses its arguments.
ScenarioAnswer ask_scenario(const Subject& subject, const MachineOptions& machine);

}  // namespace fenceline
