#include "checkers/causes/wrong_gpu.h"

#include <fmt/format.h>

#include "checkers/causes/conclusion.h"

namespace fenceline {
namespace {

// The last that the host thread behind `second` has made after `first` was enqueued. Null if one of
// them has been for the right GPU, and has missed the work's stream. A wait cannot be counted on
// for work that another thread has enqueued.
const Trace::Drain* drain_between(const Trace& trace, const RacingAccess& first,
                                  const RacingAccess& second) {
  const ActivityId work = trace.registry[first.where.thread.group()].activity;
  const ActivityId next = trace.registry[second.where.thread.group()].activity;
  const DeviceId gpu = trace.registry[work].device;
  const Activity& user = trace.registry[next];
  const bool is_host = user.device == kHost;
  const TimelineId waiter = is_host ? user.timeline : user.issuer;
  if (trace.registry[work].issuer != waiter) return nullptr;
  const Trace::Drain* last = nullptr;
  for (const Trace::Drain& drain : trace.drains) {
    const bool is_between =
        trace.registry[drain.moment.group()].timeline == waiter && raw(work) < drain.activities &&
        (is_host ? drain.moment.time <= second.time : drain.activities <= raw(next));
    if (!is_between) continue;
    if (drain.gpu == gpu) return nullptr;
    last = &drain;
  }
  return gpu == kHost ? nullptr : last;
}

}  // namespace

bool diagnose_wrong_gpu(const Findings& findings, const Trace& trace, const Race& race,
                        Finding& finding) {
  const RacingAccess* first = &race.earlier;
  const Trace::Drain* drain = drain_between(trace, race.earlier, race.later);
  if (!drain) {
    first = &race.later;
    drain = drain_between(trace, race.later, race.earlier);
  }
  if (!drain || (race.earlier.atomic && race.later.atomic)) return false;
  const uint32_t gpu = raw(findings.registry.place_of(first->where.thread).device);
  const ThreadAt& call = drain->moment.where;
  finding.locations.push_back(findings.at(
      roles::kWait, call, fmt::format("waits for GPU {}, not for GPU {}", raw(drain->gpu), gpu),
      drain->moment.time));
  finding.locations.back().culprit = true;
  finding.faults.push_back(findings.fault_at(Fault::Type::kSynchronization, call.site));
  Conclusion(findings, race, finding)
      .draw(
          {"synchronized-other-gpu",
           "the host has waited only for its current GPU, which is another"},
          fmt::format(
              "synchronise GPU {} at {}: call hipSetDevice for it first, or synchronise its stream",
              gpu, findings.line_of(call.site)));
  return true;
}

}  // namespace fenceline
