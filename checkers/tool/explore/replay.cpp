#include "checkers/tool/explore/replay.h"

#include <fmt/core.h>

#include "checkers/report/input_error.h"
#include "checkers/report/lines.h"
#include "checkers/tool/explore/deadlocks.h"
#include "checkers/tool/explore/python.h"
#include "checkers/tool/explore/scenarios.h"
#include "checkers/tool/explore/user_files.h"
#include "checkers/tool/worker/interrupt.h"
#include "checkers/tool/worker/lone_run.h"
#include "checkers/tool/worker/pool.h"
#include "sim/compiler/driver/driver.h"
#include "sim/support/files.h"
#include "sim/support/subprocess.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

// Runs to the finding, and then leaves the runtime's frames, which lie above 2 GiB.
constexpr const char* kGdbScript = R"(set print thread-events off
set print inferior-events off
set detach-on-fork off
set schedule-multiple on
run
if $_isvoid($_exitcode)
  while (unsigned long) $pc > 0x7fffffff
    up-silently
  end
  frame
end
)";

// Returns the name of the file, or nothing if the program has read none.
std::string save_input(const Subject& subject, const fs::path& folder, const std::string& stem) {
  const std::optional<std::string> used = subject.input() ? subject.input()->used() : "";
  if (!used) throw InputError("the program's standard input is too large to keep");
  if (used->empty()) return "";
  write_output(folder / (stem + ".input"), *used);
  return stem + ".input";
}

}  // namespace

ReplayFile open_replay(const fs::path& file) {
  ReplayFile replay = parse_replay(read_input(file), file.string());
  const fs::path directory = fs::canonical(file).parent_path() / replay.directory;
  if (!fs::is_directory(directory)) {
    throw InputError(
        fmt::format("{}: the program's folder {} is gone", file.string(), directory.string()));
  }
  if (!replay.input.empty()) {
    replay.input = fs::canonical(file).parent_path() / replay.input;
    if (!fs::is_regular_file(replay.input))
      throw InputError(
          fmt::format("{}: its standard input {} is gone", file.string(), replay.input));
  }
  fs::current_path(directory);
  for (const auto& [path, digest] : replay.fingerprints) {
    if (fs::is_regular_file(path) && fingerprint(path) == digest) continue;
    throw InputError(fmt::format(
        "{}: {} {} since this finding, so its schedule no longer applies; check it again",
        file.string(), path, fs::exists(path) ? "has changed" : "has been moved or deleted"));
  }
  return replay;
}

void save_replays(const Subject& subject, const MachineOptions& machine, CheckResult& result,
                  const fs::path& folder, const std::string& stem) {
  std::map<Kind, int> counts;
  std::optional<std::string> input;
  for (Finding& finding : result.report.findings) {
    if (finding.severity() == Severity::kInconclusive) continue;
    make_folder(folder);
    if (!input) input = save_input(subject, folder, stem);
    const fs::path path =
        folder / fmt::format("{}.{}-{}.json", stem, name(finding.kind), ++counts[finding.kind]);
    write_output(
        path, format_replay({fs::relative(fs::current_path(), folder), subject.spec(),
                             subject.fingerprints(), machine, result.schedules.at(finding.schedule),
                             finding.key, finding.message, *input}));
    finding.replay_file = path;
  }
}

Report replay(const ReplayFile& saved, bool with_steps, Illustrations wanted) {
  Subject subject(saved.subject);
  if (!saved.input.empty()) subject.set_input(std::make_shared<Input>(saved.input));
  Pool pool(subject, 1);
  RunRequest request{saved.machine, saved.schedule, with_steps ? Detail::kSteps : Detail::kCauses,
                     true};
  if (wanted.findings || wanted.history) request.draw = {saved.key};
  request.history = wanted.history;
  std::optional<RunResult> result = pool.run(request);
  Report report{.program = program_name(saved.subject),
                .schedules = result ? 1U : 0U,
                .gpus = saved.machine.gpus,
                .judge = saved.machine.judge,
                .interrupted = !result || interrupted()};
  if (!result) return report;
  report.basis = result->basis;
  report.history = std::move(result->history);

  std::vector<Finding>& findings = result->findings;
  const auto found = std::ranges::find(findings, saved.key, &Finding::key);
  const Finding* limit = result->limit();
  if (limit) report.history_cut_short = limit->message;
  if (found != findings.end()) {
    pool.locate_crash(*found);
    if (found->kind == Kind::kDeadlock)
      explain_deadlock(pool, saved.machine, saved.schedule, *found);
    report.findings.push_back(std::move(*found));
  } else if (saved.key.kind == Kind::kOutputDiffers && !limit) {
    report.findings.push_back(
        {.kind = Kind::kOutputDiffers, .message = "this is what the schedule that differs prints"});
  } else if (limit) {
    report.findings.emplace_back(*limit).notes.emplace_back(
        "a replay keeps a trace, and needs more than the check did; its limits are under "
        "\"machine\" in the replay file");
  } else {
    report.findings.push_back(
        {.kind = Kind::kLimit,
         .message = "the finding did not recur: the program depends on a file or a variable that"
                    " has changed, or another version of Fenceline found it"});
  }
  return report;
}

int replay_in_gdb(ReplayFile saved, const std::vector<std::string>& gdb_arguments) {
  if (is_script(saved.subject.files.front()))
    throw InputError("--gdb does not apply to a Python script");
  saved.machine.max_seconds = 0;
  saved.subject.compile_flags.emplace_back("-g");
  const Subject subject(saved.subject);

  const ScratchFolder scratch;
  const std::string redirected = saved.input.empty() ? "" : " < " + shell_quoted(saved.input);
  std::string arguments;
  for (const std::string& word : saved.subject.arguments)
    arguments += " " + (word.empty() ? "''" : shell_quoted(word));
  write_output(scratch / "script",
               (redirected.empty() ? "" : "set args" + arguments + redirected + "\n") + kGdbScript);
  const LoneRun run({saved.machine, saved.schedule, Detail::kCauses, true, saved.key});

  std::vector<std::string> command{"gdb", "-q", "-x", scratch / "script"};
  command.insert(command.end(), gdb_arguments.begin(), gdb_arguments.end());
  command.insert(command.end(), {"--args", subject.executable()});
  command.insert(command.end(), saved.subject.arguments.begin(), saved.subject.arguments.end());
  const int status = Subprocess(command).wait();
  return status < 0 ? kExitInconclusive : status;
}

}  // namespace fenceline
