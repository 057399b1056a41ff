#include "parameters.h"

#include <algorithm>
#include <charconv>

#include "../../device/world.h"

namespace fenceline::scenario {

int Arguments::ranks_per_gpu() const {
  return conditions_.stress != 0 ? device::ranks_per_gpu(ranks()) : 1;
}

int Arguments::value_of(const Parameter& parameter) const {
  const auto found = values_.find(&parameter);
  if (found != values_.end()) return found->second;
  throw device::Error("--" + parameter.name + " is not among the scenario's .parameters");
}

std::string detail::range_of(const Parameter& parameter) {
  if (parameter.choices.empty()) {
    return std::to_string(parameter.least) + " to " + std::to_string(parameter.most);
  }
  std::string names;
  for (const std::string& name : parameter.choices) names += (names.empty() ? "" : ", ") + name;
  return names;
}

int detail::parse_value(const Parameter& parameter, const std::string& text) {
  if (!parameter.choices.empty()) {
    const auto choice = std::ranges::find(parameter.choices, text);
    if (choice != parameter.choices.end())
      return static_cast<int>(choice - parameter.choices.begin());
    throw device::Error("--" + parameter.name + ": '" + text + "' is not one of " +
                        range_of(parameter));
  }
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size() && value >= parameter.least &&
      value <= parameter.most) {
    return value;
  }
  throw device::Error("--" + parameter.name + ": '" + text + "' is not a whole number from " +
                      range_of(parameter));
}

}  // namespace fenceline::scenario
