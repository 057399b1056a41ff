// scenarios/framework/main.cpp has the other side of the query.
#include "checkers/tool/explore/scenarios.h"

#include <nlohmann/json.hpp>

#include "checkers/report/input_error.h"
#include "checkers/tool/worker/lone_run.h"
#include "sim/compiler/driver/driver.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/binaries.h"
#include "sim/support/files.h"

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
  return has_section(subject.executable(), ".fenceline.scenarios");
}

ScenarioAnswer ask_scenario(const Subject& subject, const MachineOptions& machine) {
  const std::string& file = subject.spec().files.front();
  if (!holds_scenarios(subject)) {
    throw InputError(file + " holds no scenario; 'fenceline check' takes other programs");
  }
  const ScratchFolder scratch;
  std::vector<std::string> command{subject.executable(), kQueryFlag, scratch / "answer"};
  command.insert(command.end(), subject.spec().arguments.begin(), subject.spec().arguments.end());
  {
    const LoneRun run({machine, default_schedule()});
    Subprocess(command, scratch / "output", scratch / "errors").wait();
  }
  const auto answer = nlohmann::json::parse(read_file(scratch / "answer"), nullptr, false);
  if (!answer.is_object())
    throw InputError(file + " failed before its scenarios could be read:\n" +
                     read_file(scratch / "errors"));
  if (const std::string why = answer.value("refused", ""); !why.empty())
    throw InputError(why.substr(0, why.find_last_not_of('\n') + 1));
  return {answer.value("run", ""), answer.value("text", "")};
}

}  // namespace fenceline
