// `check`, `run` and `audit`.
#include <fmt/core.h>

#include "checkers/report/input_error.h"
#include "checkers/tool/audit/audit.h"
#include "checkers/tool/cli/commands.h"
#include "checkers/tool/cli/progress_line.h"
#include "checkers/tool/explore/offer_edits.h"
#include "checkers/tool/explore/replay.h"
#include "checkers/tool/explore/scenarios.h"
#include "checkers/tool/explore/user_files.h"
#include "checkers/tool/worker/interrupt.h"
#include "checkers/tool/worker/pool.h"

namespace fenceline {

Subject CheckCommand::prepare() {
  interrupt_after(time_limit);
  reports.prepare(subject.files);
  reports.prepare(suppression_files);
  for (const std::string& file : suppression_files) {
    const std::vector<Suppression> rules = parse_suppressions(read_input(file), file);
    std::ranges::copy(rules, std::back_inserter(options.accepted.rules));
  }
  Subject built(subject);
  reports.prepare(built.sources());
  return built;
}

int CheckCommand::run() {
  return run_built(prepare(), false, [&](Runner& runner) { return check(runner, options); });
}

int CheckCommand::run_scenario() {
  subject = locate_scenario(std::move(subject));
  return run_built(prepare(), true, [&](Runner& runner) { return check(runner, options); });
}

int AuditCommand::run() {
  subject = locate_scenario(std::move(subject));
  const Subject built = prepare();
  return run_built(built, holds_scenarios(built),
                   [&](Runner& runner) { return audit::run_audit(runner, options, library); });
}

int CheckCommand::run_built(Subject built, bool is_scenario, const Work& work) {
  built.set_input(Input::standard());
  const ScenarioAnswer answer =
      is_scenario ? ask_scenario(built, options.machine) : ScenarioAnswer{built.name()};
  if (answer.name.empty()) {
    fmt::print("{}", answer.text);
    return kExitClean;
  }
  ProgressLine progress;
  options.progress = [&](auto... arguments) { progress.show(arguments...); };
  Pool pool(built, options.jobs);
  CheckResult result = work(pool);
  offer_edits(built, options, result.report);
  illustrate(pool, options.machine, reports.illustrations(), result);
  options.progress = {};
  progress.clear();
  save(built, options.machine, result, answer.name);
  if (result.report.interrupted && is_out_of_time()) {
    result.report.findings.push_back(
        {.kind = Kind::kLimit,
         .message = fmt::format("the check had not ended after {} s; --time-limit raises the limit",
                                time_limit)});
  }
  result.report.program = is_scenario ? answer.name : subject.files.front();
  return reports.publish(result.report);
}

void CheckCommand::save(const Subject& built, const MachineOptions& machine, CheckResult& result,
                        std::string name) const {
  std::ranges::replace(name, '/', '-');
  try {
    save_replays(built, machine, result, replay_folder, name);
  } catch (const InputError& error) {
    fmt::print(stderr, "fenceline: warning: no replay files in {}, which --replay-dir sets: {}\n",
               replay_folder, error.what());
  }
}

}  // namespace fenceline
