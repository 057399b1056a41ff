#include "checkers/report/collection.h"

namespace fenceline {
namespace {

constexpr size_t kMaxLocations = 16;

bool same_line(const Location& a, const Location& b) {
  const Frame* x = a.frame();
  const Frame* y = b.frame();
  return x && y && x->line == y->line && x->file == y->file;
}

template <class Item>
void append_new(std::vector<Item>& to, const std::vector<Item>& from) {
  for (const Item& one : from) {
    if (std::ranges::count(to, one) == 0) to.push_back(one);
  }
}

// Adds the lines of `other` that `into` does not name yet.
void add_lines(Finding& into, const Finding& other) {
  for (Location location : other.locations) {
    const bool named = std::ranges::any_of(
        into.locations, [&](const Location& one) { return same_line(one, location); });
    if (named || into.locations.size() >= kMaxLocations ||
        (!location.is_access() && !location.culprit && location.role != roles::kWait &&
         location.role != roles::kBarrier)) {
      continue;
    }
    location.role = "also " + location.role;
    into.locations.push_back(std::move(location));
  }
}

// A barrier that a chain lacks is part of the fix. One between two accesses is taken to be the
// same.
void merge_fixes(Finding& into, const Finding& other) {
  const bool adds_barrier = other.cause != causes::kMissingBarrier &&
                            std::ranges::any_of(other.changes, &Change::adds_barrier);
  if (other.repair.empty() && !adds_barrier) return;
  const std::vector<Override> before = into.repair;
  for (const Override& change : other.repair) strengthen(into.repair, change);
  if (before.empty() || adds_barrier)
    into.repair.clear();  // The fix is not only orders and scopes.
  if (into.repair == before && !before.empty()) return;
  append_new(into.fixes, other.fixes);
  if (!into.changes.empty())
    into.changes.insert(into.changes.end(), other.changes.begin(), other.changes.end());
}

void join_verdicts(Finding& into, const Finding& other) {
  if (into.hardware && other.hardware) {
    into.hardware->join(*other.hardware);
  } else {
    into.hardware.reset();
  }
}

void merge(Finding& into, Finding other) {
  // One that shows the whole chain from write to read says more than one about the flag alone,
  // as does a deadlock whose cause is known.
  const auto shows_chain = [](const Finding& one) {
    if (one.kind == Kind::kDeadlock) return !one.fixes.empty();
    return one.kind == Kind::kRace &&
           std::ranges::count(one.locations, roles::kSignal, &Location::role) != 0;
  };
  if (shows_chain(other) && !shows_chain(into)) std::swap(into, other);
  add_lines(into, other);
  append_new(into.faults, other.faults);
  append_new(into.merged_keys, other.merged_keys);
  append_new(into.merged_keys, {other.key});
  join_verdicts(into, other);
  into.count += other.count;
  merge_fixes(into, other);
}

bool is_same_bug(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.is_excused() == b.is_excused() &&
         (keys_of(a).contains(b.key) ||
          std::ranges::find_first_of(a.faults, b.faults) != a.faults.end());
}

std::vector<Finding> merged(const std::vector<Finding>& distinct) {
  std::vector<Finding> bugs;
  for (Finding finding : distinct) {
    // It may join two that had nothing in common so far.
    for (auto bug = bugs.begin(); bug != bugs.end();) {
      if (is_same_bug(*bug, finding)) {
        merge(*bug, std::move(finding));
        finding = std::move(*bug);
        bug = bugs.erase(bug);
      } else {
        ++bug;
      }
    }
    bugs.push_back(std::move(finding));
  }
  return bugs;
}

bool in_same_kernel(const Finding& a, const Finding& b) {
  const auto kernel = [](const Location& location) {
    return location.actor ? location.actor->kernel : "";
  };
  const std::string name = kernel(a.locations.front());
  return std::ranges::any_of(
      b.locations, [&](const Location& one) { return one.is_access() && kernel(one) == name; });
}

// In some schedules a racing read comes before the first write.
void blame_races_for_unwritten(std::vector<Finding>& findings) {
  for (Finding& effect : findings) {
    if (effect.kind != Kind::kUninitialized) continue;
    const auto is_effects_line = [&](const Location& access) {
      return access.is_access() && std::ranges::any_of(effect.locations, [&](const Location& own) {
               return own.role != roles::kAllocation && same_line(access, own);
             });
    };
    const auto race = std::ranges::find_if(findings, [&](const Finding& one) {
      return one.kind == Kind::kRace && !one.is_excused() &&
             std::ranges::any_of(one.locations, is_effects_line);
    });
    if (race != findings.end()) effect.follows = race->key;
  }
}

bool explains(const Finding& cause, const Finding& effect) {
  if (cause.is_excused() && !effect.is_excused()) return false;
  if (effect.follows && keys_of(cause).contains(*effect.follows)) return true;
  switch (effect.kind) {
    case Kind::kOutputDiffers: return cause.severity() == Severity::kError;
    case Kind::kProgramFailed:
      return cause.kind < Kind::kApiMisuse ? cause.kind != Kind::kDeadlock
                                           : cause.cause == causes::kEscapedCapture;
    case Kind::kUninitialized:
    case Kind::kRace:
      return cause.kind == Kind::kBarrierDivergence && in_same_kernel(cause, effect) &&
             !(cause.follows && keys_of(effect).contains(*cause.follows));
    default: return false;
  }
}

void absorb(Finding& cause, const Finding& effect) {
  if (cause.hardware && effect.hardware) cause.hardware->join(*effect.hardware);
  if (effect.kind == Kind::kProgramFailed || effect.kind == Kind::kDeadlock ||
      effect.kind == Kind::kLimit || effect.kind == Kind::kBarrierDivergence) {
    append_new(cause.notes,
               {(effect.kind == Kind::kBarrierDivergence ? "this can lead to "
                                                         : "some schedules also end with: ") +
                effect.message});
  }

  if (effect.kind != Kind::kProgramFailed && effect.kind != Kind::kBarrierDivergence)
    add_lines(cause, effect);
}

}  // namespace

std::set<FindingKey> keys_of(const Finding& finding) {
  std::set<FindingKey> keys{finding.key};
  keys.insert(finding.merged_keys.begin(), finding.merged_keys.end());
  return keys;
}

void Collection::add(std::vector<Finding> findings, uint64_t schedule) {
  for (Finding& finding : findings) {
    finding.schedule = schedule;
    const auto known = std::ranges::find(distinct_, finding.key, &Finding::key);
    if (known == distinct_.end()) {
      distinct_.push_back(std::move(finding));
      continue;
    }
    const bool is_alone = known->follows.has_value() && !finding.follows;
    if (finding.is_excused() != known->is_excused() ? known->is_excused() : is_alone)
      std::swap(*known, finding);
    // It belongs to another schedule.
    if (finding.hardware) finding.hardware->stale.reset();
    join_verdicts(*known, finding);
  }
}

void Collection::conclude(const Acceptance& accepted, Report& report) const {
  std::vector<std::vector<Finding>> hidden;
  for (const Suppression& rule : accepted.rules) {
    const auto matches = [&](const Finding& one) { return rule.matches(one); };
    hidden.push_back(accepted.repaired_by(hidden.size()));
    report.suppressions.push_back(
        {.place = rule.place,
         .reason = rule.reason,
         .used = !hidden.back().empty() || std::ranges::any_of(distinct_, matches)});
  }
  // Suppressions come first, so that one for a line cannot hide another line with the same fault.
  std::vector<Finding> kept;
  for (const Finding& finding : distinct_) {
    const std::optional<size_t> hider = accepted.hider_of(finding);
    (hider ? hidden[*hider] : kept).push_back(finding);
    if (!hider && finding.kind == Kind::kRace && !accepted.repairs.empty())
      kept.back().notes.emplace_back("this is left with the suppressed races repaired");
  }
  for (size_t i = 0; i < hidden.size(); ++i)
    report.suppressions[i].findings = merged(hidden[i]).size();

  blame_races_for_unwritten(kept);
  std::vector<Finding> bugs = merged(kept);
  std::ranges::sort(bugs, {}, [](const Finding& one) {
    return std::tuple(one.severity(), one.kind, one.cause == causes::kNotReached,
                      -raw(one.on_hardware()), one.schedule, stored_form(one.key));
  });
  for (size_t i = bugs.size(); i-- > 0;) {
    const auto cause = std::ranges::find_if(
        bugs, [&](const Finding& one) { return &one != &bugs[i] && explains(one, bugs[i]); });
    if (cause == bugs.end()) continue;
    absorb(*cause, bugs[i]);
    bugs.erase(bugs.begin() + static_cast<ptrdiff_t>(i));
  }
  report.findings = std::move(bugs);
}

Report report_of_run(std::vector<Finding> findings, uint32_t gpus, const Acceptance& accepted) {
  Collection collection;
  collection.add(std::move(findings), 0);
  Report report{.schedules = 1, .gpus = gpus};
  collection.conclude(accepted, report);
  return report;
}

}  // namespace fenceline
