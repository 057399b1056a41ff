// What the fuzzer has tried, in words.
#include "checkers/report/lines.h"

namespace fenceline {
namespace {

std::string describe(const FuzzTally::Values& values) {
  if (!values.choices.empty())
    return fmt::format("{} {} of {}", values.name, values.seen.size(), values.choices.size());
  return fmt::format("{} {}..{}", values.name, *values.seen.begin(), *values.seen.rbegin());
}

}  // namespace

std::string describe(const FuzzedCase& one) {
  std::string text =
      fmt::format("{} --gpus {} --compute-units {} --hardware-queues {}",
                  shell_quoted(one.scenario), one.gpus, one.compute_units, one.hardware_queues);
  if (!one.parameters.empty()) text += " --";
  for (const auto& [name, value] : one.parameters)
    text += fmt::format(" {} {}", shell_quoted("--" + name), shell_quoted(value));
  return text;
}

void write(Lines& lines, const FuzzTally& tally) {
  lines.add("{}: {} checked{}", tally.scenario, counted(tally.checked, "case"),
            tally.refused == 0 ? "" : fmt::format("; it refused {} more", tally.refused));
  if (tally.checked == 0) return lines.add("");
  std::vector<std::string> values;
  for (const FuzzTally::Values& one : tally.values) values.push_back(describe(one));
  lines.add("  tried: {}", fmt::join(values, ", "));
  if (!tally.sites.empty())
    lines.add("  reached {} of the {} synchronising sites in the kernels that ran",
              std::ranges::count(tally.sites, true, &SiteCoverage::value_type::second),
              tally.sites.size());
  for (const auto& [site, reached] : tally.sites) {
    if (!reached) lines.add("  never reached: {}", site);
  }
  if (!tally.too_large.empty()) {
    lines.add("  not checked: {} reached a limit and gave way to smaller ones, first: {}",
              counted(tally.too_large.size(), "case"), describe(tally.too_large.front()));
  }
  for (const auto& [kind, cases] : tally.warnings) {
    lines.add("  {} warned of a {}, first: {}", counted(cases, "case"), name(kind),
              describe(tally.first_warned.at(kind)));
  }
  for (const Finding& failure : tally.other_failures) {
    lines.add("  another share failed in case {}: {}", failure.fuzzed->index, failure.message);
    if (!failure.replay_file.empty())
      lines.add("    Replay: fenceline replay {}", shell_quoted(failure.replay_file));
  }
  lines.add("");
}

}  // namespace fenceline
