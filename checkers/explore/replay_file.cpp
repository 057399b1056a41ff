#include "checkers/explore/replay_file.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "checkers/report/input_error.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

using Json = nlohmann::ordered_json;

// Format 2 adds schedule.calm_steps, and the machine's hardware_queues, max_threads, max_memory and
// max_output.
constexpr uint64_t kFormat = 2;

// Reads the fields of one object, and names the one that is wrong.
class Fields {
 public:
  Fields(const Json& object, std::string path) : object_(object), path_(std::move(path)) {}

  Fields object(const char* key) const { return {field(key), path_ + key + "."}; }

  template <class Value>
  Value get(const char* key) const {
    try {
      return field(key).get<Value>();
    } catch (const Json::exception&) {
      fail(key, "has the wrong type");
    }
  }

  uint64_t number(const char* key, uint64_t least = 0, uint64_t most = UINT64_MAX) const {
    if (!field(key).is_number_unsigned()) fail(key, "is not a whole number");
    const auto value = get<uint64_t>(key);
    if (value < least || value > most) fail(key, fmt::format("must be from {} to {}", least, most));
    return value;
  }

  [[noreturn]] void fail(const char* key, const std::string& why) const {
    throw InputError(fmt::format("{}{} {}", path_, key, why));
  }

 private:
  const Json& field(const char* key) const {
    if (!object_.is_object() || !object_.contains(key)) fail(key, "is missing");
    return object_[key];
  }

  const Json& object_;
  std::string path_;
};

using Strings = std::vector<std::string>;
// Each step is its task and then the values that it takes.
using Steps = std::vector<std::vector<uint32_t>>;

Schedule parse_schedule(const Fields& fields) {
  Schedule schedule{fields.get<std::string>("strategy"), fields.number("seed"),
                    fields.number("variant"), fields.number("expected_steps")};
  if (!schedule.policy.empty() && std::ranges::count(policy_names(), schedule.policy) == 0) {
    fields.fail("strategy", "is not a known strategy");
  }
  for (const std::vector<uint32_t>& step : fields.get<Steps>("steps")) {
    if (step.empty()) fields.fail("steps", "has an empty step");
    schedule.script.steps.push_back({TaskId{step.front()}, {step.begin() + 1, step.end()}});
  }
  return schedule;
}

}  // namespace

std::string format_replay(const ReplayFile& replay) {
  Steps steps;
  for (const ScriptStep& step : replay.schedule.script.steps) {
    steps.push_back({raw(step.task)});
    steps.back().insert(steps.back().end(), step.values.begin(), step.values.end());
  }
  const Json json{{"format", kFormat},
                  {"finding", {{"message", replay.message}, {"key", replay.key}}},
                  {"program",
                   {{"directory", replay.directory},
                    {"files", replay.subject.files},
                    {"flags", replay.subject.compile_flags},
                    {"arguments", replay.subject.arguments},
                    {"sha256", replay.fingerprints}}},
                  {"machine",
                   {{"gpus", replay.machine.gpus},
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
                    {"calm_steps", replay.schedule.calm},
                    {"steps", steps}}}};
  return json.dump(steps.empty() ? 2 : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

ReplayFile parse_replay(const std::string& text, const std::string& name) {
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(
        fmt::format("{}: not a replay file: {}", name, what.substr(what.find("] ") + 2)));
  }
  if (json.is_object() && json.contains("verdict"))
    throw InputError(name + ": this is a report, not a replay file");
  const Fields top(json, name + ": ");
  if (top.number("format", 1) > kFormat)
    top.fail("format", "is from a newer Fenceline; this one reads formats 1 and 2");

  const Fields program = top.object("program");
  const Fields machine = top.object("machine");
  ReplayFile replay{
      program.get<std::string>("directory"),
      {program.get<Strings>("files"), program.get<Strings>("flags"),
       program.get<Strings>("arguments")},
      program.get<std::map<std::string, std::string>>("sha256"),
      {static_cast<uint32_t>(machine.number("gpus", 1, MachineOptions::kMaxGpus)),
       static_cast<uint32_t>(machine.number("compute_units", 1, MachineOptions::kMaxComputeUnits)),
       machine.number("max_iterations", 1),
       static_cast<uint32_t>(machine.number("max_seconds", 0, UINT32_MAX))},
      parse_schedule(top.object("schedule")),
      top.object("finding").get<std::string>("key"),
      top.object("finding").get<std::string>("message")};
  if (top.number("format") >= 2) {
    replay.machine.hardware_queues =
        machine.number("hardware_queues", 1, MachineOptions::kMaxHardwareQueues);
    replay.schedule.calm = top.object("schedule").get<std::vector<StepRange>>("calm_steps");
    replay.machine.max_threads = machine.number("max_threads");
    replay.machine.max_memory = machine.number("max_memory", 0, UINT32_MAX);
    replay.machine.max_output = machine.number("max_output", 0, UINT32_MAX);
  } else {
    replay.machine.max_threads = replay.machine.max_output = 0;
  }
  if (replay.subject.files.empty()) program.fail("files", "is empty");
  return replay;
}

}  // namespace fenceline
