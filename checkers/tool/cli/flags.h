// The flags that several subcommands have.
#pragma once

#include <CLI/CLI.hpp>
#include <charconv>

#include "checkers/tool/cli/commands.h"

namespace fenceline {

constexpr const char* kReportFlags = "Reports";  // Their group in the help.

// Takes digits only: CLI11 would read "010" as octal and "-1" as a very large number.
template <class Number>
void add_number(CLI::App& app, const char* flag, Number& value, uint64_t least, uint64_t most,
                const char* help) {
  const auto parse = [&value, flag, least, most](const std::string& text) {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < least ||
        number > most) {
      throw CLI::ValidationError(flag, "'" + text + "' is not a whole number from " +
                                           std::to_string(least) + " to " + std::to_string(most));
    }
    value = static_cast<Number>(number);
  };
  app.add_option_function<std::string>(flag, parse, help)->type_name("N");
}

void add_reports(CLI::App& app, ReportFiles& files);
void add_trace(CLI::App& app, ReportFiles& files);
// Those of check, run, audit and fuzz.
void add_common_flags(CLI::App& app, CheckCommand& command);
// Those, and the ones that choose schedules, which fuzz does for itself.
void add_check_flags(CLI::App& app, CheckCommand& command);

}  // namespace fenceline
