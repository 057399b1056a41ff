#include "checkers/report/lines.h"

namespace fenceline {

void Lines::add_source(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  append("    " + std::string(line), true);
  if (line.starts_with('+') || line.starts_with('-'))
    paint(line.starts_with('+') ? Colour::kGreen : Colour::kRed, line_start_,
          text_.size() - line_start_ - 1);
}

void Lines::append(std::string line, bool is_source) {
  for (size_t i = 0; i < line.size(); ++i) {
    const auto byte = static_cast<unsigned char>(line[i]);
    // UTF-8 has controls from U+0080 to U+009F too.
    if (byte == 0xc2 && (line[i + 1] & 0xe0) == 0x80) line.replace(i, 2, " ");
    if ((byte < ' ' && !(is_source && byte == '\t')) || byte == 0x7f) line[i] = ' ';
  }
  if (!is_source) line.erase(line.find_last_not_of(' ') + 1);
  line_start_ = text_.size();
  text_ += line + "\n";
}

void Lines::paint(Colour colour, size_t start, size_t size) {
  if (!coloured_ || start == std::string::npos || start < line_start_) return;
  text_.insert(start + size, "\033[0m");
  text_.insert(start, fmt::format("\033[1;{}m", raw(colour)));
}

std::string place_of(const Frame* frame) {
  if (!frame) return "(no line)";
  if (frame->column == 0) return fmt::format("{}:{}", frame->file, frame->line);
  return fmt::format("{}:{}:{}", frame->file, frame->line, frame->column);
}

std::string shell_quoted(const std::string& word) {
  const bool plain = std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("/._-+").find(static_cast<char>(c)) != std::string::npos;
  });
  if (plain) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string{c};
  return quoted + "'";
}

std::vector<std::string> callers_of(const Location& location) {
  std::vector<std::string> callers;
  for (const Frame& caller : location.stack) {
    if (&caller > location.frame() && !caller.system) callers.push_back(place_of(&caller));
  }
  return callers;
}

std::string describe(const std::optional<Actor>& actor) {
  if (!actor) return {};
  if (actor->rank) {
    Actor within = *actor;
    within.rank.reset();
    return fmt::format("rank {}  {}", *actor->rank, describe(within));
  }
  switch (actor->kind) {
    case ActivityKind::kHostThread: return fmt::format("host thread {}", actor->ordinal);
    case ActivityKind::kMessage: return "MPI, in the background";
    case ActivityKind::kCopy: return fmt::format("GPU {}  copy", actor->gpu);
    case ActivityKind::kFill: return fmt::format("GPU {}  memset", actor->gpu);
    case ActivityKind::kStreamOperation: return fmt::format("GPU {}  stream", actor->gpu);
    default: break;
  }
  std::string launch =
      fmt::format("GPU {}  {} (launch {})", actor->gpu, actor->kernel, actor->ordinal);
  if (actor->block.empty()) return launch;
  return fmt::format("{}  block {}  thread {}", launch, fmt::join(actor->block, ","),
                     fmt::join(actor->thread, ","));
}

std::string describe(const RepairTrial& trial) {
  const std::string schedules = counted(trial.schedules, "schedule");
  switch (trial.result) {
    case RepairTrial::Result::kClean: return "clean in " + schedules;
    case RepairTrial::Result::kOtherFindings:
      return "this race is gone in " + schedules + ", but other findings remain";
    default: return "the race is still there, so more is wrong";
  }
}

}  // namespace fenceline
