#include "command.h"

#include <algorithm>

namespace fenceline::scenario::detail {
namespace {

using device::Error;
using Words = std::vector<std::string>;

// A program with one scenario needs no name.
const Definition& take_scenario(const Catalog& catalog, Words& words) {
  if (words.empty() || words.front().starts_with('-')) {
    if (catalog.size() == 1) return catalog.begin()->second;
    throw Error(catalog.empty() ? "the program declares no scenario"
                                : "name one of these scenarios:\n" + list(catalog, true));
  }
  const auto found = catalog.find(words.front());
  if (found == catalog.end()) {
    throw Error("there is no scenario named '" + words.front() + "'; 'fenceline list' shows them");
  }
  words.erase(words.begin());
  return found->second;
}

// In the simulator only -n counts. Elsewhere, a lone process keeps its threads.
std::optional<device::Launched> launched_as_rank() {
  const char* simulated = std::getenv("FENCELINE_RANKS");
  if (simulated && simulated == std::string_view("0")) return std::nullopt;
  const auto own = device::launched();
  return simulated || (own && own->ranks > 1) ? own : std::nullopt;
}

Command parse_arguments(const Definition& scenario, const Words& words) {
  const Integer ranks = ranks_parameter(scenario);
  const Integer stress = stress_parameter();
  const Integer timed = timed_parameter();
  std::vector<const Parameter*> known = scenario.parameters;
  known.insert(known.end(), {&ranks, &stress, &timed});
  std::map<const Parameter*, int> values{{&ranks, 0}, {&stress, 0}, {&timed, 0}};
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    const std::string flag = words[i].substr(0, equals);
    const auto entry =
        std::ranges::find_if(known, [&](const Parameter* one) { return "--" + one->name == flag; });
    if (entry == known.end()) throw Error("'" + flag + "' is not a parameter of " + help(scenario));
    if (equals == std::string::npos && ++i == words.size()) throw Error(flag + " needs a value");
    values[*entry] = parse_value(**entry, words[i].substr(equals + 1));
  }

  Conditions conditions{values.extract(&ranks).mapped(), values.extract(&stress).mapped(),
                        values.extract(&timed).mapped()};
  if (const auto own = launched_as_rank()) {
    if (conditions.ranks != 0 && conditions.ranks != own->ranks)
      throw Error("--ranks differs from the " + std::to_string(own->ranks) + " processes that run");
    conditions.ranks = parse_value(ranks, std::to_string(own->ranks));
    conditions.process = own->rank.index();
  }
  const int present = device::detail::count_gpus();
  // A launcher may show each process only its own.
  const bool may_suffice = conditions.process && present == 1;
  if (conditions.ranks == 0)
    conditions.ranks = std::clamp(present, scenario.least_ranks, device::kMaxRanks);
  if (conditions.ranks > present && conditions.stress == 0 && !may_suffice) {
    throw Error(scenario.name + " needs " + std::to_string(conditions.ranks) +
                " GPUs here, and has " + std::to_string(present));
  }
  return {{}, &scenario, conditions, std::move(values)};
}

// After this many runs they come round again.
int count_open_choices(const Command& command) {
  int64_t count = 1;
  for (const Parameter* one : command.scenario->parameters) {
    if (!one->choices.empty() && !command.given.contains(one))
      count = std::min<int64_t>(count * std::ssize(one->choices), INT32_MAX);
  }
  return static_cast<int>(count);
}

}  // namespace

Command parse_command(const Catalog& catalog, Words words) {
  if (words == Words{"--list"} || words == Words{"--names"}) {
    return {list(catalog, words.front() == "--names")};
  }
  if (words == Words{"--describe"}) return {describe(catalog)};
  const Definition& scenario = take_scenario(catalog, words);
  require_well_formed(scenario);
  if (std::ranges::count(words, "--help") != 0) return {help(scenario)};

  Command command = parse_arguments(scenario, words);
  // A refusal must come before the first run, or it would pass for the program's failure.
  const int runs = std::clamp(command.conditions.stress, 1, count_open_choices(command));
  for (int run = 0; run < runs; ++run) command.arguments(run);
  return command;
}

// The open choices count up like the digits of a number, from their defaults.
std::pair<Arguments, std::string> Command::arguments(int run) const {
  std::map<const Parameter*, int> values = given;
  std::string words;
  for (const Parameter* one : scenario->parameters) {
    if (!values.emplace(one, one->fallback).second || one->choices.empty()) continue;
    const auto count = static_cast<int>(one->choices.size());
    values[one] = (one->fallback + run) % count;
    run /= count;
    words += " --" + one->name + " " + one->choices[values[one]];
  }
  const Arguments all(conditions, std::move(values));
  const std::string objection = scenario->refuse ? scenario->refuse(all) : "";
  if (!objection.empty()) throw Error(objection);
  return {all, words};
}

}  // namespace fenceline::scenario::detail
