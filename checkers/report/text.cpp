#include <fmt/format.h>

#include "checkers/report/report.h"

namespace fenceline {
namespace {

// A longer note gets a line of its own.
constexpr size_t kShortNote = 48;

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string place_of(const Frame* frame) {
  return frame ? fmt::format("{}:{}", frame->file, frame->line) : "(no line)";
}

std::string describe(const std::optional<Actor>& actor) {
  if (!actor) return {};
  switch (actor->kind) {
    case ActivityKind::kHostThread: return fmt::format("host thread {}", actor->ordinal);
    case ActivityKind::kCopy: return fmt::format("GPU {}  copy", actor->gpu);
    case ActivityKind::kFill: return fmt::format("GPU {}  memset", actor->gpu);
    default:
      return fmt::format("GPU {}  {} (launch {})  block {}  thread {}", actor->gpu, actor->kernel,
                         actor->ordinal, fmt::join(actor->block, ","),
                         fmt::join(actor->thread, ","));
  }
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

std::string describe(const RepairTrial& trial) {
  const std::string schedules = counted(trial.schedules, "schedule");
  switch (trial.result) {
    case RepairTrial::Result::kClean: return "clean in " + schedules;
    case RepairTrial::Result::kOtherFindings:
      return "this race is gone in " + schedules + ", but other findings remain";
    default: return "the race is still there, so more is wrong";
  }
}

std::string describe(const FuzzedCase& one) {
  std::string text =
      fmt::format("{} --gpus {} --compute-units {} --hardware-queues {}",
                  shell_quoted(one.scenario), one.gpus, one.compute_units, one.hardware_queues);
  if (!one.parameters.empty()) text += " --";
  for (const auto& [name, value] : one.parameters)
    text += fmt::format(" {} {}", shell_quoted("--" + name), shell_quoted(value));
  return text;
}

std::string describe(const FuzzTally::Values& values) {
  if (!values.choices.empty())
    return fmt::format("{} {} of {}", values.name, values.seen.size(), values.choices.size());
  return fmt::format("{} {}..{}", values.name, *values.seen.begin(), *values.seen.rbegin());
}

class TextWriter {
 public:
  std::string render(const Report& report) {
    for (const FuzzTally& tally : report.fuzzed) write(tally);
    for (const Finding& finding : report.findings) write(finding);
    for (const SuppressionUse& use : report.suppressions) {
      if (!use.used) line("note: the suppression at {} matched nothing", use.place);
    }
    write_summary(report);
    return std::move(text_);
  }

 private:
  // Source text and names cannot move the cursor or start a line.
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text_ += text + "\n";
  }

  void write(const FuzzTally& tally) {
    line("{}: {} checked{}", tally.scenario, counted(tally.checked, "case"),
         tally.refused == 0 ? "" : fmt::format("; it refused {} more", tally.refused));
    if (tally.checked == 0) return line("");
    std::vector<std::string> values;
    for (const FuzzTally::Values& one : tally.values) values.push_back(describe(one));
    line("  tried: {}", fmt::join(values, ", "));
    if (!tally.sites.empty())
      line("  reached {} of the {} synchronising sites in the kernels that ran",
           std::ranges::count(tally.sites, true, &SiteCoverage::value_type::second),
           tally.sites.size());
    for (const auto& [site, reached] : tally.sites) {
      if (!reached) line("  never reached: {}", site);
    }
    if (!tally.too_large.empty()) {
      line("  not checked: {} reached a limit and gave way to smaller ones, first: {}",
           counted(tally.too_large.size(), "case"), describe(tally.too_large.front()));
    }
    for (const auto& [kind, cases] : tally.warnings) {
      line("  {} warned of a {}, first: {}", counted(cases, "case"), name(kind),
           describe(tally.first_warned.at(kind)));
    }
    line("");
  }

  void write(const Finding& finding) {
    line("{}: {}", name(severity_of(finding.kind)), finding.message);
    write(finding.locations, false);
    for (const std::string& note : finding.notes) line("  note: {}", note);
    for (const std::string& fix : finding.fixes) line("  fix: {}", fix);
    if (finding.trial) line("  rerun with this change: {}", describe(*finding.trial));
    if (const auto& one = finding.fuzzed) {
      line("  case {} shrinks to: {}", one->index, describe(*one));
      line("  with {} and {}", counted(one->preemptions, "preemption"),
           counted(one->stale_values, "stale value"));
    }
    if (!finding.steps.empty()) line("  steps that led here:");
    write(finding.steps, true);
    std::string tail = finding.count > 1 ? fmt::format(" {} more like it.", finding.count - 1) : "";
    if (!finding.replay_file.empty())
      tail += " Replay: fenceline replay " + shell_quoted(finding.replay_file);
    if (!tail.empty()) line(" {}", tail);
    line("");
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
      line("  {:{}}  {:{}}  {:{}}{}{}", (as_steps ? "  " : "") + location.role, role_width,
           place_of(frame), place_width, describe(location.actor),
           actor_width == 0 ? 0 : actor_width + 2, detail,
           location.culprit ? "  <- the chain breaks here" : "");
      if (own_line) line("  {:{}}  {}", "", role_width, location.note);
      std::vector<std::string> callers;
      for (const Frame& caller : location.stack) {
        if (!as_steps && &caller > frame && !caller.system) callers.push_back(place_of(&caller));
      }
      if (!callers.empty())
        line("  {:{}}  called from {}", "", role_width, fmt::join(callers, ", "));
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
      case Verdict::kClean: return line("clean: no error in {}", text);
      case Verdict::kErrors:
        return line("{} in {}", counted(report.count(Severity::kError), "error"), text);
      default: return line("inconclusive: the program was not fully checked in {}", text);
    }
  }

  std::string text_;
};

}  // namespace

std::string render_text(const Report& report) { return TextWriter().render(report); }

}  // namespace fenceline
