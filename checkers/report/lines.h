// What the parts of the text report are written with.
#pragma once

#include <fmt/format.h>

#include "checkers/report/report.h"

namespace fenceline {

class Lines {
 public:
  // Source text and names cannot move the cursor or start a line.
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    std::string line = fmt::format(format, std::forward<Arguments>(arguments)...);
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    line.erase(line.find_last_not_of(' ') + 1);
    text_ += line + "\n";
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

inline std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline std::string place_of(const Frame* frame) {
  return frame ? fmt::format("{}:{}", frame->file, frame->line) : "(no line)";
}

std::string shell_quoted(const std::string& word);
// The places from which the location's own line was reached, innermost first.
std::vector<std::string> callers_of(const Location& location);
// The words that `fenceline run` takes.
std::string describe(const FuzzedCase& one);

void write(Lines& lines, const FuzzTally& tally);
void write(Lines& lines, const Audit& audit);

}  // namespace fenceline
