#include "checkers/tool/explore/replay_file.h"

#include "checkers/report/formats/json.h"
#include "checkers/report/input_error.h"
#include "checkers/tool/explore/json_fields.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

// Format 2 adds schedule.calm_steps, and the machine's hardware_queues, max_threads, max_memory and
// max_output. Format 3 adds program.input, and the schedule's give_up, peers_catch_up and accepted.
// Format 4 adds the machine's ranks, and format 5 its judge.
constexpr uint64_t kFormat = 5;

Schedule parse_schedule(const JsonFields& fields, uint64_t format) {
  Schedule schedule{fields.text("strategy"), fields.number("seed"), fields.number("variant"),
                    fields.number("expected_steps")};
  if (!schedule.policy.empty() && std::ranges::count(policy_names(), schedule.policy) == 0)
    fields.fail("strategy", "is not a known strategy");
  // Each step is its task and then the values that it takes.
  for (const std::vector<uint64_t>& step : fields.rows("steps", UINT32_MAX)) {
    if (step.empty()) fields.fail("steps", "has an empty step");
    schedule.script.steps.push_back(
        {static_cast<TaskId>(step.front()), {step.begin() + 1, step.end()}});
  }
  if (format < 2) return schedule;
  for (const std::vector<uint64_t>& range : fields.rows("calm_steps", UINT64_MAX)) {
    if (range.size() != 2) fields.fail("calm_steps", "has a range that is not two numbers");
    schedule.unpreempted.emplace_back(range[0], range[1]);
  }
  if (format < 3) return schedule;
  schedule.give_up = {fields.number("give_up"), fields.number("peers_catch_up", 0, 1) != 0};
  for (const std::vector<uint64_t>& repair : fields.rows("accepted", UINT32_MAX)) {
    if (repair.size() < 3 || repair.size() > 4 || repair[1] > raw(Order::kSeqCst) ||
        repair[2] > raw(Scope::kSystem) || (repair.size() == 4 && repair[3] > raw(Order::kSeqCst)))
      fields.fail("accepted", "has a repair that is not a site, an order and a scope");
    schedule.accepted.push_back({static_cast<SiteId>(repair[0]), static_cast<Order>(repair[1]),
                                 static_cast<Scope>(repair[2])});
    if (repair.size() == 4) schedule.accepted.back().failure_order = static_cast<Order>(repair[3]);
  }
  return schedule;
}

MachineOptions parse_machine(const JsonFields& fields, uint64_t format) {
  MachineOptions machine;
  machine.gpus = fields.number("gpus", 1, MachineOptions::kMaxGpus);
  machine.compute_units = fields.number("compute_units", 0, MachineOptions::kMaxComputeUnits);
  machine.max_iterations = fields.number("max_iterations", 1);
  machine.max_seconds = fields.number("max_seconds", 0, UINT32_MAX);
  machine.max_threads = machine.max_output = 0;
  if (format < 2) return machine;
  machine.hardware_queues = fields.number("hardware_queues", 1, MachineOptions::kMaxHardwareQueues);
  machine.max_threads = fields.number("max_threads");
  machine.max_memory = fields.number("max_memory", 0, UINT32_MAX);
  machine.max_output = fields.number("max_output", 0, UINT32_MAX);
  if (format >= 4) machine.ranks = fields.number("ranks", 0, MachineOptions::kMaxRanks);
  if (format < 5) return machine;
  const auto* judge = std::ranges::find(kJudgeNames, fields.text("judge"));
  if (judge == kJudgeNames.end()) fields.fail("judge", "is not a known judge");
  machine.judge = static_cast<Judge>(judge - kJudgeNames.begin());
  return machine;
}

FindingKey read_key(const JsonFields& finding) {
  const std::optional<FindingKey> key = parse_key(finding.text("key"));
  if (!key) finding.fail("key", "is not the key of a finding");
  return *key;
}

}  // namespace

std::string format_replay(const ReplayFile& replay) {
  std::vector<std::vector<uint32_t>> steps;
  for (const ScriptStep& step : replay.schedule.script.steps) {
    steps.push_back({raw(step.task)});
    steps.back().insert(steps.back().end(), step.values.begin(), step.values.end());
  }
  std::vector<std::vector<uint32_t>> accepted;
  for (const Override& repair : replay.schedule.accepted) {
    accepted.push_back({raw(repair.site), raw(repair.order), raw(repair.scope)});
    if (repair.failure_order) accepted.back().push_back(raw(*repair.failure_order));
  }
  const Json json{{"format", kFormat},
                  {"finding", {{"message", replay.message}, {"key", stored_form(replay.key)}}},
                  {"program",
                   {{"directory", replay.directory},
                    {"files", replay.subject.files},
                    {"flags", replay.subject.compile_flags},
                    {"arguments", replay.subject.arguments},
                    {"input", replay.input},
                    {"sha256", replay.fingerprints}}},
                  {"machine",
                   {{"gpus", replay.machine.gpus},
                    {"ranks", replay.machine.ranks},
                    {"judge", kJudgeNames[raw(replay.machine.judge)]},
                    {"compute_units", replay.machine.compute_units},
                    {"max_iterations", replay.machine.max_iterations},
                    {"max_seconds", replay.machine.max_seconds},
                    {"hardware_queues", replay.machine.hardware_queues},
                    {"max_threads", replay.machine.max_threads},
                    {"max_memory", replay.machine.max_memory},
                    {"max_output", replay.machine.max_output}}},
                  {"schedule",
                   {{"strategy", replay.schedule.policy},
                    {"seed", replay.schedule.seed},
                    {"variant", replay.schedule.variant},
                    {"expected_steps", replay.schedule.expected_steps},
                    {"calm_steps", replay.schedule.unpreempted},
                    {"give_up", replay.schedule.give_up.wait},
                    {"peers_catch_up", replay.schedule.give_up.peers_catch_up ? 1 : 0},
                    {"accepted", accepted},
                    {"steps", nullptr}}}};
  std::string text = to_text(json, 2) + "\n";
  if (Json::parse(text)["program"] != json["program"])
    throw InputError("the program's file names, flags or arguments are not UTF-8");
  // The steps may be many, and share one line.
  constexpr std::string_view kGap = "null";
  return text.replace(text.rfind(kGap), kGap.size(), to_text(steps));
}

ReplayFile parse_replay(const std::string& text, const std::string& name) {
  const JsonFile file(text, name, "a replay file");
  if (file.root().contains("verdict"))
    throw InputError(name + ":1: this is a report, not a replay file");
  const JsonFields top(file);
  const uint64_t format = top.number("format", 1);
  if (format > kFormat) {
    top.fail("format", std::to_string(format) +
                           " is from a newer Fenceline; this one reads formats 1 to " +
                           std::to_string(kFormat));
  }
  const JsonFields program = top.object("program");
  ReplayFile replay{program.text("directory"),
                    {program.texts("files"), program.texts("flags"), program.texts("arguments")},
                    program.named_texts("sha256"),
                    parse_machine(top.object("machine"), format),
                    parse_schedule(top.object("schedule"), format),
                    read_key(top.object("finding")),
                    top.object("finding").text("message"),
                    format < 3 ? "" : program.text("input")};
  if (replay.subject.files.empty()) program.fail("files", "is empty");
  return replay;
}

}  // namespace fenceline
