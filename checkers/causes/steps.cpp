#include "checkers/causes/steps.h"

#include <fmt/core.h>

namespace fenceline {
namespace {

constexpr size_t kMaxSteps = 100;

Location describe(const Findings& findings, const Trace& trace, const Step& step) {
  std::string note = findings.describe_operation(step.where.site);
  if (!step.atomic) return findings.at("fence", step.where, note);
  const AtomicDetail& atomic = *step.atomic;
  const Region& region = trace.regions[step.region];
  if (atomic.reads) note += fmt::format(", reads {}", atomic.value_read);
  if (step.signals()) note += fmt::format(", writes {}", atomic.value_written);
  note +=
      region.kind == RegionKind::kShared || region.device == kHost
          ? " in " + findings.describe(region)
          : fmt::format(" at byte {} of {}", step.address - region.base, findings.describe(region));
  return findings.at(step.signals() ? "signal" : "poll", step.where, note);
}

// Lanes of one instruction, and a poll that sees the same again, are shown once.
bool repeats(const Step& a, const Step& b) {
  if (a.thread().wave != b.thread().wave || a.where.site != b.where.site || a.address != b.address)
    return false;
  return a.time == b.time ||
         (a.reads() && b.reads() && a.atomic->value_read == b.atomic->value_read);
}

}  // namespace

std::vector<Location> steps_leading_to(const Findings& findings, const Trace& trace,
                                       std::set<GroupId> groups, size_t until) {
  std::vector<Location> listed;  // Latest first.
  std::map<WaveId, const Step*> later;
  auto landmark =
      std::ranges::find_if(trace.landmarks.rbegin(), trace.landmarks.rend(),
                           [&](const Trace::Landmark& one) { return one.after_steps <= until; });
  const auto involves = [&](ActivityId activity) {
    return std::ranges::any_of(
        groups, [&](GroupId group) { return trace.roster[group].activity == activity; });
  };
  for (size_t count = until; listed.size() < kMaxSteps; --count) {
    for (; landmark != trace.landmarks.rend() && landmark->after_steps == count; ++landmark) {
      if (landmark->started && involves(*landmark->started)) {
        listed.push_back(findings.at(
            "start", landmark->where.site,
            fmt::format("begins on GPU {}", raw(trace.roster[*landmark->started].device))));
      } else if (groups.contains(landmark->where.thread.group()) && listed.size() < kMaxSteps) {
        listed.push_back(findings.at("barrier", landmark->where));
      }
    }
    if (count == 0) break;
    const Step& step = trace.steps[count - 1];
    if (!groups.contains(step.group())) continue;
    if (const Step* writer = step.reads() ? trace.writer_of(step.atomic->read_from) : nullptr) {
      groups.insert(writer->group());
    }
    const Step* next = std::exchange(later[step.thread().wave], &step);
    if (!next || !repeats(step, *next)) listed.push_back(describe(findings, trace, step));
  }
  std::ranges::reverse(listed);
  return listed;
}

}  // namespace fenceline
