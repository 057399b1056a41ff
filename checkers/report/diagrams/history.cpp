// Chooses as much of a whole run as a trace viewer can take.
#include "checkers/causes/steps.h"
#include "checkers/report/diagrams/selection.h"

namespace fenceline {
namespace {

constexpr size_t kMaxHistoryMarks = 50'000;

std::vector<const Step*> without_repeats(const Trace& trace) {
  std::vector<const Step*> steps;
  std::unordered_map<WaveId, const Step*> previous;
  for (const Step& step : trace.steps) {
    const Step* before = std::exchange(previous[step.thread().wave], &step);
    if (!before || !repeats(*before, step)) steps.push_back(&step);
  }
  return steps;
}

}  // namespace

// If not all fits, the launches come first, and then the findings' workgroups.
Diagram draw_history(const Findings& findings, const Trace& trace,
                     std::span<const FindingAt> found) {
  Selection chosen(findings, trace);
  std::map<GroupId, size_t> involved;
  for (const FindingAt one : found) involved.merge(chosen.add(one));

  uint64_t left_out = 0;
  const auto offer = [&](const auto& entry) {
    if (chosen.size() < kMaxHistoryMarks) return chosen.add(entry);
    ++left_out;
  };
  const std::vector<const Step*> steps = without_repeats(trace);
  const auto offer_groups = [&](bool of_findings) {
    for (const Step* step : steps) {
      if (involved.contains(step->group()) == of_findings) offer(*step);
    }
    for (const Trace::Landmark& one : trace.landmarks) {
      if (one.kind == Trace::Landmark::Kind::kBarrier &&
          involved.contains(one.where.thread.group()) == of_findings)
        offer(one);
    }
  };
  for (const Trace::Landmark& one : trace.landmarks) {
    if (one.kind != Trace::Landmark::Kind::kBarrier) offer(one);
  }
  offer_groups(true);
  offer_groups(false);

  Diagram diagram = std::move(chosen).finish();
  diagram.left_out = left_out;
  return diagram;
}

}  // namespace fenceline
