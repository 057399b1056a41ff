#include "checkers/causes/steps.h"

#include <fmt/core.h>

namespace fenceline {
namespace {

constexpr size_t kMaxSteps = 100;

}  // namespace

std::set<GroupId> groups_of(const Finding& finding) {
  std::set<GroupId> groups;
  for (const Location& location : finding.locations) {
    if (location.actor) groups.insert(location.actor->origin.thread.group());
  }
  return groups;
}

Location locate(const Findings& findings, const Trace& trace, const Step& step) {
  std::string note = findings.describe_operation(step.where.site);
  if (!step.atomic) return findings.at(roles::kFence, step.where, note);
  const AtomicDetail& atomic = *step.atomic;
  const Region& region = trace.regions[step.region];
  if (atomic.reads) note += fmt::format(", reads {}", atomic.value_read);
  if (step.signals()) note += fmt::format(", writes {}", atomic.value_written);
  note += region.kind == RegionKind::kShared || region.device == kHost
              ? " in " + findings.describe(region)
              : fmt::format(" at byte {} of {}", step.address - region.origin(),
                            findings.describe(region));
  return findings.at(step.signals() ? roles::kSignal : "poll", step.where, note);
}

bool repeats(const Step& a, const Step& b) {
  if (a.thread().wave != b.thread().wave || a.where.site != b.where.site || a.address != b.address)
    return false;
  return a.time == b.time ||
         (a.reads() && b.reads() && a.atomic->value_read == b.atomic->value_read);
}

std::vector<Location> steps_leading_to(const Findings& findings, const Trace& trace,
                                       std::set<GroupId> groups, size_t until) {
  std::vector<Location> listed;  // Latest first.
  const auto list_landmark = [&](const Trace::Landmark& landmark) {
    const auto is_in_it = [&](GroupId group) {
      return trace.registry[group].activity == landmark.activity;
    };
    if (landmark.kind == Trace::Landmark::Kind::kStart && std::ranges::any_of(groups, is_in_it)) {
      const Activity& activity = trace.registry[landmark.activity];
      listed.push_back(findings.at("start", activity.site,
                                   fmt::format("begins on GPU {}", raw(activity.device))));
    } else if (groups.contains(landmark.where.thread.group())) {
      listed.push_back(findings.at(roles::kBarrier, landmark.where));
    }
  };
  std::map<WaveId, const Step*> later;
  const auto list_step = [&](const Step& step) {
    if (!groups.contains(step.group())) return;
    if (const Step* writer = step.reads() ? trace.writer_of(step.atomic->read_from) : nullptr)
      groups.insert(writer->group());
    const Step* next = std::exchange(later[step.thread().wave], &step);
    if (!next || !repeats(step, *next)) listed.push_back(locate(findings, trace, step));
  };

  auto step = std::ranges::lower_bound(trace.steps, until, {}, &Step::tick);
  auto landmark = std::ranges::lower_bound(trace.landmarks, until, {}, &Trace::Landmark::tick);
  for (size_t tick = until; tick-- > 0 && listed.size() < kMaxSteps;) {
    if (step != trace.steps.begin() && std::prev(step)->tick == tick) {
      list_step(*--step);
    } else {
      list_landmark(*--landmark);
    }
  }
  std::ranges::reverse(listed);
  return listed;
}

}  // namespace fenceline
