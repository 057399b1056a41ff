#include "checkers/progress/held_causes.h"

#include <fmt/format.h>

#include <algorithm>

namespace fenceline {
namespace {

constexpr size_t kMaxLinksShown = 4;

class HeldCauses {
 public:
  HeldCauses(const Findings& findings, const Stall& stall, const StalledWaits& waits)
      : findings_(findings), stall_(stall), waits_(waits) {}

  Explanation not_resident(const ProbeResults::HeldWriter& held) const {
    const Stall::NotResident& rest =
        *std::ranges::find(stall_.not_resident, held.holder, &Stall::NotResident::launch);
    const Activity& launch = findings_.registry[rest.launch];
    const std::string note =
        fmt::format("{} of its {} workgroups have started; each of {} compute units has {} for {}",
                    rest.started, launch.grid.volume(), rest.compute_units, name(rest.limited_by),
                    rest.per_compute_unit);
    return {"not-resident",
            fmt::format(
                "the rest of {} is not resident, and cannot start until a waiting workgroup ends",
                waits_.name_of(rest.launch)),
            {held.ending.wait},
            {as_culprit(findings_.at(roles::kLaunch, launch.site, note))},
            "launch no more workgroups than are resident together; size the grid with"
            " hipOccupancyMaxActiveBlocksPerMultiprocessor, and leave room for concurrent kernels"};
  }

  Explanation queued(const ProbeResults::HeldWriter& held) const {
    const ActivityId writer = activity_of(held.ending);
    const std::string holder = waits_.name_of(held.holder);
    return {"queued-behind",
            fmt::format("{} would end the wait, but is queued behind {}", waits_.name_of(writer),
                        holder),
            {held.ending.wait},
            with_signal(as_culprit(findings_.at("queued", findings_.registry[writer].site,
                                                "cannot start until " + holder + " ends")),
                        held.ending),
            "enqueue the writer first, or on a non-blocking stream of its own"};
  }

  Explanation host_waits(const ProbeResults::HeldWriter& held) const {
    const ActivityId writer = activity_of(held.ending);
    const Activity& activity = findings_.registry[writer];
    const bool is_own = writer == held.holder;
    const ThreadAt host = place_of(held.holder);
    std::vector<Location> evidence = with_signal(
        as_culprit(findings_.at("blocked", host, "waits before it gets there")), held.ending);
    if (activity.kernel)
      evidence.insert(evidence.begin() + 1, findings_.at(roles::kLaunch, activity.site));
    const std::string what = is_own ? "a write by the host" : waits_.name_of(writer);
    return {"host-waits-first",
            fmt::format("{} would end the wait, but the host waits before it {} that", what,
                        is_own ? "makes" : "enqueues"),
            {held.ending.wait},
            evidence,
            fmt::format("{} at {} before the host waits at {}",
                        is_own ? "make the write" : "enqueue the work",
                        findings_.line_of(is_own ? held.ending.writer.site : activity.site),
                        findings_.line_of(host.site))};
  }

  Explanation circular(const std::vector<ProbeResults::Ending>& cycle) const {
    Explanation circle{"circular-wait",
                       cycle.size() == 1
                           ? "the signal that would end the wait comes only after it"
                           : fmt::format("{} waits form a circle: each would be ended by a write "
                                         "that comes only after the next",
                                         cycle.size())};
    for (const ProbeResults::Ending& link : cycle) {
      if (circle.waits.size() == kMaxLinksShown) break;
      circle.waits.push_back(link.wait);
      circle.evidence.push_back(findings_.at(roles::kSignal, link.writer, "is not reached"));
    }
    const bool are_locks = std::ranges::all_of(circle.waits, &StalledWaits::Wait::takes_lock);
    circle.fix = are_locks ? "take the locks in the same order everywhere"
                           : "let one of them signal before it waits, unless a wait wants a value "
                             "that is meant for a later round";
    return circle;
  }

 private:
  ActivityId activity_of(const ProbeResults::Ending& ending) const {
    return findings_.registry[ending.writer.thread.group()].activity;
  }

  // A copy's write is at the line that has enqueued it.
  std::vector<Location> with_signal(const Location& culprit,
                                    const ProbeResults::Ending& ending) const {
    const Location signal = findings_.at(roles::kSignal, ending.writer, "would end the wait");
    if (culprit.role == "queued" && !findings_.registry[activity_of(ending)].kernel)
      return {culprit};
    return {culprit, signal};
  }

  ThreadAt place_of(ActivityId host) const {
    const auto is_host = [&](ThreadId thread) {
      return findings_.registry[thread.group()].activity == host;
    };
    for (const Stall::Blocked& blocked : stall_.hosts) {
      if (is_host(blocked.who.thread)) return blocked.who;
    }
    const Stall::Poll& poll = *std::ranges::find_if(
        stall_.polls, [&](const Stall::Poll& one) { return is_host(one.who.first_thread()); });
    return {poll.who.first_thread(), poll.who.site};
  }

  const Findings& findings_;
  const Stall& stall_;
  const StalledWaits& waits_;
};

}  // namespace

std::optional<Explanation> explain_by_probe(const Findings& findings, const Stall& stall,
                                            const StalledWaits& waits, const ProbeResults& probe) {
  const HeldCauses causes(findings, stall, waits);
  if (!probe.cycle().empty()) return causes.circular(probe.cycle());
  const auto& held = probe.held_writer();
  if (!held) return std::nullopt;
  switch (held->why) {
    case ProbeResults::HeldWriter::Why::kNotResident: return causes.not_resident(*held);
    case ProbeResults::HeldWriter::Why::kQueued: return causes.queued(*held);
    default: return causes.host_waits(*held);
  }
}

}  // namespace fenceline
