#include "checkers/progress/deadlock.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <variant>

#include "checkers/progress/held_causes.h"
#include "checkers/progress/word_causes.h"

namespace fenceline {
namespace {

using StalledWait = StalledWaits::Wait;

constexpr size_t kMaxListed = 8;
constexpr size_t kMaxCompared = 128;

SiteId site_of(const Stall& stall, const StalledWaits& waits) {
  if (!waits.each().empty()) return std::ranges::min(waits.each(), {}, &StalledWait::key).key;
  return stall.hosts.empty() ? kNoSite : stall.hosts.back().who.site;
}

bool waits_on(const StalledWait& wait, const ReportedRace& race) {
  if (!wait.word || !wait.word->region) return false;
  const auto span = race.spans.find(RegionKey(*wait.word->region));
  return span != race.spans.end() && wait.word->offset < span->second.end &&
         span->second.first < wait.word->offset + wait.word->size;
}

// The waits that the explanation is about come first, and its evidence follows them.
void add_waits(const Findings& findings, const StalledWaits& waits, const Explanation& why,
               Finding& finding) {
  const auto add = [&](const StalledWait& wait) {
    finding.locations.push_back(findings.at(roles::kWait, wait.where, waits.describe(wait)));
    finding.faults.push_back(findings.fault_at(Fault::Type::kWait, wait.where.site));
  };
  const auto is_alike = [](const StalledWait& a, const StalledWait& b) {
    return a.activity == b.activity && a.where.site == b.where.site;
  };
  for (StalledWait wait : why.waits) {
    const auto all = std::ranges::find_if(
        waits.all(), [&](const StalledWait& one) { return is_alike(one, wait); });
    if (all != waits.all().end() && why.waits.size() == 1) wait.threads = all->threads;
    add(wait);
    finding.locations.back().culprit = why.blames_wait;
  }
  finding.locations.insert(finding.locations.end(), why.evidence.begin(), why.evidence.end());
  size_t listed = why.waits.size();
  for (const StalledWait& wait : waits.all()) {
    const auto is_listed = [&](const StalledWait& one) {
      return is_alike(one, wait) || one.poll == wait.poll;
    };
    const auto is_blamed = [&](const Location& one) {
      return one.culprit && one.actor && one.actor->origin.thread == wait.where.thread &&
             one.actor->origin.site == wait.where.site;
    };
    if (std::ranges::none_of(why.waits, is_listed) &&
        std::ranges::none_of(why.evidence, is_blamed) && ++listed <= kMaxListed)
      add(wait);
  }
}

void add_blocked(const Findings& findings, const Stall& stall, Finding& finding) {
  if (!stall.at_barriers.empty()) {
    const LanesAt& first = stall.at_barriers.front();
    finding.locations.push_back(findings.at(roles::kBarrier, {first.first_thread(), first.site},
                                            "waits for the rest of its workgroup"));
  }
  for (const Stall::Blocked& host :
       std::span(stall.hosts).first(std::min(stall.hosts.size(), kMaxListed))) {
    std::string note = "waits in " + host.call;
    if (host.holder)
      note += fmt::format(" for host thread {}",
                          findings.registry.activity_of(host.holder->group()).ordinal);
    if (!host.note.empty() && std::ranges::count(finding.notes, host.note) == 0)
      finding.notes.push_back(host.note);
    const auto blamed = std::ranges::find_if(finding.locations, [&](const Location& one) {
      return one.role == "blocked" && one.actor && one.actor->origin.thread == host.who.thread;
    });
    if (blamed != finding.locations.end()) {
      blamed->note = note;
    } else {
      finding.locations.push_back(findings.at("blocked", host.who, note));
    }
  }
}

}  // namespace

void DeadlockChecker::on_stall(const Stall& stall) {
  stall_ = stall;
  findings_before_stall_ = findings_.size();
}

void DeadlockChecker::on_probe(ProbeStep step) {
  if (!stall_ || !history_) return;
  if (!probe_) {
    const StalledWaits& waits = probed_waits_.emplace(findings_, *stall_);
    lost_signal_ = WordCauses(findings_, *stall_, waits, *history_).lost_signal();
    probe_ = std::make_unique<ProbeResults>(findings_, *stall_, waits, *history_);
  }
  probe_->on_step(step);
  is_cut_short_ |= step == ProbeStep::kOutOfRoom;
  if (lost_signal_ || probe_->is_complete()) on_explained();
}

void DeadlockChecker::on_incident(const Incident& incident) {
  if (!probe_ || probe_->has_released() || !std::holds_alternative<LimitReached>(incident.fact))
    return;
  probe_->on_step(ProbeStep::kOutOfRoom);
  is_cut_short_ = true;
}

void DeadlockChecker::note_write(const Access& access) {
  probe_->on_write(access);
  if (probe_->is_complete()) on_explained();
}

// Not those that only wait for another that waits. A kernel comes before a host thread.
std::vector<StalledWait> DeadlockChecker::first_to_blame(const StalledWaits& waits) const {
  std::vector<StalledWait> roots;
  for (const StalledWait& wait : waits.each()) {
    const auto is_alike = [&](const StalledWait& one) {
      return one.activity == wait.activity && one.key == wait.key;
    };
    if ((!probe_ || !probe_->awaited_from(wait)) && std::ranges::none_of(roots, is_alike))
      roots.push_back(wait);
  }
  if (roots.empty()) roots = waits.all();
  using enum WordCauses::Evidence;
  for (const WordCauses::Evidence evidence : {kHasAdded, kHasKernelQueued}) {
    if (!history_ || roots.size() > kMaxCompared) break;
    const WordCauses words(findings_, *stall_, waits, *history_);
    std::vector<StalledWait> first = roots;
    std::erase_if(first, [&](const StalledWait& wait) {
      return std::ranges::any_of(roots, [&](const StalledWait& other) {
        return words.lacks_share_of(wait, other, evidence);
      });
    });
    if (!first.empty()) roots = std::move(first);
  }
  std::ranges::sort(roots, {}, [&](const StalledWait& wait) {
    return std::tuple(!wait.word, findings_.registry[wait.activity].device == kHost, wait.poll);
  });
  return roots;
}

Explanation DeadlockChecker::explain(const StalledWaits& waits) const {
  if (waits.all().empty())
    return {"host-wait",
            "every host thread is blocked, and no GPU has work that could change that"};
  const std::vector<StalledWait> roots = first_to_blame(waits);
  Explanation facts{
      causes::kUnexplained, "nothing that can still run ends the wait", {roots.front()}};
  if (history_) {
    const WordCauses words(findings_, *stall_, waits, *history_);
    if (auto found = probe_ ? lost_signal_ : words.lost_signal()) return *found;
    if (auto found = probe_ ? explain_by_probe(findings_, *stall_, waits, *probe_) : std::nullopt)
      return *found;
    for (const StalledWait& wait : std::span(roots).first(
             probe_ && probe_->has_released() ? std::min(roots.size(), kMaxListed) : 0)) {
      if (auto found = words.misdirected_signal(wait)) return *found;
      if (auto found = words.missing_signal(wait)) return *found;
    }
    facts.evidence = words.latest_writes(roots.front());
  } else if (const Stall::Word* word = roots.front().word; word && word->last_writer) {
    facts.evidence = {findings_.at("last write", *word->last_writer)};
  }
  const auto is_elsewhere = [&](const StalledWait& wait) {
    return wait.activity != roots.front().activity &&
           findings_.registry[wait.activity].device != kHost;
  };
  if (stall_->queued.empty() && stall_->not_resident.empty() &&
      std::ranges::none_of(waits.all(), is_elsewhere)) {
    facts.cause = causes::kWriterFinished;
    facts.message = "all other work has finished without ending the wait";
  }
  return facts;
}

// What is known of it, when it cannot be blamed.
void DeadlockChecker::add_held_work(Finding& finding, const StalledWaits& waits) const {
  for (const Stall::NotResident& held :
       std::span(stall_->not_resident).first(std::min<size_t>(stall_->not_resident.size(), 1))) {
    finding.notes.push_back(fmt::format("only {} of the {} workgroups of {} are resident",
                                        held.started, findings_.registry[held.launch].grid.volume(),
                                        waits.name_of(held.launch)));
  }
  if (stall_->queued.empty()) return;
  const ActivityId first = stall_->queued.front().activity;
  finding.notes.push_back(fmt::format("work is still queued, beginning with {} from {}",
                                      waits.name_of(first),
                                      findings_.line_of(findings_.registry[first].site)));
}

void DeadlockChecker::on_run_ended() {
  if (!stall_) return;
  findings_.forget_since(findings_before_stall_);
  // Lifting those restrictions did not help.
  findings_.forget(Kind::kLockstepHang);
  findings_.forget(Kind::kSharedQueueHang);

  const StalledWaits waits(findings_, *stall_);
  const Explanation why = explain(waits);
  Finding& finding = *findings_.add(Kind::kDeadlock, site_of(*stall_, waits));
  finding.cause = why.cause;
  finding.message = "deadlock: " + why.message;
  add_waits(findings_, waits, why, finding);
  add_blocked(findings_, *stall_, finding);
  if (why.fix.empty()) {
    add_held_work(finding, waits);
  } else {
    finding.fixes = {why.fix};
  }
  for (const auto& [key, race] : races_.races()) {
    const auto is_on_race = [&](const StalledWait& wait) { return waits_on(wait, race); };
    if (findings_.find(key) && std::ranges::any_of(waits.all(), is_on_race)) finding.follows = key;
  }
}

}  // namespace fenceline
