// Findings and the verdict, in words.
#include <unistd.h>
#include <ranges>

#include "checkers/report/lines.h"

namespace fenceline {
namespace {

// A longer note gets a line of its own.
constexpr size_t kShortNote = 48;

void write_locations(Lines& lines, std::vector<Location> locations, bool as_steps,
                     std::string_view mark = {}) {
  // The message already says where memory was allocated.
  std::erase_if(locations, [](const Location& one) { return one.role == roles::kAllocation; });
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
    lines.add("  {:{}}  {:{}}  {:{}}{}{}", (as_steps ? "  " : "") + location.role, role_width,
              place_of(frame), place_width, describe(location.actor),
              actor_width == 0 ? 0 : actor_width + 2, detail, location.culprit ? mark : "");
    if (location.culprit) lines.paint_end(Colour::kRed, mark);
    if (frame) lines.paint_start(Colour::kCyan, place_of(frame));
    if (own_line) lines.add("  {:{}}  {}", "", role_width, location.note);
    const std::vector<std::string> callers = callers_of(location);
    if (!as_steps && !callers.empty())
      lines.add("  {:{}}  called from {}", "", role_width, fmt::join(callers, ", "));
  }
}

}  // namespace

void write(Lines& lines, const Finding& finding) {
  const Severity severity = finding.severity();
  lines.add("{}: {}", name(severity), finding.message);
  lines.paint_start(std::array{Colour::kRed, Colour::kYellow, Colour::kMagenta}[raw(severity)],
                    name(severity));
  write_locations(
      lines, finding.locations, false,
      finding.kind == Kind::kDeadlock ? "  <- the cause" : "  <- the chain breaks here");
  for (const std::string& note : finding.notes) lines.add("  note: {}", note);
  if (finding.hardware) lines.add("  on MI300X: {}", describe(*finding.hardware));
  for (const std::string& fix : finding.fixes) {
    lines.add("  fix: {}", fix);
    lines.paint_start(Colour::kGreen, "fix");
  }
  for (const auto part : std::views::split(finding.diff, '\n')) {
    const std::string_view line(part.begin(), part.end());
    if (!line.empty()) lines.add_source(line);
  }
  if (finding.trial) lines.add("  rerun with this change: {}", describe(*finding.trial));
  if (const auto& one = finding.fuzzed) {
    lines.add("  case {} {}: {}", one->index, one->shrunk ? "shrinks to" : "as it failed",
              describe(*one));
    lines.add("  with {} and {}", counted(one->preemptions, "preemption"),
              counted(one->stale_values, "stale value"));
  }
  if (!finding.steps.empty()) lines.add("  steps that led here:");
  write_locations(lines, finding.steps, true);
  std::string tail = finding.count > 1 ? fmt::format(" {} more like it.", finding.count - 1) : "";
  if (!finding.replay_file.empty())
    tail += " Replay: fenceline replay " + shell_quoted(finding.replay_file);
  if (!tail.empty()) lines.add(" {}", tail);
  lines.add("");
}

std::string summary_of(const Report& report) {
  std::string text = counted(report.schedules, report.fuzzed.empty() ? "schedule" : "case");
  if (report.speaks_for_all) text += ", which speaks for all";
  if (report.exhaustive == true) text += ", which is all that differ";
  if (report.basis && report.basis->launches == 0) {
    text += "; no kernel ran";
  } else if (report.basis) {
    text += fmt::format("; {} ran on {}", counted(report.basis->launches, "kernel"),
                        counted(report.basis->gpus, "GPU"));
  }
  if (report.exhaustive == false) text += "; the exhaustive search did not finish";
  if (report.interrupted) text += "; interrupted";
  const size_t excused = std::ranges::count_if(report.findings, &Finding::is_excused);
  if (report.judge == Judge::kGfx942)
    text += fmt::format("; judged for gfx942, where {} hold{}", counted(excused, "race"),
                        excused == 1 ? "s" : "");
  if (const size_t warnings = report.count(Severity::kWarning) - excused)
    text += "; " + counted(warnings, "warning");
  uint64_t suppressed = 0;
  for (const SuppressionUse& use : report.suppressions) suppressed += use.findings;
  if (suppressed != 0) text += fmt::format("; {} suppressed", counted(suppressed, "finding"));

  switch (report.verdict()) {
    case Verdict::kClean: return "clean: no error in " + text;
    case Verdict::kErrors: return counted(report.count(Severity::kError), "error") + " in " + text;
    default: return "inconclusive: the program was not fully checked in " + text;
  }
}

bool wants_colour(std::FILE* stream) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value ? value : "");
  };
  return isatty(fileno(stream)) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

std::string render_text(const Report& report, bool colour) {
  Lines lines(colour);
  for (const FuzzTally& tally : report.fuzzed) write(lines, tally);
  for (const Finding& finding : report.findings) write(lines, finding);
  for (const SuppressionUse& use : report.suppressions) {
    if (!use.used) lines.add("note: the suppression at {} matched nothing", use.place);
  }
  if (report.audit) write(lines, *report.audit);
  const std::string summary = summary_of(report);
  lines.add("{}", summary);
  lines.paint_start(
      std::array{Colour::kGreen, Colour::kRed, Colour::kYellow}[raw(report.verdict())], summary);
  return lines.take();
}

}  // namespace fenceline
