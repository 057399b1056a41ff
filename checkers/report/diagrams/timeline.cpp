// Chooses few enough moments around a finding for one picture.
#include <variant>

#include "checkers/report/diagrams/selection.h"

namespace fenceline {
namespace {

// Beside the finding's own locations. Its workgroups share the first.
constexpr size_t kContextMarks = 8;
constexpr size_t kContextGroups = 2;

class Timeline {
 public:
  Timeline(const Findings& findings, const Trace& trace)
      : trace_(trace), chosen_(findings, trace) {}

  Diagram draw(FindingAt found) && {
    const std::map<GroupId, size_t> last_ticks = chosen_.add(found);
    for (const auto& [group, tick] : last_ticks) groups_.insert(group);
    most_groups_ = groups_.size() + kContextGroups;
    for (const auto& [group, tick] : last_ticks)
      add_context(group, tick, kContextMarks / last_ticks.size());
    add_launches();
    return std::move(chosen_).finish();
  }

 private:
  using Entry = std::variant<const Step*, const Trace::Landmark*>;

  // The workgroup's latest run of each synchronising line before the tick, latest first.
  std::map<size_t, Entry, std::greater<>> latest_runs(GroupId group, size_t until) const {
    std::map<SiteId, std::pair<size_t, Entry>> by_site;
    for (const Trace::Landmark& one : trace_.landmarks) {
      if (one.tick < until && one.where.thread.group() == group)
        by_site[one.where.site] = {one.tick, &one};
    }
    if (const auto own = trace_.steps_by_group.find(group); own != trace_.steps_by_group.end()) {
      for (const uint32_t index : own->second) {
        const Step& step = trace_.steps[index];
        if (step.tick <= until) by_site[step.where.site] = {step.tick, &step};
      }
    }
    std::map<size_t, Entry, std::greater<>> runs;
    for (const auto& [site, run] : by_site) runs.insert(run);
    return runs;
  }

  void add_context(GroupId group, size_t until, size_t count) {
    const size_t enough = chosen_.size() + count;
    for (const auto& [tick, entry] : latest_runs(group, until)) {
      if (chosen_.size() >= enough) return;
      std::visit([&](const auto* one) { chosen_.add(*one); }, entry);
      if (const Step* const* step = std::get_if<const Step*>(&entry)) add_signal_for(**step);
    }
  }

  void add_signal_for(const Step& wait) {
    const Step* signal = chosen_.signal_seen_by(wait);
    if (!signal || (!groups_.contains(signal->group()) && groups_.size() >= most_groups_)) return;
    groups_.insert(signal->group());
    chosen_.add(*signal);
  }

  void add_launches() {
    std::set<ActivityId> activities;
    for (const GroupId group : groups_) activities.insert(trace_.registry[group].activity);
    const size_t last = chosen_.last_tick();
    for (const Trace::Landmark& one : trace_.landmarks) {
      if (one.kind != Trace::Landmark::Kind::kBarrier && one.tick < last &&
          activities.contains(one.activity))
        chosen_.add(one);
    }
  }

  const Trace& trace_;
  Selection chosen_;
  std::set<GroupId> groups_;
  size_t most_groups_ = 0;
};

}  // namespace

Diagram draw_timeline(const Findings& findings, const Trace& trace, FindingAt found) {
  return Timeline(findings, trace).draw(found);
}

}  // namespace fenceline
