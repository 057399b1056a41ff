#include "checkers/deadlock.h"

#include <fmt/core.h>

#include <set>

namespace fenceline {
namespace {

constexpr size_t kMaxListed = 8;

class Explanation {
 public:
  Explanation(const Findings& findings, const Stall& stall) : findings_(findings), stall_(stall) {
    for (const Stall::Poll& poll : stall.polls) add_wait(poll);
    // A wavefront that polls only LDS, through a barrier, is waiting for one of the others.
    const auto is_relay = [](const Wait& wait) {
      return wait.word && wait.word->region && wait.word->region->kind == RegionKind::kShared &&
             !wait.atomic;
    };
    if (!std::ranges::all_of(waits_, is_relay)) std::erase_if(waits_, is_relay);
  }

  SiteId site() const {
    std::set<SiteId> sites;
    for (const Wait& wait : waits_) sites.insert(wait.where.site);
    if (!sites.empty()) return *sites.begin();
    return stall_.hosts.empty() ? kNoSite : stall_.hosts.back().who.site;
  }

  void write(Finding& finding) const {
    for (const Wait& wait : std::span(waits_).first(std::min(waits_.size(), kMaxListed))) {
      finding.locations.push_back(findings_.at("wait", wait.where, describe(wait)));
      finding.faults.push_back("wait " + findings_.line_of(wait.where.site));
    }
    const std::string why = explain(finding);
    finding.message = "deadlock: " + why;
    if (!waits_.empty() && waits_.front().word && waits_.front().word->last_writer) {
      finding.locations.push_back(findings_.at("last write", *waits_.front().word->last_writer));
    }
    if (!stall_.at_barriers.empty()) {
      const LanesAt& first = stall_.at_barriers.front();
      finding.locations.push_back(findings_.at("barrier", {first.first_thread(), first.site},
                                               "waits for the rest of its workgroup"));
    }
    for (const Stall::Blocked& host :
         std::span(stall_.hosts).first(std::min(stall_.hosts.size(), kMaxListed))) {
      std::string note = "waits in " + host.call;
      if (host.holder) {
        note += fmt::format(" for host thread {}",
                            findings_.roster.activity_of(host.holder->group()).ordinal);
      }
      finding.locations.push_back(findings_.at("blocked", host.who, note));
    }
  }

  // Whether a loop waits on any of the race's bytes.
  bool waits_on(const ReportedRace& race) const {
    return std::ranges::any_of(waits_, [&](const Wait& wait) {
      if (!wait.word || !wait.word->region) return false;
      const auto span = race.spans.find({wait.word->region->id, wait.word->region->name});
      return span != race.spans.end() && wait.word->offset < span->second.end &&
             span->second.first < wait.word->offset + wait.word->size;
    });
  }

 private:
  // The wavefronts of one launch that wait at one site.
  struct Wait {
    ActivityId activity{};
    ThreadAt where;
    const Stall::Poll* poll = nullptr;
    const Stall::Word* word = nullptr;
    bool atomic = false;
    uint64_t threads = 0;
  };

  void add_wait(const Stall::Poll& poll) {
    const auto atomic = std::ranges::find_if(poll.words, [&](const Stall::Word& word) {
      return is_atomic(findings_.sites[word.site].op);
    });
    Wait wait{findings_.roster[group_of(poll.who.wave)].activity,
              {poll.who.first_thread(), poll.who.site},
              &poll};
    wait.atomic = atomic != poll.words.end();
    if (!poll.words.empty()) wait.word = wait.atomic ? &*atomic : &poll.words.back();
    if (wait.word && findings_.sites.user_frame(wait.word->site)) wait.where.site = wait.word->site;

    auto same = std::ranges::find_if(waits_, [&](const Wait& other) {
      return other.activity == wait.activity && other.where.site == wait.where.site;
    });
    if (same == waits_.end()) same = waits_.insert(same, wait);
    same->threads += std::popcount(poll.who.lanes);
  }

  std::string describe(const Wait& wait) const {
    if (!wait.word) return "is in a loop that reads nothing which could end it";
    const Stall::Word& word = *wait.word;
    std::string text = "waits for ";
    text += word.region
                ? findings_.describe(*word.region, static_cast<int64_t>(word.offset), word.size)
                : "a host variable";
    const std::string& test = findings_.sites[wait.poll->who.site].text;
    text += test.empty() ? " to change" : fmt::format(" to be {} {}", test, wait.poll->wanted);
    text += fmt::format("; it holds {}", word.value);
    if (wait.threads > 1) text += fmt::format(" ({} threads wait here)", wait.threads);
    return text;
  }

  bool may_write(const Stall::Queued& queued) const {
    if (const KernelInfo* kernel = findings_.roster[queued.activity].kernel) {
      return kernel->signals ||
             std::ranges::any_of(waits_, [](const Wait& wait) { return !wait.atomic; });
    }
    return std::ranges::any_of(waits_, [&](const Wait& wait) {
      return wait.word && wait.word->region &&
             wait.word->region->base + wait.word->offset - queued.destination < queued.size;
    });
  }

  std::string name_of(ActivityId id) const {
    const Activity& activity = findings_.roster[id];
    if (activity.kernel)
      return fmt::format("{} on GPU {}", activity.kernel->name, raw(activity.device));
    if (activity.kind == ActivityKind::kStreamOperation)
      return "the stream operation at " + findings_.line_of(activity.site);
    return activity.kind == ActivityKind::kCopy ? "a copy" : "a memset";
  }

  // A word that is waited on for equality and is beyond that value has been overwritten.
  bool overshot() const {
    return std::ranges::any_of(waits_, [&](const Wait& wait) {
      return wait.word && wait.word->last_writer && wait.poll->wanted != 0 &&
             findings_.sites[wait.poll->who.site].text == "==" &&
             wait.word->value > wait.poll->wanted;
    });
  }

  std::string explain_residency(Finding& finding) const {
    const Stall::NotResident& held = stall_.not_resident.front();
    const Activity& launch = findings_.roster[held.launch];
    finding.cause = "not-resident";
    finding.locations.push_back(findings_.at(
        "launch", launch.site,
        fmt::format("{} of its {} workgroups have started; each of {} compute units has {} for {}",
                    held.started, launch.grid.volume(), held.compute_units, held.limited_by,
                    held.per_compute_unit)));
    finding.fixes = {
        "launch no more workgroups than are resident together; size the grid with"
        " hipOccupancyMaxActiveBlocksPerMultiprocessor, and leave room for concurrent kernels"};
    return fmt::format(
        "the rest of {} is not resident, and cannot start until a waiting workgroup ends",
        name_of(held.launch));
  }

  bool waiters_could_signal() const {
    return stall_.polls.size() > 1 && std::ranges::any_of(waits_, [&](const Wait& wait) {
             return !findings_.roster[wait.activity].kernel ||
                    findings_.sites[wait.poll->who.site].signal_follows;
           });
  }

  // Sets the cause, and returns it in words.
  std::string explain(Finding& finding) const {
    if (waits_.empty()) {
      finding.cause = "host-wait";
      return "every host thread is blocked, and no GPU has work that could change that";
    }
    if (overshot()) {
      finding.cause = "value-overwritten";
      finding.fixes = {"wait with >= instead of ==, or give successive rounds different flags"};
      return "the flag has gone past the value that is waited for, before that was seen";
    }
    if (!stall_.not_resident.empty()) return explain_residency(finding);
    for (const Stall::Queued& queued : stall_.queued) {
      if (!queued.behind || !may_write(queued)) continue;
      finding.cause = "queued-behind";
      finding.locations.push_back(
          findings_.at("queued", findings_.roster[queued.activity].site,
                       "cannot start until " + name_of(*queued.behind) + " ends"));
      finding.fixes = {"enqueue the writer first, or on a non-blocking stream of its own"};
      return fmt::format("{} could end the wait, but is queued behind {}", name_of(queued.activity),
                         name_of(*queued.behind));
    }
    if (waiters_could_signal()) {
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
  std::vector<Wait> waits_;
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
