#include "command.h"

#include <algorithm>
#include <charconv>

namespace fenceline::scenario::detail {
namespace {

using device::Error;
using Words = std::vector<std::string>;

std::string padded(std::string text, size_t width) {
  text.resize(std::max(text.size(), width), ' ');
  return text;
}

std::string range_of(const Parameter& parameter) {
  if (parameter.choices.empty()) {
    return std::to_string(parameter.least) + " to " + std::to_string(parameter.most);
  }
  std::string names;
  for (const std::string& name : parameter.choices) names += (names.empty() ? "" : ", ") + name;
  return names;
}

std::string list(const Catalog& catalog, bool names_only) {
  size_t width = 0;
  for (const auto& [name, scenario] : catalog) width = std::max(width, name.size());
  std::string text;
  for (const bool faulty : {false, true}) {
    for (const auto& [name, scenario] : catalog) {
      if (scenario.finding.empty() == faulty) continue;
      text += names_only ? name : padded(name, width + 2) + scenario.summary;
      if (faulty && !names_only) text += " [" + scenario.finding + "]";
      text += "\n";
    }
  }
  return text;
}

Integer ranks_parameter(const Definition& scenario) {
  return {"ranks", "Ranks", 0, {scenario.least_ranks, device::kMaxRanks}};
}

Integer stress_parameter() {
  return {"stress",
          "Runs with random delays, every choice in turn, and shared GPUs if need be",
          0,
          {0, 1 << 30}};
}

Integer timed_parameter() {
  return {"timed-calls", "Further calls of a collective, for its bandwidth", 0, {0, 1 << 20}};
}

std::string help(const Definition& scenario) {
  constexpr size_t kFlagWidth = 22;
  std::string text = scenario.name + ": " + scenario.summary + "\n";
  const auto add = [&](const Parameter& parameter, const std::string& fallback) {
    text += padded("  --" + parameter.name + " ", kFlagWidth) + parameter.help + ": " +
            range_of(parameter) + " (default " + fallback + ")\n";
  };
  for (const Parameter* one : scenario.parameters) {
    add(*one, one->choices.empty() ? std::to_string(one->fallback) : one->choices[one->fallback]);
  }
  add(ranks_parameter(scenario), "one on every GPU");
  for (const Integer& one : {stress_parameter(), timed_parameter()}) add(one, "0");
  return text;
}

void require_well_formed(const Definition& scenario) {
  if (!scenario.body) throw Error(scenario.name + " has no .body");
  Words names{"ranks", "stress", "timed-calls", "hardware", "help", "list", "names", "describe"};
  for (const Parameter* one : scenario.parameters) {
    if (one->fallback < one->least || one->fallback > one->most) {
      throw Error(scenario.name + " gives --" + one->name + " a default outside its range");
    }
    if (std::ranges::count(names, one->name) != 0) {
      throw Error(scenario.name + " has a parameter whose name is taken: --" + one->name);
    }
    names.push_back(one->name);
  }
}

// For the fuzzer: a line for each scenario and for each of its parameters, with tabs between
// fields.
std::string describe(const Catalog& catalog) {
  std::string text;
  for (const auto& [name, scenario] : catalog) {
    require_well_formed(scenario);
    text += "scenario\t" + name + "\t" + std::to_string(scenario.least_ranks) + "\t" +
            scenario.finding + "\n";
    for (const Parameter* one : scenario.parameters) {
      text += "parameter\t" + one->name;
      for (const int number : {one->fallback, one->least, one->most})
        text += "\t" + std::to_string(number);
      for (const std::string& choice : one->choices) text += "\t" + choice;
      text += "\n";
    }
  }
  return text;
}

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

int gpus_present() {
  int gpus = 0;
  if (hipGetDeviceCount(&gpus) == hipSuccess && gpus > 0) return gpus;
  throw Error("no GPU was found, so nothing ran. 'fenceline run' checks a scenario without one");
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
  const int present = gpus_present();
  if (conditions.ranks == 0)
    conditions.ranks = std::clamp(present, scenario.least_ranks, device::kMaxRanks);
  if (conditions.ranks > present && conditions.stress == 0) {
    throw Error(scenario.name + " needs " + std::to_string(conditions.ranks) +
                " GPUs here, and has " + std::to_string(present));
  }
  return {{}, &scenario, conditions, std::move(values)};
}

}  // namespace

int parse_value(const Parameter& parameter, const std::string& text) {
  if (!parameter.choices.empty()) {
    const auto choice = std::ranges::find(parameter.choices, text);
    if (choice != parameter.choices.end())
      return static_cast<int>(choice - parameter.choices.begin());
    throw Error("--" + parameter.name + ": '" + text + "' is not one of " + range_of(parameter));
  }
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size() && value >= parameter.least &&
      value <= parameter.most) {
    return value;
  }
  throw Error("--" + parameter.name + ": '" + text + "' is not a whole number from " +
              range_of(parameter));
}

Command parse_command(const Catalog& catalog, Words words) {
  if (words == Words{"--list"} || words == Words{"--names"}) {
    return {list(catalog, words.front() == "--names")};
  }
  if (words == Words{"--describe"}) return {describe(catalog)};
  const Definition& scenario = take_scenario(catalog, words);
  require_well_formed(scenario);
  if (std::ranges::count(words, "--help") != 0) return {help(scenario)};

  Command command = parse_arguments(scenario, words);
  command.arguments(0);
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
