#include "checkers/memory/captures.h"

namespace fenceline {
namespace {

void add_stretch(std::map<uint64_t, uint64_t>& stretches, uint64_t start, uint64_t end) {
  auto next = stretches.upper_bound(end);
  while (next != stretches.begin() && std::prev(next)->second >= start) {
    start = std::min(start, std::prev(next)->first);
    end = std::max(end, std::prev(next)->second);
    stretches.erase(std::prev(next));
  }
  stretches.emplace_hint(next, start, end);
}

bool touches(const std::map<uint64_t, uint64_t>& stretches, const Access& access) {
  const auto next = stretches.lower_bound(access.offset + access.size);
  return next != stretches.begin() && std::prev(next)->second > access.offset;
}

}  // namespace

void CaptureChecker::on_activity_started(ActivityId activity, const VectorClock& /*start*/) {
  const CaptureTie tie = findings_.registry[activity].tie;
  if (tie.escaped && tie.capture != kNoCapture) missed_[tie.capture];
}

// The work was sent before the graph could be launched, so some schedule runs it first.
void CaptureChecker::check(const Access& access) {
  const ActivityId id = findings_.registry[access.thread.group().id].activity;
  const Activity& activity = findings_.registry[id];
  const auto missed = missed_.find(activity.tie.capture);
  if (missed == missed_.end() || access.region->kind == RegionKind::kShared || access.only_claims)
    return;
  auto& footprints = missed->second[RegionKey(*access.region)];
  if (activity.tie.escaped) {
    Footprint& own = footprints.try_emplace(activity.site, Footprint{id}).first->second;
    return add_stretch(access.writes ? own.written : own.read, access.offset,
                       access.offset + access.size);
  }
  for (const auto& [site, footprint] : footprints) {
    if (touches(footprint.written, access) || (access.writes && touches(footprint.read, access)))
      report(footprint.activity, access);
  }
}

void CaptureChecker::report(ActivityId escaped, const Access& of_graph) {
  Finding* finding = findings_.add(Kind::kApiMisuse, findings_.registry[escaped].site, kNoSite,
                                   FindingKey::Variant::kCapture);
  if (!finding) return;
  finding->cause = causes::kEscapedCapture;
  finding->message =
      "work that is sent to another stream during a capture runs once and is missing"
      " from the graph, with which it shares " +
      findings_.describe(*of_graph.region);
  finding->locations = {findings_.at("call", escaped),
                        findings_.at(of_graph.writes ? roles::kWrite : roles::kRead,
                                     {of_graph.thread.id(), of_graph.site})};
  findings_.add_allocation(*finding, *of_graph.region);
  finding->fixes = {
      "send it to the stream that is capturing; if it is meant to run once, send it before the "
      "capture begins"};
}

}  // namespace fenceline
