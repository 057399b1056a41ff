#include "checkers/report/lines.h"

namespace fenceline {
namespace {

// A longer note gets a line of its own.
constexpr size_t kShortNote = 48;

std::string describe(const std::optional<Actor>& actor) {
  if (!actor) return {};
  switch (actor->kind) {
    case ActivityKind::kHostThread: return fmt::format("host thread {}", actor->ordinal);
    case ActivityKind::kCopy: return fmt::format("GPU {}  copy", actor->gpu);
    case ActivityKind::kFill: return fmt::format("GPU {}  memset", actor->gpu);
    case ActivityKind::kStreamOperation: return fmt::format("GPU {}  stream", actor->gpu);
    default:
      return fmt::format("GPU {}  {} (launch {})  block {}  thread {}", actor->gpu, actor->kernel,
                         actor->ordinal, fmt::join(actor->block, ","),
                         fmt::join(actor->thread, ","));
  }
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

class TextWriter {
 public:
  std::string render(const Report& report) {
    for (const FuzzTally& tally : report.fuzzed) fenceline::write(lines_, tally);
    for (const Finding& finding : report.findings) write(finding);
    for (const SuppressionUse& use : report.suppressions) {
      if (!use.used) lines_.add("note: the suppression at {} matched nothing", use.place);
    }
    if (report.audit) fenceline::write(lines_, *report.audit);
    write_summary(report);
    return lines_.take();
  }

 private:
  void write(const Finding& finding) {
    lines_.add("{}: {}", name(severity_of(finding.kind)), finding.message);
    write(finding.locations, false);
    for (const std::string& note : finding.notes) lines_.add("  note: {}", note);
    for (const std::string& fix : finding.fixes) lines_.add("  fix: {}", fix);
    if (finding.trial) lines_.add("  rerun with this change: {}", describe(*finding.trial));
    if (const auto& one = finding.fuzzed) {
      lines_.add("  case {} {}: {}", one->index, one->shrunk ? "shrinks to" : "as it failed",
                 describe(*one));
      lines_.add("  with {} and {}", counted(one->preemptions, "preemption"),
                 counted(one->stale_values, "stale value"));
    }
    if (!finding.steps.empty()) lines_.add("  steps that led here:");
    write(finding.steps, true);
    std::string tail = finding.count > 1 ? fmt::format(" {} more like it.", finding.count - 1) : "";
    if (!finding.replay_file.empty())
      tail += " Replay: fenceline replay " + shell_quoted(finding.replay_file);
    if (!tail.empty()) lines_.add(" {}", tail);
    lines_.add("");
  }

  void write(std::vector<Location> locations, bool as_steps) {
    // The message already says where memory was allocated.
    std::erase_if(locations, [](const Location& one) { return one.role == "allocation"; });
    size_t role_width = 0;
    size_t place_width = 0;
    size_t actor_width = 0;
    for (const Location& location : locations) {
      role_width = std::max(role_width, location.role.size() + (as_steps ? 2 : 0));
      place_width = std::max(place_width, place_of(location.frame()).size());
      actor_width = std::max(actor_width, describe(location.actor).size());
    }
    for (const Location& location : locations) {
      const Frame* frame = location.frame();
      const bool own_line = !as_steps && location.note.size() > kShortNote;
      std::string detail = location.note;
      if (detail.empty() || own_line) detail = frame ? frame->text : "";
      lines_.add("  {:{}}  {:{}}  {:{}}{}{}", (as_steps ? "  " : "") + location.role, role_width,
                 place_of(frame), place_width, describe(location.actor),
                 actor_width == 0 ? 0 : actor_width + 2, detail,
                 location.culprit ? "  <- the chain breaks here" : "");
      if (own_line) lines_.add("  {:{}}  {}", "", role_width, location.note);
      const std::vector<std::string> callers = callers_of(location);
      if (!as_steps && !callers.empty())
        lines_.add("  {:{}}  called from {}", "", role_width, fmt::join(callers, ", "));
    }
  }

  void write_summary(const Report& report) {
    std::string text = counted(report.schedules, report.fuzzed.empty() ? "schedule" : "case");
    if (report.exhaustive == true) text += ", which is all that differ";
    if (report.exhaustive == false) text += "; the exhaustive search did not finish";
    if (report.interrupted) text += "; interrupted";
    if (const size_t warnings = report.count(Severity::kWarning))
      text += "; " + counted(warnings, "warning");
    uint64_t suppressed = 0;
    for (const SuppressionUse& use : report.suppressions) suppressed += use.findings;
    if (suppressed != 0) text += fmt::format("; {} suppressed", counted(suppressed, "finding"));

    switch (report.verdict()) {
      case Verdict::kClean: return lines_.add("clean: no error in {}", text);
      case Verdict::kErrors:
        return lines_.add("{} in {}", counted(report.count(Severity::kError), "error"), text);
      default: return lines_.add("inconclusive: the program was not fully checked in {}", text);
    }
  }

  Lines lines_;
};

}  // namespace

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

std::string render_text(const Report& report) { return TextWriter().render(report); }

}  // namespace fenceline
