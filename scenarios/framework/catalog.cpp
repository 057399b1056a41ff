#include <algorithm>

#include "catalog.h"
#include "json.h"

namespace fenceline::scenario::detail {
namespace {

using device::Error;

std::string padded(std::string text, size_t width) {
  text.resize(std::max(text.size(), width), ' ');
  return text;
}

}  // namespace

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
  std::vector<std::string> names{"ranks", "stress", "timed-calls", "hardware",
                                 "help",  "list",   "names",       "describe"};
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

std::string describe(const Catalog& catalog) {
  const auto array_of = [](const auto& items, const auto& json_of) {
    std::string list;
    for (const auto& item : items) list += (list.empty() ? "" : ", ") + json_of(item);
    return "[" + list + "]";
  };
  const auto parameter = [&](const Parameter* one) {
    return "{\"name\": " + as_json(one->name) + ", \"default\": " + std::to_string(one->fallback) +
           ", \"least\": " + std::to_string(one->least) +
           ", \"most\": " + std::to_string(one->most) +
           ", \"choices\": " + array_of(one->choices, as_json) + "}";
  };
  return array_of(catalog, [&](const auto& entry) {
    const Definition& scenario = entry.second;
    require_well_formed(scenario);
    return "{\"name\": " + as_json(scenario.name) +
           ", \"least_ranks\": " + std::to_string(scenario.least_ranks) +
           ", \"finding\": " + as_json(scenario.finding) +
           ", \"parameters\": " + array_of(scenario.parameters, parameter) + "}";
  });
}

}  // namespace fenceline::scenario::detail
