#include "checkers/tool/explore/outputs.h"

#include <fmt/format.h>

#include <sstream>

namespace fenceline {
namespace {

constexpr size_t kMaxShownBytes = 200;

// Virtual time depends on the schedule.
bool tells_time(std::string line) {
  constexpr std::array<std::string_view, 8> kUnits{"s",   "ms",   "us",   "ns",
                                                   "sec", "secs", "msec", "usec"};
  constexpr std::array<std::string_view, 11> kParts{"time",      "second",     "elapsed", "latency",
                                                    "bandwidth", "throughput", "flop",    "bps",
                                                    "cycle",     "tick",       "speed"};
  for (char& c : line)
    c = std::isalpha(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::tolower(c)) : ' ';
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    if (std::ranges::count(kUnits, word) != 0 ||
        std::ranges::any_of(kParts,
                            [&](std::string_view part) { return word.find(part) != word.npos; }))
      return true;
  }
  return false;
}

// Without its addresses, or without any number. Columns move with the widths of numbers.
std::string masked(const std::string& line, bool numbers) {
  std::string rest;
  for (size_t i = 0; i < line.size();) {
    if (line.compare(i, 2, "0x") == 0) {
      i = line.find_first_not_of("0123456789abcdefABCDEF", i + 2);
    } else if (numbers && std::isdigit(static_cast<unsigned char>(line[i])) != 0) {
      i = line.find_first_not_of("0123456789.e+-", i);
    } else if (line[i++] != ' ') {
      rest += line[i - 1];
    }
  }
  return rest;
}

}  // namespace

Outputs::SortedLines Outputs::lines_of(const std::string& text, bool without_numbers) {
  SortedLines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.emplace_back(masked(line, without_numbers || tells_time(line)), line);
  std::ranges::sort(lines);
  return lines;
}

bool Outputs::compare(uint64_t schedule, const std::string& text, bool without_numbers) {
  const std::array both{lines_of(*first_, without_numbers), lines_of(text, without_numbers)};
  const std::array numbers{first_schedule_, schedule};
  Finding finding{.kind = Kind::kOutputDiffers,
                  .message = "the program prints different things in different schedules",
                  .key = {Kind::kOutputDiffers, FindingKey::Variant::kOutputs},
                  .schedule = schedule};
  for (const size_t side : {0, 1}) {
    SortedLines own;
    constexpr auto kCompared = &SortedLines::value_type::first;
    std::ranges::set_difference(both[side], both[1 - side], std::back_inserter(own), {}, kCompared,
                                kCompared);
    if (own.empty()) continue;
    finding.notes.push_back(fmt::format("schedule {} prints, and schedule {} does not: {}",
                                        numbers[side], numbers[1 - side],
                                        own.front().second.substr(0, kMaxShownBytes)));
  }
  if (finding.notes.empty()) return false;
  finding_ = std::move(finding);
  return true;
}

// PASSED against FAILED says more than two numbers do.
bool Outputs::add(uint64_t schedule, const std::string& text) {
  if (!first_) std::tie(first_schedule_, first_) = std::tie(schedule, text);
  if (differ_in_words_ || text == *first_) return false;
  differ_in_words_ = compare(schedule, text, true);
  return differ_in_words_ || (!finding_ && compare(schedule, text, false));
}

std::optional<Finding> Outputs::finding() const { return finding_; }

}  // namespace fenceline
