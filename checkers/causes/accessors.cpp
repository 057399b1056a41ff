#include "checkers/causes/accessors.h"

#include <fmt/core.h>

#include "checkers/causes/conclusion.h"
#include "checkers/causes/plain_flags.h"
#include "checkers/causes/repairs.h"

namespace fenceline {
namespace {

class AccessorDiagnosis {
 public:
  AccessorDiagnosis(const Findings& findings, const Race& race, Finding& finding)
      : findings_(findings),
        sites_(findings.sites),
        race_(race),
        finding_(finding),
        conclusion_(findings, race, finding),
        repairs_(findings, finding) {}

  void run() {
    const ThreadRegistry& registry = findings_.registry;
    const Place a = registry.place_of(race_.earlier.where.thread);
    const Place b = registry.place_of(race_.later.where.thread);
    if (race_.earlier.atomic && race_.later.atomic) return blame_atomics(distance(a, b));

    const Activity& x = registry.activity_of(a.thread.group());
    const Activity& y = registry.activity_of(b.thread.group());
    if (is_plain_flag(race_, sites_)) {
      conclusion_.draw(
          {causes::kPlainFlag, "a flag is accessed without an atomic"},
          is_put_to_flag(race_, sites_)
              ? "set the flag with shmem::signal_op; a put is not atomic"
              : "store the flag with a release atomic and poll it with an acquire atomic");
    } else if (ends_streams_wait(x, y, race_.later) || ends_streams_wait(y, x, race_.earlier)) {
      conclusion_.draw({causes::kPlainFlag, "a flag is accessed without an atomic"},
                       "store the value that the stream waits for with a release atomic");
    } else if (copies_to_flag(x, race_.later) || copies_to_flag(y, race_.earlier)) {
      conclusion_.draw(
          {causes::kPlainFlag, "a copy writes a flag that is being polled"},
          "if the copy is the signal, use hipStreamWriteValue32 or 64, which is atomic");
      finding_.fixes.emplace_back("if it prepares the flag, let it end before the wait can begin");
    } else if (distance(a, b) <= Scope::kWorkgroup) {
      // One barrier would separate all that the kernel does in these two stretches of code.
      const auto [first, second] = std::minmax(sites_[race_.earlier.where.site].position,
                                               sites_[race_.later.where.site].position);
      conclusion_.add_fault(race_.earlier.where.site, race_.later.where.site);
      if (x.kernel)
        finding_.faults.push_back(
            {Fault::Type::kBetweenPositions, {}, x.kernel->symbol, {first, second}});
      add_barrier();
      conclusion_.draw(
          {causes::kMissingBarrier, "no barrier separates two threads of one workgroup"},
          a.thread.wave == b.thread.wave
              ? "put __syncthreads() or a fence between the accesses; lockstep alone orders "
                "no memory"
              : "put __syncthreads() between the accesses, where both threads reach it");
    } else if (&x == &y) {
      conclusion_.draw(
          {"no-synchronization", "nothing orders two workgroups of one kernel"},
          "give each workgroup its own memory, use atomics, or signal with a release and an "
          "acquire");
    } else {
      blame_dependency(x, y);
    }
    if (&x == &y && race_.earlier.atomic != race_.later.atomic &&
        finding_.cause != causes::kPlainFlag) {
      finding_.fixes.emplace_back(
          "or, if the two are meant to overlap, make the plain access atomic too");
    }
  }

 private:
  // The host cannot be told to synchronise with a stream that is waiting for it.
  static bool ends_streams_wait(const Activity& writer, const Activity& waiter,
                                const RacingAccess& poll) {
    return writer.kind == ActivityKind::kHostThread &&
           waiter.kind == ActivityKind::kStreamOperation && poll.atomic && !poll.writes;
  }

  bool copies_to_flag(const Activity& writer, const RacingAccess& poll) const {
    return writer.kind == ActivityKind::kCopy && poll.atomic && !poll.writes &&
           sites_[poll.where.site].role == ReadRole::kPoll;
  }

  static const char* advice_for_host(const Activity& x, const Activity& y) {
    const auto thread_of = [](const Activity& one) {
      return one.kind == ActivityKind::kHostThread ? one.timeline : one.issuer;
    };
    if (x.kind == ActivityKind::kHostThread && y.kind == ActivityKind::kHostThread)
      return "order the two threads with a barrier, a lock or a join";
    if (thread_of(x) == thread_of(y))
      return "synchronise the stream before the host uses the memory";
    return "let the thread that goes first synchronise its stream, if it has used one, and then "
           "meet the other at a barrier or be joined by it";
  }

  // Whether one access was issued between an MPI call and its completion.
  bool overtakes_message(const Activity& x, const Activity& y) const {
    const auto id_of = [&](const RacingAccess& access) {
      return findings_.registry[access.where.thread.group()].activity;
    };
    const bool x_began_first = id_of(race_.earlier) < id_of(race_.later);
    const auto overtakes = [](const Activity& one, const Activity& message, bool began_later) {
      return message.kind == ActivityKind::kMessage &&
             (began_later || one.kind == ActivityKind::kHostThread);
    };
    return x.rank == y.rank && (overtakes(y, x, x_began_first) || overtakes(x, y, !x_began_first));
  }

  // It goes before the one that is later in the program's text, unless one stands there already.
  void add_barrier() {
    SiteId first = race_.earlier.where.site;
    SiteId second = race_.later.where.site;
    const auto place = [&](SiteId site) { return std::pair(sites_[site].position, site); };
    const bool has_one =
        std::ranges::count(finding_.faults, Fault::Type::kAfterBarrier, &Fault::type) != 0;
    if ((place(second) < place(first)) != has_one) std::swap(first, second);
    repairs_.add_barrier(Change::Type::kBarrierBefore, second, first);
  }

  void blame_dependency(const Activity& x, const Activity& y) {
    const auto site_of = [](const Activity& activity, const RacingAccess& access) {
      return activity.kind == ActivityKind::kHostThread ? access.where.site : activity.site;
    };
    conclusion_.add_fault(site_of(x, race_.earlier), site_of(y, race_.later));
    for (const Activity* activity : {&x, &y}) {
      if (activity->kernel)
        finding_.locations.push_back(findings_.at(roles::kLaunch, activity->site));
      if (activity->returns_early)
        finding_.notes.push_back(
            fmt::format("in AMD's runtime, the call at {} returns before its work is done, "
                        "although it is not named Async",
                        findings_.line_of(activity->site)));
    }
    if (overtakes_message(x, y)) {
      conclusion_.draw({"missing-wait", "the memory is used while MPI may still be using it"},
                       "complete the call first, with MPI_Wait or for a window with a flush");
    } else if (x.rank != y.rank &&
               (x.kind == ActivityKind::kMessage || y.kind == ActivityKind::kMessage)) {
      conclusion_.draw(
          {causes::kMissingHostDependency, "nothing orders MPI's access with the other rank's"},
          "let the rank that goes first complete its access, a put or a get with MPI_Win_flush, "
          "before it tells the other");
    } else if (x.rank != y.rank) {
      conclusion_.draw({causes::kMissingHostDependency, "nothing orders the work of two ranks"},
                       "synchronise the stream in the rank that goes first, and then let the other "
                       "wait for it, as at MPI_Barrier");
    } else if (x.device == kHost || y.device == kHost) {
      conclusion_.draw({causes::kMissingHostDependency, "nothing orders the host's access"},
                       advice_for_host(x, y));
    } else if (x.batch != 0 && x.batch == y.batch) {
      conclusion_.draw({"missing-stream-dependency", "nothing orders the copies of one batch"},
                       "put the second in a later batch");
    } else if (x.tie.graph_launch != 0 && x.tie.graph_launch == y.tie.graph_launch &&
               x.tie.capture == kNoCapture) {
      conclusion_.draw({"missing-stream-dependency", "nothing orders two nodes of one graph"},
                       "make the later node depend on the earlier one");
    } else if (x.issuer != y.issuer) {
      conclusion_.draw(
          {causes::kMissingHostDependency, "nothing orders work from two host threads"},
          "synchronise the stream on one thread, and then meet the other thread at a host barrier");
    } else if (x.device == y.device) {
      conclusion_.draw(
          {"missing-stream-dependency", "nothing orders work in two streams"},
          "use one stream, or record an event after the first and call hipStreamWaitEvent "
          "before the second");
    } else {
      conclusion_.draw(
          {"missing-event-dependency", "nothing orders work on two GPUs"},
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
      repairs_.add({site, sites_[site].order, needed});
    }
    finding_.locations[0].repair = finding_.locations[1].repair = finding_.repair;
    conclusion_.draw(kScopeTooNarrow, "");
    repairs_.describe();
  }

  const Findings& findings_;
  const SiteTable& sites_;
  const Race& race_;
  Finding& finding_;
  Conclusion conclusion_;
  Repairs repairs_;
};

}  // namespace

void diagnose_by_accessors(const Findings& findings, const Race& race, Finding& finding) {
  AccessorDiagnosis(findings, race, finding).run();
}

}  // namespace fenceline
