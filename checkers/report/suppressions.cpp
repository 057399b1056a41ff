#include "checkers/report/suppressions.h"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <utility>

#include "checkers/report/input_error.h"

namespace fenceline {
namespace {

constexpr uint32_t kSuppressionFormat = 1;
constexpr std::array kKeys{"kind", "file", "line", "function", "reason"};
constexpr std::string_view kBlanks = " \t";

std::optional<uint32_t> positive_number(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number == 0) return std::nullopt;
  return number;
}

class LineParser {
 public:
  LineParser(std::string_view text, std::string place) : rest_(text), place_(std::move(place)) {}

  // Skips blanks. A comment ends the line.
  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size()));
    return rest_.empty() || rest_.front() == '#';
  }

  void read_format() {
    const bool named = take_until(" \t=") == "format";
    if (!at_end() && rest_.front() == '=') rest_.remove_prefix(1);
    const auto format = named && !at_end() ? positive_number(take_until(kBlanks)) : std::nullopt;
    if (!format || !at_end()) fail("a suppression file begins with the line 'format 1'");
    if (*format > kSuppressionFormat)
      fail(fmt::format("format {} is from a newer Fenceline; this one reads format 1", *format));
  }

  Suppression read_rule() {
    Suppression rule{.place = place_};
    std::set<std::string_view> keys;
    while (!at_end()) {
      const std::string_view key = take_until(" \t=");
      if (at_end() || rest_.front() != '=') {
        fail(fmt::format("expected key=value at '{}'; put a value with spaces in double quotes",
                         key));
      }
      rest_.remove_prefix(1);
      if (!keys.insert(key).second) fail(fmt::format("'{}' is given twice", key));
      set(rule, key, read_value(key));
    }
    if (rule.reason.empty()) fail("a suppression needs reason=\"...\"");
    if (keys.size() == 1) fail("a suppression needs a kind, file or function");
    if (rule.line && rule.file.empty()) fail("a line needs a file");
    return rule;
  }

 private:
  [[noreturn]] void fail(const std::string& why) const { throw InputError(place_ + ": " + why); }

  std::string_view take_until(std::string_view stops) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(word.size());
    return word;
  }

  // Taking it for a value would drop its condition, and suppress more than was meant.
  bool is_at_another_key() const {
    LineParser ahead = *this;
    if (ahead.at_end() || ahead.rest_.size() == rest_.size()) return false;
    return std::ranges::count(kKeys, ahead.take_until(" \t=")) != 0 && !ahead.at_end() &&
           ahead.rest_.front() == '=';
  }

  std::string read_value(std::string_view key) {
    std::string value;
    if (is_at_another_key()) fail(fmt::format("'{}' has no value", key));
    if (!at_end() && rest_.front() == '"') {
      for (rest_.remove_prefix(1); !rest_.starts_with('"'); rest_.remove_prefix(1)) {
        if (rest_.starts_with("\\\"") || rest_.starts_with("\\\\")) rest_.remove_prefix(1);
        if (rest_.empty()) fail(fmt::format("the value of '{}' has no closing quote", key));
        value += rest_.front();
      }
      rest_.remove_prefix(1);
    } else if (!at_end()) {
      value = take_until(kBlanks);
    }
    if (value.empty()) fail(fmt::format("'{}' has no value", key));
    return value;
  }

  Kind kind_named(std::string_view text) const {
    const auto* found = std::ranges::find(kKindNames, text);
    if (found == kKindNames.end())
      fail(fmt::format("'{}' is not one of {}", text, fmt::join(kKindNames, ", ")));
    const auto kind = static_cast<Kind>(found - kKindNames.begin());
    if (severity_of(kind) == Severity::kInconclusive) {
      fail(fmt::format("'{}' cannot be suppressed, because the program was not fully checked",
                       text));
    }
    return kind;
  }

  void set(Suppression& rule, std::string_view key, std::string value) const {
    if (key == "kind") {
      rule.kind = kind_named(value);
    } else if (key == "line") {
      rule.line = positive_number(value);
      if (!rule.line) fail(fmt::format("'{}' is not a line number", value));
    } else if (key == "file") {
      rule.file = value.starts_with("./") ? value.substr(2) : value;
    } else if (key == "function") {
      rule.function = std::move(value);
    } else if (key == "reason") {
      rule.reason = std::move(value);
    } else {
      fail(fmt::format("'{}' is not one of {}", key, fmt::join(kKeys, ", ")));
    }
  }

  std::string_view rest_;
  std::string place_;
};

// Either may be the longer, since reports give paths from the working folder.
bool same_file(const std::string& rule, const std::string& file) {
  return rule == file || file.ends_with("/" + rule) || rule.ends_with("/" + file);
}

}  // namespace

bool Suppression::fits(const Finding& finding) const {
  return finding.severity() != Severity::kInconclusive && (!kind || kind == finding.kind);
}

bool Suppression::fits(const Location& location) const {
  if (!names_a_place()) return true;
  return std::ranges::any_of(location.stack, [&](const Frame& frame) {
    return (file.empty() || same_file(file, frame.file)) && (!line || line == frame.line) &&
           (function.empty() || frame.function == function ||
            frame.function.starts_with(function + "<"));
  });
}

bool Suppression::matches(const Finding& finding) const {
  if (!fits(finding)) return false;
  if (!names_a_place()) return true;
  return std::ranges::any_of(finding.locations, [&](const Location& location) {
    const bool only_stands_by = finding.kind == Kind::kRace && !location.culprit &&
                                location.repair.empty() &&
                                (location.role == roles::kSignal || location.role == roles::kWait);
    return location.role != roles::kAllocation && !only_stands_by && fits(location);
  });
}

std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& name) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<Suppression> rules;
  bool has_format = false;
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string place = fmt::format("{}:{}", name, number);
    if (text.substr(0, end).find('\0') != std::string_view::npos)
      throw InputError(place + ": not UTF-8 text");
    LineParser line(text.substr(0, end), place);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    if (line.at_end()) continue;
    if (std::exchange(has_format, true)) {
      rules.push_back(line.read_rule());
    } else {
      line.read_format();
    }
  }
  if (!has_format)
    throw InputError(name + ":1: a suppression file begins with the line 'format 1'");
  return rules;
}

}  // namespace fenceline
