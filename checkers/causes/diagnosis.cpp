#include "checkers/causes/diagnosis.h"

#include <fmt/core.h>

#include "checkers/causes/chain.h"
#include "checkers/causes/hardware.h"
#include "checkers/causes/plain_flags.h"
#include "checkers/causes/repairs.h"
#include "checkers/causes/rounds.h"

namespace fenceline {
namespace {

struct Cause {
  const char* name;
  const char* words;
};

// In the order of Defect::Kind.
constexpr auto kDefectCauses = std::to_array<Cause>({
    {"no-barrier-before-signal", "the signal does not wait for the other threads of its workgroup"},
    {"missing-release", "the signal does not release the data"},
    {"missing-acquire", "the wait does not acquire the data"},
    {"scope-too-narrow", "a scope does not include the other thread"},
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
});
constexpr std::array kRoundFixes{
    "signal a new value each round and wait for that, or reset the flag before the round begins",
    "make the writer wait until the reader signals that it has finished, or use another buffer",
    "signal after the write",
    "wait for a count that every writer must have added to, the waiter itself included if it adds"};

class Diagnosis {
 public:
  Diagnosis(const Findings& findings, const ReportedRace& reported, Finding& finding)
      : findings_(findings),
        sites_(findings.sites),
        reported_(reported),
        race_(reported.race),
        finding_(finding),
        repairs_(findings, finding) {}

  // Returns false if nothing in the trace bears on the race.
  bool from_trace(const Trace& trace) {
    if (race_.earlier.atomic && race_.later.atomic) return false;
    const Moment earlier = trace.moment(race_.earlier.where, race_.earlier.time);
    const Moment later = trace.moment(race_.later.where, race_.later.time);
    std::optional<Chain> chain = find_chain(trace, earlier, later);
    // The access that came first in this schedule may have been meant to come second.
    std::optional<Chain> reverse = find_chain(trace, later, earlier);
    const bool reversed = reverse && (!chain || reverse->cost() < chain->cost());
    if (reversed) {
      chain = std::move(reverse);
      std::swap(finding_.locations[0], finding_.locations[1]);
    }
    if (chain) {
      blame_chain(*chain);
      std::ranges::move(reliance_of_chain(findings_, trace, *chain, reversed ? later : earlier),
                        std::back_inserter(finding_.notes));
      return true;
    }
    note_barriers(trace, earlier, later);
    // A plain write prepares the bytes, and a read or an atomic update relies on that.
    const auto prepares = [](const RacingAccess& a, const RacingAccess& b) {
      return a.writes && !a.atomic && b.writes == b.atomic;
    };
    if (!prepares(race_.earlier, race_.later) && !prepares(race_.later, race_.earlier))
      return false;
    const auto mismatch = prepares(race_.earlier, race_.later)
                              ? find_round_mismatch(trace, later, earlier, reported_.region.id)
                              : find_round_mismatch(trace, earlier, later, reported_.region.id);
    if (mismatch) blame_rounds(*mismatch);
    return mismatch.has_value();
  }

  void from_accessors() {
    const Roster& roster = findings_.roster;
    const Place a = roster.place_of(race_.earlier.where.thread);
    const Place b = roster.place_of(race_.later.where.thread);
    if (race_.earlier.atomic && race_.later.atomic) return blame_atomics(distance(a, b));

    const Activity& x = roster.activity_of(a.thread.group());
    const Activity& y = roster.activity_of(b.thread.group());
    if (is_plain_flag(race_, sites_)) {
      conclude({"plain-flag", "a flag is accessed without an atomic"},
               is_put_to_flag(race_, sites_)
                   ? "set the flag with shmem::signal_op; a put is not atomic"
                   : "store the flag with a release atomic and poll it with an acquire atomic");
    } else if (distance(a, b) <= Scope::kWorkgroup) {
      // One barrier would separate all that the kernel does in these two stretches of code.
      const auto [first, second] = std::minmax(sites_[race_.earlier.where.site].position,
                                               sites_[race_.later.where.site].position);
      add_fault(race_.earlier.where.site, race_.later.where.site);
      if (x.kernel)
        finding_.faults.push_back(fmt::format("in {} {} {}", x.kernel->symbol, first, second));
      conclude({"missing-barrier", "no barrier separates two threads of one workgroup"},
               a.thread.wave == b.thread.wave
                   ? "put __syncthreads() or a fence between the accesses; lockstep alone orders "
                     "no memory"
                   : "put __syncthreads() between the accesses, where both threads reach it");
    } else if (&x == &y) {
      conclude({"no-synchronization", "nothing orders two workgroups of one kernel"},
               "give each workgroup its own memory, use atomics, or signal with a release and an "
               "acquire");
    } else {
      blame_dependency(x, y);
    }
    if (&x == &y && race_.earlier.atomic != race_.later.atomic && finding_.cause != "plain-flag") {
      finding_.fixes.emplace_back(
          "or, if the two are meant to overlap, make the plain access atomic too");
    }
  }

 private:
  // Says why a barrier that does stand between the two accesses is no help.
  void note_barriers(const Trace& trace, const Moment& earlier, const Moment& later) {
    if (earlier.group() != later.group()) return;
    if (earlier.last_barrier != later.last_barrier && trace.roster[earlier.group()].left_at) {
      finding_.notes.emplace_back(
          "the first thread returned before the barrier, so it released nothing to it");
    } else if (trace.has_bare_barrier_between(earlier, later) ||
               trace.has_bare_barrier_between(later, earlier)) {
      finding_.notes.emplace_back(
          "the s_barrier between them orders no memory without a release fence before it and an "
          "acquire fence after it; s_waitcnt lgkmcnt(0) before it orders LDS only");
    } else if (const auto barrier = trace.barrier_between(later, earlier, true)) {
      finding_.notes.push_back(fmt::format(
          "the barrier at {} separates them within one iteration, but not from the next",
          findings_.line_of(*barrier)));
      finding_.faults.push_back(fmt::format("after barrier {}", raw(*barrier)));
    }
  }

  void conclude(const Cause& cause, std::string fix) {
    finding_.cause = cause.name;
    finding_.message += fmt::format(": {}", cause.words);
    if (!fix.empty()) finding_.fixes.push_back(std::move(fix));
    if (finding_.faults.empty()) add_fault(race_.earlier.where.site, race_.later.where.site);
  }

  void add_fault(SiteId a, SiteId b) {
    const std::string x = findings_.line_of(a);
    const std::string y = findings_.line_of(b);
    finding_.faults.push_back(fmt::format("between {} {}", std::min(x, y), std::max(x, y)));
  }

  void blame_dependency(const Activity& x, const Activity& y) {
    const auto site_of = [](const Activity& activity, const RacingAccess& access) {
      return activity.kind == ActivityKind::kHostThread ? access.where.site : activity.site;
    };
    add_fault(site_of(x, race_.earlier), site_of(y, race_.later));
    for (const Activity* activity : {&x, &y}) {
      if (activity->kernel) finding_.locations.push_back(findings_.at("launch", activity->site));
    }
    if (x.device == kHost || y.device == kHost) {
      conclude({"missing-host-dependency", "nothing orders the host's access"},
               "synchronise the stream, or join the thread, before the host uses the memory");
    } else if (x.issuer != y.issuer) {
      conclude(
          {"missing-host-dependency", "nothing orders work from two host threads"},
          "synchronise the stream on one thread, and then meet the other thread at a host barrier");
    } else if (x.device == y.device) {
      conclude({"missing-stream-dependency", "nothing orders work in two streams"},
               "use one stream, or record an event after the first and call hipStreamWaitEvent "
               "before the second");
    } else {
      conclude({"missing-event-dependency", "nothing orders work on two GPUs"},
               "record a system-scope event after the first and call hipStreamWaitEvent before the "
               "second,"
               " or synchronise the first GPU on the host");
    }
    const auto signals = [](const Activity& one) { return one.kernel && one.kernel->signals; };
    if (x.device != y.device && x.device != kHost && y.device != kHost &&
        (signals(x) || signals(y))) {
      finding_.fixes.emplace_back(
          "or let the kernel wait, before its access, for a signal that the other GPU sends after "
          "its own");
    }
  }

  void blame_atomics(Scope needed) {
    for (size_t i = 0; i < 2; ++i) {
      const SiteId site = (i == 0 ? race_.earlier : race_.later).where.site;
      if (sites_[site].scope >= needed) continue;
      finding_.locations[i].culprit = true;
      repairs_.add(site, sites_[site].order, needed);
    }
    conclude(kDefectCauses[raw(Defect::Kind::kScopeTooNarrow)], "");
    repairs_.describe();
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
             mismatch.kind == kStaleFlag || mismatch.kind == kTooFewArrivals);
    add_fault(mismatch.signal->where.site, mismatch.wait->where.site);
    conclude(kRoundCauses[raw(mismatch.kind)], kRoundFixes[raw(mismatch.kind)]);
  }

  void blame_chain(const Chain& chain) {
    const auto at_fault = [&](const Step* step) {
      return std::ranges::count(chain.defects, step, &Defect::step) != 0;
    };
    for (const auto& [signal, wait] : chain.links) {
      add_step(roles::kSignal, *signal, at_fault(signal));
      add_step(roles::kWait, *wait, at_fault(wait));
    }

    for (const Defect& defect : chain.defects) {
      const bool listed = std::ranges::any_of(chain.links, [&](const Link& link) {
        return link.signal == defect.step || link.wait == defect.step;
      });
      if (!listed)
        add_step(defect.step->atomic ? roles::kUpdate : roles::kFence, *defect.step, true);
      mend(defect);
    }
    conclude(kDefectCauses[raw(chain.defects.front().kind)], "");
    repairs_.describe();
    // A barrier cannot be added without compiling, and a trial of the rest alone would mislead.
    if (std::ranges::any_of(chain.defects, &Defect::needs_barrier)) finding_.repair.clear();
  }

  void mend(const Defect& defect) {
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
      finding_.faults.push_back("at " + line);
      return;
    }
    if (defect.misplaced_fence) {
      finding_.notes.push_back(
          fmt::format("the fence at {} does not help: it must be run by the {}",
                      findings_.line_of(defect.misplaced_fence->where.site),
                      defect.kind == Defect::Kind::kMissingRelease
                          ? "signalling thread, after the data and any barrier"
                          : "waiting thread, after the wait and before any barrier"));
    }
    Order order = site.order;
    if (defect.kind == Defect::Kind::kMissingRelease) order = Order::kRelease;
    if (defect.kind == Defect::Kind::kMissingAcquire) order = Order::kAcquire;
    repairs_.add(id, order, std::max(site.scope, defect.needed));
  }

  const Findings& findings_;
  const SiteTable& sites_;
  const ReportedRace& reported_;
  const Race& race_;
  Finding& finding_;
  Repairs repairs_;
};

}  // namespace

void diagnose_races(Findings& findings, const RaceChecker& races, const Trace* trace) {
  std::vector<std::pair<Finding*, const Race*>> unexplained;
  for (const auto& [key, reported] : races.races()) {
    Finding* finding = findings.find(key);
    if (!finding) continue;
    std::ranges::move(reliance_of_accesses(findings, reported), std::back_inserter(finding->notes));
    Diagnosis diagnosis(findings, reported, *finding);
    const bool flag = is_plain_flag(reported.race, findings.sites);
    if (trace && !flag && diagnosis.from_trace(*trace)) continue;
    diagnosis.from_accessors();
    if (trace && !flag) unexplained.emplace_back(finding, &reported.race);
  }
  for (const auto& [finding, race] : unexplained) {
    const std::string* key = plain_flag_between(*trace, races, *race);
    if (key && finding->cause != "missing-barrier") finding->follows = *key;
  }
}

}  // namespace fenceline
