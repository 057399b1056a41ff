#include "checkers/report/diagrams/selection.h"

#include <ranges>

#include "checkers/causes/steps.h"

namespace fenceline {
namespace {

// A poll may be a read-modify-write that leaves the value as it is.
bool changes_value(const Step& step) {
  return step.signals() && (!step.reads() || step.atomic->value_read != step.atomic->value_written);
}

Mark::Type type_of(const Step& step) {
  if (!step.atomic) return Mark::Type::kFence;
  return changes_value(step) ? Mark::Type::kSignal : Mark::Type::kWait;
}

Mark::Type type_of(const Location& location) {
  if (location.role == roles::kSignal || location.role == roles::kUpdate)
    return Mark::Type::kSignal;
  if (location.role == roles::kWait) return Mark::Type::kWait;
  if (location.role == roles::kFence) return Mark::Type::kFence;
  return location.role == roles::kBarrier ? Mark::Type::kBarrier : Mark::Type::kAccess;
}

bool lacks_order(const Finding& finding) {
  return finding.kind == Kind::kRace ||
         (finding.kind == Kind::kUseAfterFree && finding.cause == causes::kMissingHostDependency);
}

}  // namespace

void Selection::add(const Step& step) {
  const Key key{step.tick, kTickItself};
  if (marks_.contains(key)) return;
  Mark mark = make_mark(type_of(step), locate(findings_, trace_, step));
  if (mark.type == Mark::Type::kWait) mark.what.role = "poll";
  marks_.emplace(key, std::move(mark));
  steps_.push_back(&step);
}

void Selection::add(const Trace::Landmark& landmark) {
  using enum Trace::Landmark::Kind;
  const bool starts = landmark.kind == kStart;
  marks_.try_emplace(
      {landmark.tick, kTickItself},
      landmark.kind == kBarrier
          ? make_mark(Mark::Type::kBarrier, findings_.at(roles::kBarrier, landmark.where))
          : make_mark(starts ? Mark::Type::kStart : Mark::Type::kEnd,
                      findings_.at(starts ? "start" : "end", landmark.activity)));
}

std::map<GroupId, size_t> Selection::add(FindingAt found) {
  std::map<GroupId, size_t> last;
  std::vector<Key> accesses;
  for (const Location& location : found.finding->locations) {
    if (!location.actor) continue;
    const Key key = add(location, found.tick);
    size_t& tick = last[location.actor->origin.thread.group()];
    tick = std::max(tick, key.first);
    if (type_of(location) == Mark::Type::kAccess) accesses.push_back(key);
  }
  if (lacks_order(*found.finding) && accesses.size() >= 2)
    unordered_.emplace_back(accesses[0], accesses[1]);
  return last;
}

Selection::Key Selection::add(const Location& location, size_t until) {
  const Actor& actor = *location.actor;
  Mark mark = make_mark(type_of(location), location, true);
  const Step* step = step_of(actor, until);
  if (!step) {
    // What happened at the moment of the finding comes after all that is older.
    const Key key{tick_of_plain_access(actor, until),
                  marks_.size() + (actor.time == 0 ? kTickItself / 2 : 0)};
    return marks_.emplace(key, std::move(mark)).first->first;
  }
  add(*step);
  const Key key{step->tick, kTickItself};
  Mark& same = marks_.at(key);
  mark.what.note = same.what.note;
  // One read-modify-write can be both a wait and the next signal.
  const bool culprit = same.what.culprit || location.culprit;
  if (!same.named || mark.type == Mark::Type::kAccess) same = std::move(mark);
  same.what.culprit = culprit;
  return key;
}

const Step* Selection::step_of(const Actor& actor, size_t until) const {
  const auto indices = trace_.steps_by_group.find(actor.origin.thread.group());
  if (indices == trace_.steps_by_group.end()) return nullptr;
  for (size_t i = indices->second.size(); i-- > 0;) {
    const Step& step = trace_.steps[indices->second[i]];
    if (step.thread() == actor.origin.thread && step.where.site == actor.origin.site &&
        (actor.time == 0 ? step.tick <= until : step.time == actor.time))
      return &step;
  }
  return nullptr;
}

// Just after the last thing that its workgroup did before it.
size_t Selection::tick_of_plain_access(const Actor& actor, size_t until) const {
  if (actor.time == 0) return until;
  const GroupId group = actor.origin.thread.group();
  size_t tick = 0;
  for (const Trace::Landmark& one : trace_.landmarks) {
    if (one.kind == Trace::Landmark::Kind::kStart
            ? one.activity == trace_.registry[group].activity
            : one.where.thread.group() == group && one.time < actor.time)
      tick = one.tick + 1;
  }
  if (const auto own = trace_.steps_by_group.find(group); own != trace_.steps_by_group.end()) {
    for (const uint32_t index : own->second) {
      if (trace_.steps[index].time < actor.time)
        tick = std::max(tick, trace_.steps[index].tick + 1);
    }
  }
  return std::min(tick, until);
}

const Step* Selection::read_by(const Step& step) const {
  return step.reads() ? trace_.writer_of(step.atomic->read_from) : nullptr;
}

const Step* Selection::signal_seen_by(const Step& step) const {
  const Step* writer = read_by(step);
  while (writer && !changes_value(*writer)) writer = read_by(*writer);
  return writer && writer->group() != step.group() ? writer : nullptr;
}

Diagram Selection::finish() && {
  Diagram diagram;
  std::map<Key, uint32_t> indices;
  for (auto& [key, mark] : marks_) {
    indices[key] = diagram.marks.size();
    diagram.marks.push_back(std::move(mark));
  }
  for (const Step* step : steps_) {
    const uint32_t to = indices.at({step->tick, kTickItself});
    bool joined = false;
    // A counter's value comes from all the additions before it. The nearest gets an arrow, and so
    // does one that the finding names together with the wait.
    for (const Step* signal = read_by(*step); signal; signal = read_by(*signal)) {
      const auto from = indices.find({signal->tick, kTickItself});
      if (from == indices.end() || !changes_value(*signal)) continue;
      const bool both_named = diagram.marks[to].named && diagram.marks[from->second].named;
      if (both_named || (!joined && signal->group() != step->group()))
        diagram.arrows.push_back({Arrow::Type::kSeen, from->second, to});
      joined = true;
      if (both_named || !diagram.marks[to].named) break;
    }
  }
  for (const auto& [first, second] : unordered_)
    diagram.arrows.push_back({Arrow::Type::kMissing, indices.at(first), indices.at(second)});
  return diagram;
}

}  // namespace fenceline
