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
  return text;
}

void require_well_formed(const Definition& scenario) {
  if (!scenario.body) throw Error(scenario.name + " has no .body");
  Words names{"ranks", "help", "list", "names", "describe"};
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

int count_gpus() {
  int gpus = 0;
  if (hipGetDeviceCount(&gpus) == hipSuccess && gpus > 0) return gpus;
  throw Error("no GPU was found, so nothing ran. 'fenceline run' checks a scenario without one");
}

Arguments parse_arguments(const Definition& scenario, const Words& words) {
  const Integer ranks = ranks_parameter(scenario);
  std::map<const Parameter*, int> values{{&ranks, 0}};
  for (const Parameter* one : scenario.parameters) values[one] = one->fallback;
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    const std::string flag = words[i].substr(0, equals);
    const auto entry = std::ranges::find_if(
        values, [&](const auto& one) { return "--" + one.first->name == flag; });
    if (entry == values.end())
      throw Error("'" + flag + "' is not a parameter of " + help(scenario));
    if (equals == std::string::npos && ++i == words.size()) throw Error(flag + " needs a value");
    entry->second = parse_value(*entry->first, words[i].substr(equals + 1));
  }

  const int asked = values.extract(&ranks).mapped();
  const int present = count_gpus();
  const int needed = std::max(asked, scenario.least_ranks);
  if (needed > present) {
    throw Error(scenario.name + " needs " + std::to_string(needed) + " GPUs here, and has " +
                std::to_string(present));
  }
  return {asked != 0 ? asked : std::min(present, device::kMaxRanks), std::move(values)};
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

  Arguments arguments = parse_arguments(scenario, words);
  const std::string objection = scenario.refuse ? scenario.refuse(arguments) : "";
  if (!objection.empty()) throw Error(objection);
  return {{}, &scenario, std::move(arguments)};
}

}  // namespace fenceline::scenario::detail
