// Keeps the program's scenarios, and runs the one that the command line names.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <numeric>

#include "../../device/backend/host.h"
#include "hardware.h"
#include "json.h"

namespace fenceline::scenario {
namespace {

using device::Error;
using Words = std::vector<std::string>;

constexpr int kExitWrong = 1;
constexpr int kExitUsage = 2;
// Its section tells fenceline that the program holds scenarios.
[[gnu::section(".fenceline.scenarios"), gnu::used]] const char kQueryFlag[] = "--fenceline-query";

struct Registry {
  detail::Catalog catalog;
  std::string repeated;  // A name that two scenarios have.
};

Registry& registry() {
  static Registry registry;
  return registry;
}

detail::Command parse(const Words& words) {
  if (!registry().repeated.empty()) throw Error("two scenarios are named " + registry().repeated);
  return detail::parse_command(registry().catalog, words);
}

// With `--fenceline-query FILE WORD...`, fenceline asks what the words would do. The file gets a
// JSON object with one field: "run" with a scenario's name, "text" to print, or "refused".
void answer_query(const std::string& file, const Words& words) {
  const auto answer = [&](const char* field, std::string_view value) {
    std::ofstream(file) << "{\"" << field << "\": " << detail::as_json(value) << "}";
  };
  try {
    const detail::Command command = parse(words);
    answer(command.scenario ? "run" : "text",
           command.scenario ? command.scenario->name : command.text);
  } catch (const std::exception& error) {
    answer("refused", error.what());
  }
}

// Returns how many values were compared.
size_t run_once(const Definition& scenario, const Arguments& arguments, int number) {
  const detail::Conditions& conditions = arguments.conditions();
  const bool delays = conditions.stress != 0 && conditions.timed_calls == 0;
  const device::WorldOptions options{.ranks = arguments.ranks(),
                                     .heap_bytes = scenario.heap_bytes / arguments.ranks_per_gpu(),
                                     .share_gpus = conditions.stress != 0,
                                     .stress_seed = delays ? number + uint64_t{1} : 0};
  std::vector<size_t> compared(arguments.ranks());
  const auto body = [&](device::World& world) {
    Run run(arguments, world);
    scenario.body(run);
    compared[world.rank().index()] = run.values_compared();
    if (conditions.process) compared = world.gather(run.values_compared());
  };
  if (conditions.process) {
    device::join_world(options, body);
  } else {
    device::run_world(options, body);
  }
  const size_t total = std::accumulate(compared.begin(), compared.end(), size_t{0});
  if (total == 0)
    throw Error(scenario.name + " compared no value with an oracle; call Run::expect");
  return total;
}

void run(const detail::Command& command) {
  const detail::Conditions& conditions = command.conditions;
  const bool speaks = conditions.process.value_or(0) == 0;
  size_t total = 0;
  for (int number = 0; number < std::max(conditions.stress, 1); ++number) {
    const auto [arguments, choices] = command.arguments(number);
    if (conditions.stress != 0 && speaks) {
      std::printf("%s%d%s\n", detail::kRunMark, number + 1, choices.c_str());
      std::fflush(stdout);
    }
    total += run_once(*command.scenario, arguments, number);
  }
  if (!speaks) return;
  if (conditions.stress != 0) {
    const int gpus = device::detail::count_gpus();
    std::printf("%s%d\n", detail::kEndMark, std::min(gpus, conditions.ranks));
  }
  std::printf("%s: all %zu values are right on %d rank%s\n", command.scenario->name.c_str(), total,
              conditions.ranks, conditions.ranks == 1 ? "" : "s");
}

// Before the first HIP call.
void prepare_for_stress() {
  // Kernels that wait for each other need a hardware queue each, and must not wait to be loaded.
  setenv("GPU_MAX_HW_QUEUES", "32", 0);
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
}

}  // namespace

Scenario::Scenario(Definition definition) {
  const std::string name = definition.name;
  if (!registry().catalog.emplace(name, std::move(definition)).second) registry().repeated = name;
}

int detail::main(int argc, char** argv) {
  const Words words(argv + 1, argv + argc);
  int status = kExitUsage;
  try {
    if (words.size() >= 2 && words[0] == kQueryFlag) {
      answer_query(words[1], {words.begin() + 2, words.end()});
      return 0;
    }
    if (!words.empty() && words[0] == "--hardware")
      return run_on_hardware(registry().catalog, {words.begin() + 1, words.end()});
    if (std::ranges::any_of(words,
                            [](const std::string& word) { return word.starts_with("--stress"); }))
      prepare_for_stress();
    const Command command = parse(words);
    std::fputs(command.text.c_str(), stdout);
    status = kExitWrong;
    if (command.scenario) run(command);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    if (status == kExitUsage) device::detail::backend::note_failure("bad-arguments", error.what());
    return status;
  }
}

}  // namespace fenceline::scenario
