// A scenario's typed parameters, and the values that they have in one run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fenceline::scenario {

// Declared through one of the two types below.
struct Parameter {
  std::string name;  // Given as --name VALUE.
  std::string help;
  int fallback = 0;
  int least = 0;
  int most = 0;
  std::vector<std::string> choices;  // If there are any, the value is an index into them.
};

struct Integer : Parameter {
  struct Range {
    int least;
    int most;
  };

  Integer(std::string name, std::string help, int fallback, Range range)
      : Parameter{std::move(name), std::move(help), fallback, range.least, range.most, {}} {}
};

// The names are those of the enumerators 0, 1 and so on.
template <class Enum>
struct Choice : Parameter {
  Choice(std::string name, std::string help, Enum fallback, const std::vector<std::string>& names)
      : Parameter{std::move(name),
                  std::move(help),
                  static_cast<int>(fallback),
                  0,
                  static_cast<int>(names.size()) - 1,
                  names} {}
};

namespace detail {

// "1 to 8", or the names of its choices.
std::string range_of(const Parameter& parameter);
// Throws device::Error for a value that it cannot have.
int parse_value(const Parameter& parameter, const std::string& text);

// The parameters that every scenario has.
struct Conditions {
  int ranks = 1;
  int stress = 0;
  int timed_calls = 0;
  std::optional<int> process;  // The rank that this one is, if a launcher has started several.
};

}  // namespace detail

class Arguments {
 public:
  Arguments(detail::Conditions conditions, std::map<const Parameter*, int> values)
      : conditions_(conditions), values_(std::move(values)) {}

  int ranks() const { return conditions_.ranks; }
  int ranks_per_gpu() const;  // Only a stress run lets ranks share.
  const detail::Conditions& conditions() const { return conditions_; }

  // These throw for a parameter that the scenario does not list.
  int operator[](const Integer& parameter) const { return value_of(parameter); }
  template <class Enum>
  Enum operator[](const Choice<Enum>& parameter) const {
    return static_cast<Enum>(value_of(parameter));
  }

 private:
  int value_of(const Parameter& parameter) const;

  detail::Conditions conditions_;
  std::map<const Parameter*, int> values_;
};

}  // namespace fenceline::scenario
