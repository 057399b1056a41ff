#include "checkers/causes/diagnosis.h"

#include <fmt/core.h>

#include "checkers/causes/accessors.h"
#include "checkers/causes/chain.h"
#include "checkers/causes/conclusion.h"
#include "checkers/causes/plain_flags.h"
#include "checkers/causes/repairs.h"
#include "checkers/causes/rounds.h"
#include "checkers/causes/same_address.h"
#include "checkers/causes/time_outs.h"
#include "checkers/causes/wrong_gpu.h"

namespace fenceline {
namespace {

// In the order of Defect::Kind.
constexpr auto kDefectCauses = std::to_array<Cause>({
    {"no-barrier-before-signal", "the signal does not wait for the other threads of its workgroup"},
    {"missing-release", "the signal does not release the data"},
    {"missing-acquire", "the wait does not acquire the data"},
    kScopeTooNarrow,
    {"no-barrier-after-wait",
     "the other threads of the workgroup do not wait for the one that polls"},
});

// In the order of RoundMismatch::Kind.
constexpr auto kRoundCauses = std::to_array<Cause>({
    {"stale-flag", "the wait is satisfied by a value from before this round's signal"},
    {"buffer-reused-too-early",
     "the buffer is written again while an earlier round may still be read"},
    {"signal-before-data", "the signal is sent before the data is written"},
    {"too-few-arrivals", "the wait ends before the count includes the writer's signal"},
    {"signal-not-awaited", "nothing waits for the signal that follows the write"},
    {"no-barrier-before-signal", "several threads signal, and the wait ends before the writer has"},
});
constexpr std::array kRoundFixes{
    "signal a new value each round and wait for that, or reset the flag before the round begins",
    "make the writer wait until the reader signals that it has finished, or use another buffer",
    "signal after the write",
    "wait for a count that every writer must have added to, the waiter itself included if it adds",
    "wait for that signal before the access",
    "let one thread signal after a __syncthreads(), or wait for a count of all their signals"};

class TraceDiagnosis {
 public:
  TraceDiagnosis(const Findings& findings, const ReportedRace& reported, Finding& finding)
      : findings_(findings),
        sites_(findings.sites),
        reported_(reported),
        race_(reported.race),
        finding_(finding),
        conclusion_(findings, race_, finding),
        repairs_(findings, finding) {}

  // Returns false if nothing in the trace bears on the race.
  bool run(const Trace& trace) {
    if (race_.earlier.atomic && race_.later.atomic) return false;
    Moment earlier = trace.moment(race_.earlier.where, race_.earlier.time);
    Moment later = trace.moment(race_.later.where, race_.later.time);
    earlier.is_data = sites_[earlier.where.site].is_weak();
    later.is_data = sites_[later.where.site].is_weak();
    std::optional<Chain> chain = find_chain(trace, earlier, later);
    // The access that came first in this schedule may have been meant to come second.
    std::optional<Chain> reverse = find_chain(trace, later, earlier);
    const bool reversed = reverse && (!chain || reverse->cost() < chain->cost());
    if (reversed) {
      chain = std::move(reverse);
      std::swap(finding_.locations[0], finding_.locations[1]);
    }
    if (chain) {
      blame_chain(*chain, reversed ? later : earlier, reversed ? earlier : later);
      return true;
    }
    note_barriers(trace, earlier, later);
    // A plain write prepares the bytes, and a read or an atomic update relies on that.
    const auto prepares = [](const RacingAccess& a, const RacingAccess& b) {
      return a.writes && !a.atomic && b.writes == b.atomic;
    };
    if (!prepares(race_.earlier, race_.later) && !prepares(race_.later, race_.earlier))
      return false;
    const RegionKey region(reported_.region);
    const auto mismatch = prepares(race_.earlier, race_.later)
                              ? find_round_mismatch(trace, later, earlier, region)
                              : find_round_mismatch(trace, earlier, later, region);
    if (mismatch) blame_rounds(*mismatch);
    return mismatch.has_value();
  }

 private:
  static std::optional<SiteId> barrier_between(const Trace& trace, const Moment& a,
                                               const Moment& b) {
    const std::optional<SiteId> barrier = trace.barrier_between(a, b, true);
    return barrier ? barrier : trace.barrier_between(b, a, true);
  }

  // Says why a barrier that does stand between the two accesses is no help.
  void note_barriers(const Trace& trace, const Moment& earlier, const Moment& later) {
    if (earlier.group() != later.group()) return;
    if (earlier.last_barrier != later.last_barrier && trace.registry[earlier.group()].left_at) {
      finding_.notes.emplace_back(
          "the first thread returned before the barrier, so it released nothing to it");
    } else if (trace.has_bare_barrier_between(earlier, later) ||
               trace.has_bare_barrier_between(later, earlier)) {
      finding_.notes.emplace_back(
          "the s_barrier between them orders no memory without a release fence before it and an "
          "acquire fence after it; s_waitcnt lgkmcnt(0) before it orders LDS only");
    } else if (const auto barrier = barrier_between(trace, earlier, later)) {
      finding_.notes.push_back(fmt::format(
          "the barrier at {} separates them within one iteration, but not from the next",
          findings_.line_of(*barrier)));
      finding_.faults.push_back({.type = Fault::Type::kAfterBarrier, .numbers = {raw(*barrier)}});
    }
  }

  void add_step(const char* role, const Step& step, bool culprit) {
    Location location =
        findings_.at(role, step.where, findings_.describe_operation(step.where.site), step.time);
    location.culprit = culprit;
    finding_.locations.push_back(std::move(location));
  }

  void blame_rounds(const RoundMismatch& mismatch) {
    add_step(roles::kSignal, *mismatch.signal, false);
    using enum RoundMismatch::Kind;
    add_step(roles::kWait, *mismatch.wait,
             mismatch.kind != kReusedTooEarly && mismatch.kind != kSignalBeforeData &&
                 mismatch.kind != kSentByAnother);
    conclusion_.add_fault(mismatch.signal->where.site, mismatch.wait->where.site);
    conclusion_.draw(kRoundCauses[raw(mismatch.kind)], kRoundFixes[raw(mismatch.kind)]);
  }

  void blame_chain(const Chain& chain, const Moment& from, const Moment& to) {
    const auto at_fault = [&](const Step* step) {
      return std::ranges::count(chain.defects, step, &Defect::step) != 0;
    };
    std::vector<std::vector<size_t>> locations_of(chain.links.size());
    std::vector<std::vector<Override>> repair_of(chain.links.size());
    for (size_t link = 0; link < chain.links.size(); ++link) {
      const auto& [signal, wait] = chain.links[link];
      locations_of[link] = {finding_.locations.size(), finding_.locations.size() + 1};
      add_step(roles::kSignal, *signal, at_fault(signal));
      add_step(roles::kWait, *wait, at_fault(wait));
    }

    for (const Defect& defect : chain.defects) {
      const bool listed = std::ranges::any_of(chain.links, [&](const Link& link) {
        return link.signal == defect.step || link.wait == defect.step;
      });
      if (!listed) {
        locations_of[defect.link].push_back(finding_.locations.size());
        add_step(defect.step->atomic ? roles::kUpdate : roles::kFence, *defect.step, true);
      }
      for (const Override& change : mend(defect)) strengthen(repair_of[defect.link], change);
      if (defect.kind == Defect::Kind::kNoBarrierBeforeSignal)
        repairs_.add_barrier(Change::Type::kBarrierBefore, defect.step->where.site,
                             from.where.site);
      if (defect.kind == Defect::Kind::kNoBarrierAfterWait) {
        const Moment& next =
            defect.link + 1 < chain.links.size() ? *chain.links[defect.link + 1].signal : to;
        repairs_.add_barrier(Change::Type::kBarrierAfter, defect.step->where.site, next.where.site);
      }
    }
    for (size_t link = 0; link < chain.links.size(); ++link) {
      for (const size_t location : locations_of[link])
        finding_.locations[location].repair = repair_of[link];
    }
    conclusion_.draw(kDefectCauses[raw(chain.defects.front().kind)], "");
    repairs_.describe();
    // A barrier is tried by compiling the edit, and a trial of the rest alone would mislead.
    if (std::ranges::any_of(chain.defects, &Defect::needs_barrier)) finding_.repair.clear();
  }

  // Returns the changes of order and scope that it takes, if any do.
  std::vector<Override> mend(const Defect& defect) {
    const SiteId id = defect.step->where.site;
    const Site& site = sites_[id];
    const std::string line = findings_.line_of(id);
    if (defect.needs_barrier()) {
      const char* place =
          defect.kind == Defect::Kind::kNoBarrierAfterWait ? "after the wait" : "before the signal";
      finding_.fixes.push_back(
          defect.bare_barrier
              ? fmt::format("use __syncthreads() {} at {}; a bare s_barrier orders no memory",
                            place, line)
              : fmt::format("put __syncthreads() {} at {}", place, line));
      finding_.faults.push_back(findings_.fault_at(Fault::Type::kSynchronization, id));
      return {};
    }
    if (defect.misplaced_fence) {
      finding_.notes.push_back(
          fmt::format("the fence at {} does not help: it must be run by the {}",
                      findings_.line_of(defect.misplaced_fence->where.site),
                      defect.kind == Defect::Kind::kMissingRelease
                          ? "signalling thread, after the data and any barrier"
                          : "waiting thread, after the wait and before any barrier or access"));
    }
    Override change{id, site.order, std::max(site.scope, defect.needed)};
    if (defect.kind == Defect::Kind::kMissingRelease) change.order = Order::kRelease;
    if (defect.kind == Defect::Kind::kMissingAcquire) {
      // A compare-and-swap that fails has only its other order.
      if (site.op == Op::kCas && !defect.step->signals()) {
        change.failure_order = Order::kAcquire;
      } else {
        change.order = Order::kAcquire;
      }
    }
    return repairs_.add(change);
  }

  const Findings& findings_;
  const SiteTable& sites_;
  const ReportedRace& reported_;
  const Race& race_;
  Finding& finding_;
  Conclusion conclusion_;
  Repairs repairs_;
};

void diagnose_early_read(const Findings& findings, const Race& race, Finding& finding) {
  const SiteId read = race.later.where.site;
  finding.locations[1].culprit = true;
  finding.faults.push_back(findings.fault_at(Fault::Type::kSynchronization, read));
  Conclusion(findings, race, finding)
      .draw(
          {"read-as-constant", "the GPU's compiler takes the data not to change during the kernel"},
          fmt::format("read it at {} through a pointer that is neither __restrict__ nor into "
                      "__constant__ memory, or with an atomic load",
                      findings.line_of(read)));
}

}  // namespace

void diagnose_races(Findings& findings, const RaceChecker& races, const Trace* trace) {
  std::vector<std::pair<Finding*, const Race*>> unexplained;
  for (const auto& [key, reported] : races.races()) {
    Finding* finding = findings.find(key);
    if (!finding) continue;
    if (reported.is_read_early) {
      diagnose_early_read(findings, reported.race, *finding);
      continue;
    }
    if (trace && diagnose_time_out(findings, *trace, reported.race, *finding)) continue;
    if (trace && diagnose_plain_unlock(findings, *trace, reported, *finding)) continue;
    const bool flag = is_plain_flag(reported.race, findings.sites);
    if (trace && !flag && diagnose_same_address(findings, *trace, reported.race, *finding))
      continue;
    if (trace && !flag && TraceDiagnosis(findings, reported, *finding).run(*trace)) continue;
    if (!trace || flag || !diagnose_wrong_gpu(findings, *trace, reported.race, *finding))
      diagnose_by_accessors(findings, reported.race, *finding);
    if (trace && !flag) unexplained.emplace_back(finding, &reported.race);
  }
  for (const auto& [finding, race] : unexplained) {
    const FindingKey* key = plain_flag_between(*trace, races, *race);
    if (key && finding->cause != causes::kMissingBarrier) finding->follows = *key;
  }
}

}  // namespace fenceline
