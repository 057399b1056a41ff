// scenarios/framework/main.cpp has the other side of the query.
#include "checkers/explore/scenarios.h"

#include "checkers/explore/lone_run.h"
#include "checkers/report/input_error.h"
#include "sim/compiler/driver.h"
#include "sim/compiler/files.h"
#include "sim/compiler/toolchain.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

constexpr const char* kQueryFlag = "--fenceline-query";

bool names_file(const std::string& word) {
  return fs::path(word).has_extension() ||
         (fs::is_regular_file(word) && is_simulated_program(word));
}

}  // namespace

SubjectSpec locate_scenario(SubjectSpec spec) {
  if (!spec.files.empty() && names_file(spec.files.front())) return spec;
  if (spec.files.size() > 1) {
    throw InputError("'" + spec.files[1] +
                     "' is one word too many; a scenario's parameters go after --");
  }
  if (!spec.compile_flags.empty()) {
    throw InputError(spec.compile_flags.front() +
                     " has no effect on a scenario that is already built");
  }
  const fs::path program = installation() / "bin" / FENCELINE_SCENARIOS;
  if (!fs::exists(program))
    throw InputError(program.string() + " is missing; build or install Fenceline whole");
  spec.arguments.insert(spec.arguments.begin(), spec.files.begin(), spec.files.end());
  spec.files = {program};
  return spec;
}

std::string program_name(const SubjectSpec& located) {
  const bool is_own = fs::path(located.files.front()).filename() == FENCELINE_SCENARIOS;
  return is_own && !located.arguments.empty() ? located.arguments.front() : located.files.front();
}

bool holds_scenarios(const Subject& subject) {
  return file_contains(subject.executable(), kQueryFlag);
}

ScenarioAnswer ask_scenario(const Subject& subject, const MachineOptions& machine) {
  const std::string& file = subject.spec().files.front();
  if (!holds_scenarios(subject)) {
    throw InputError(file + " holds no scenario; 'fenceline check' takes other programs");
  }
  std::vector<std::string> command{subject.executable(), kQueryFlag};
  command.insert(command.end(), subject.spec().arguments.begin(), subject.spec().arguments.end());
  const ScratchFolder scratch;
  {
    const LoneRun run({machine, default_schedule()});
    Process(command, scratch / "answer", scratch / "errors").wait();
  }

  // The program's own constructors may have printed something first.
  const std::string output = read_file(scratch / "answer");
  const size_t start = output.find(kQueryFlag);
  if (start == std::string::npos) {
    throw InputError(file + " failed before its scenarios could be read:\n" +
                     read_file(scratch / "errors"));
  }
  const size_t newline = output.find('\n', start);
  const std::string_view kind = std::string_view(output).substr(start, newline - start);
  const std::string rest = output.substr(newline + 1);
  if (kind.ends_with("refused")) throw InputError(rest.substr(0, rest.find_last_not_of('\n') + 1));
  return kind.ends_with("run") ? ScenarioAnswer{.name = rest} : ScenarioAnswer{.text = rest};
}

}  // namespace fenceline
