// What the parts of the text report are written with.
#pragma once

#include <fmt/format.h>

#include "checkers/report/report.h"

namespace fenceline {

// A terminal's codes for them.
enum class Colour : uint8_t { kRed = 31, kGreen = 32, kYellow = 33, kMagenta = 35, kCyan = 36 };

class Lines {
 public:
  explicit Lines(bool coloured = false) : coloured_(coloured) {}

  // Source text and names cannot move the cursor or start a line.
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    append(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  // A line of a diff, indented. It keeps its tabs and its length.
  void add_source(std::string_view line);
  // These colour the last and the first place where the latest line has the words.
  void paint_end(Colour colour, std::string_view words) {
    paint(colour, text_.rfind(words), words.size());
  }
  void paint_start(Colour colour, std::string_view words) {
    paint(colour, text_.find(words, line_start_), words.size());
  }

  std::string take() { return std::move(text_); }

 private:
  void append(std::string line, bool is_source = false);
  void paint(Colour colour, size_t start, size_t size);

  std::string text_;
  size_t line_start_ = 0;
  bool coloured_;
};

inline std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// "ring.hip:17:5", as editors read it.
std::string place_of(const Frame* frame);
std::string shell_quoted(const std::string& word);
// The places from which the location's own line was reached, innermost first.
std::vector<std::string> callers_of(const Location& location);
// "GPU 0  send (launch 1)  block 0  thread 5"
std::string describe(const std::optional<Actor>& actor);
std::string describe(const RepairTrial& trial);
// "1 error in 64 schedules; 2 warnings"
std::string summary_of(const Report& report);
// The words that `fenceline run` takes.
std::string describe(const FuzzedCase& one);

void write(Lines& lines, const Finding& finding);
void write(Lines& lines, const FuzzTally& tally);
void write(Lines& lines, const Audit& audit);

// The lines that a part of a report has in the text.
template <class Part>
std::string text_of(const Part& part) {
  Lines lines;
  write(lines, part);
  return lines.take();
}

}  // namespace fenceline
