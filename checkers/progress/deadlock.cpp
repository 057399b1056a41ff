#include "checkers/progress/deadlock.h"

#include <fmt/core.h>

#include <set>

#include "checkers/progress/stalled_waits.h"

namespace fenceline {
namespace {

constexpr size_t kMaxListed = 8;

class Explanation {
 public:
  Explanation(const Findings& findings, const Stall& stall)
      : findings_(findings), stall_(stall), stalled_(findings, stall) {}

  SiteId site() const {
    std::set<SiteId> sites;
    for (const Wait& wait : waits_) sites.insert(wait.where.site);
    if (!sites.empty()) return *sites.begin();
    return stall_.hosts.empty() ? kNoSite : stall_.hosts.back().who.site;
  }

  void write(Finding& finding) const {
    for (const Wait& wait : std::span(waits_).first(std::min(waits_.size(), kMaxListed))) {
      finding.locations.push_back(findings_.at(roles::kWait, wait.where, stalled_.describe(wait)));
      finding.faults.push_back(findings_.fault_at(Fault::Type::kWait, wait.where.site));
    }
    const std::string why = explain(finding);
    finding.message = "deadlock: " + why;
    if (!waits_.empty() && waits_.front().word && waits_.front().word->last_writer) {
      finding.locations.push_back(findings_.at("last write", *waits_.front().word->last_writer));
    }
    if (!stall_.at_barriers.empty()) {
      const LanesAt& first = stall_.at_barriers.front();
      finding.locations.push_back(findings_.at(roles::kBarrier, {first.first_thread(), first.site},
                                               "waits for the rest of its workgroup"));
    }
    for (const Stall::Blocked& host :
         std::span(stall_.hosts).first(std::min(stall_.hosts.size(), kMaxListed))) {
      std::string note = "waits in " + host.call;
      if (host.holder) {
        note += fmt::format(" for host thread {}",
                            findings_.registry.activity_of(host.holder->group()).ordinal);
      }
      finding.locations.push_back(findings_.at("blocked", host.who, note));
    }
  }

  // Whether a loop waits on any of the race's bytes.
  bool waits_on(const ReportedRace& race) const {
    return std::ranges::any_of(waits_, [&](const Wait& wait) {
      if (!wait.word || !wait.word->region) return false;
      const auto span = race.spans.find(RegionKey(*wait.word->region));
      return span != race.spans.end() && wait.word->offset < span->second.end &&
             span->second.first < wait.word->offset + wait.word->size;
    });
  }

 private:
  using Wait = StalledWaits::Wait;

  std::string explain_residency(Finding& finding) const {
    const Stall::NotResident& held = stall_.not_resident.front();
    const Activity& launch = findings_.registry[held.launch];
    finding.cause = "not-resident";
    finding.locations.push_back(findings_.at(
        "launch", launch.site,
        fmt::format("{} of its {} workgroups have started; each of {} compute units has {} for {}",
                    held.started, launch.grid.volume(), held.compute_units, name(held.limited_by),
                    held.per_compute_unit)));
    finding.fixes = {
        "launch no more workgroups than are resident together; size the grid with"
        " hipOccupancyMaxActiveBlocksPerMultiprocessor, and leave room for concurrent kernels"};
    return fmt::format(
        "the rest of {} is not resident, and cannot start until a waiting workgroup ends",
        stalled_.name_of(held.launch));
  }

  // Sets the cause, and returns it in words.
  std::string explain(Finding& finding) const {
    if (waits_.empty()) {
      finding.cause = "host-wait";
      return "every host thread is blocked, and no GPU has work that could change that";
    }
    if (std::ranges::any_of(waits_, &Wait::overshot)) {
      finding.cause = "value-overwritten";
      finding.fixes = {"wait with >= instead of ==, or give successive rounds different flags"};
      return "the flag has gone past the value that is waited for, before that was seen";
    }
    if (!stall_.not_resident.empty()) return explain_residency(finding);
    for (const Stall::Queued& queued : stall_.queued) {
      if (!queued.behind || !stalled_.may_write(queued)) continue;
      finding.cause = "queued-behind";
      finding.locations.push_back(
          findings_.at("queued", findings_.registry[queued.activity].site,
                       "cannot start until " + stalled_.name_of(*queued.behind) + " ends"));
      finding.fixes = {"enqueue the writer first, or on a non-blocking stream of its own"};
      return fmt::format("{} could end the wait, but is queued behind {}",
                         stalled_.name_of(queued.activity), stalled_.name_of(*queued.behind));
    }
    if (stall_.polls.size() > 1 && std::ranges::any_of(waits_, &Wait::may_signal)) {
      finding.cause = "circular-wait";
      finding.fixes = {
          "let one of them signal before it waits, and check that each signal goes to the word"
          " that is waited on"};
      return "every thread that could still signal is itself waiting";
    }
    finding.cause = "writer-finished";
    finding.fixes = {
        "check the address and value of the signal, and that its kernel is launched before"
        " the host waits"};
    return "all other work has finished without ending the wait";
  }

  const Findings& findings_;
  const Stall& stall_;
  StalledWaits stalled_;
  const std::vector<Wait>& waits_ = stalled_.all();
};

}  // namespace

void DeadlockChecker::on_stall(const Stall& stall) {
  stall_ = stall;
  findings_before_stall_ = findings_.size();
}

void DeadlockChecker::on_run_ended() {
  if (!stall_) return;
  findings_.forget_since(findings_before_stall_);
  // Lifting those restrictions did not help.
  findings_.forget(Kind::kLockstepHang);
  findings_.forget(Kind::kSharedQueueHang);

  const Explanation explanation(findings_, *stall_);
  Finding& finding = *findings_.add(Kind::kDeadlock, explanation.site());
  explanation.write(finding);
  for (const auto& [key, race] : races_.races()) {
    if (explanation.waits_on(race)) finding.follows = key;
  }
}

}  // namespace fenceline
