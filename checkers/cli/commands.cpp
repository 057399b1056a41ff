#include "checkers/cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "checkers/explore/files.h"
#include "checkers/explore/replay.h"
#include "checkers/explore/scenarios.h"
#include "checkers/report/input_error.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

// One line on a terminal that is rewritten as work goes on. Nothing elsewhere.
class ProgressLine {
 public:
  void show(std::string_view stage, uint64_t done, uint64_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (!on_terminal_ || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    shown_ = true;
    fmt::print(stderr, "\r\033[K{}: schedule {}{}", stage, done,
               total == 0 ? "" : fmt::format(" of {}", total));
  }

  void clear() const {
    if (shown_) fmt::print(stderr, "\r\033[K");
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

// Finds out before the work, not after it, that the report has nowhere to go.
void check_destination(const std::string& json, const std::vector<std::string>& inputs) {
  if (json.empty()) return;
  const fs::path folder = fs::absolute(json).parent_path();
  if (!fs::is_directory(folder))
    throw InputError(fmt::format("--json: there is no folder {}", folder.string()));
  if (fs::is_directory(json)) throw InputError(fmt::format("--json: {} is a folder", json));
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(json, input, absent))
      throw InputError("--json would overwrite the input " + input);
  }
}

int publish(const Report& report, const std::string& json) {
  fmt::print("{}", render_text(report));
  std::fflush(stdout);
  if (!json.empty()) write_output(json, render_json(report));
  return exit_status(report.verdict());
}

}  // namespace

void CheckCommand::prepare() {
  check_destination(json, subject.files);
  check_destination(json, suppression_files);
  for (const std::string& file : suppression_files) {
    const std::vector<Suppression> rules = parse_suppressions(read_input(file), file);
    options.suppressions.insert(options.suppressions.end(), rules.begin(), rules.end());
  }
}

int CheckCommand::run() {
  prepare();
  const Subject built(subject);
  return check_built(built, built.argv().front());
}

int CheckCommand::run_scenario() {
  subject = locate_scenario(std::move(subject));
  prepare();
  const Subject built(subject);
  ScenarioAnswer answer = ask_scenario(built, options.machine);
  if (answer.name.empty()) {
    fmt::print("{}", answer.text);
    return kExitClean;
  }

  return check_built(built, answer.name);
}

int CheckCommand::check_built(const Subject& built, const std::string& name) {
  ProgressLine progress;
  options.progress = [&](auto... arguments) { progress.show(arguments...); };
  CheckResult result = check(built, options);
  options.progress = {};
  progress.clear();
  save(built, options.machine, result, name);
  return publish(result.report, json);
}

void CheckCommand::save(const Subject& built, const MachineOptions& machine, CheckResult& result,
                        std::string name) const {
  std::ranges::replace(name, '/', '-');
  try {
    save_replays(built, machine, result, replay_folder, name);
  } catch (const InputError& error) {
    fmt::print(stderr,
               "fenceline: warning: no replay files: {}; --replay-dir names another folder\n",
               error.what());
  }
}

std::vector<fuzz::Space> FuzzCommand::choose(std::vector<fuzz::Space> spaces,
                                             const std::vector<std::string>& names) const {
  if (names.size() > 1 || (!names.empty() && names.front().starts_with('-'))) {
    throw InputError("fuzz chooses the parameters; after -- it takes only a scenario's name");
  }
  if (all != names.empty() && (all || spaces.size() > 1))
    throw InputError("name one scenario, or give --all");
  std::erase_if(spaces, [&](const fuzz::Space& one) {
    return all ? one.known_bug : !names.empty() && one.scenario != names.front();
  });
  if (spaces.empty()) {
    throw InputError(names.empty() ? "there is no scenario to fuzz"
                                   : "there is no scenario named '" + names.front() +
                                         "'; 'fenceline list' shows them");
  }
  for (const fuzz::Space& one : spaces) {
    const fuzz::Dimension& gpus = one.dimensions[fuzz::Space::kGpus];
    if (gpus.least > gpus.most)
      throw InputError(fmt::format("{} needs {} GPUs; raise --gpus", one.scenario, gpus.least));
  }
  return spaces;
}

int FuzzCommand::run() {
  subject = locate_scenario(std::move(subject));
  prepare();
  const Subject built(subject);
  const std::string description =
      ask_scenario(built.with_arguments({"--describe"}), options.machine).text;
  const std::vector<fuzz::Space> spaces =
      choose(fuzz::parse_spaces(description, options.machine), subject.arguments);
  if (budget.cases == 0 && budget.seconds == 0) budget.cases = kDefaultCases;

  ProgressLine progress;
  options.progress = [&](auto... arguments) { progress.show(arguments...); };
  auto [report, failures] = fuzz::run_campaign(built, spaces, budget, options);
  progress.clear();
  for (fuzz::Failure& failure : failures) {
    std::vector<Finding>& findings = failure.result.report.findings;
    save(failure.subject, failure.machine, failure.result, findings.front().fuzzed->scenario);
    const auto place =
        std::ranges::upper_bound(report.findings, findings.front().kind, {}, &Finding::kind);
    report.findings.insert(place, std::move(findings.front()));
  }
  return publish(report, json);
}

int ListCommand::run() {
  subject.arguments = {names_only ? "--names" : "--list"};
  fmt::print("{}", ask_scenario(Subject(locate_scenario(subject)), {}).text);
  return kExitClean;
}

int ReplayCommand::run() const {
  if (gdb) return replay_in_gdb(file, gdb_arguments);
  check_destination(json, {file});
  const std::string destination = json.empty() ? json : fs::absolute(json).string();
  return publish(replay(file, steps), destination);
}

}  // namespace fenceline
