#include "checkers/hardware/rules.h"

namespace fenceline {
namespace {

using Reason = HardwareVerdict::Reason;

constexpr uint64_t kUntornBytes = 8;
constexpr uint64_t kWidestAccess = 16;

}  // namespace

Rules::Page Rules::page_of(const Party& one, const Region& region) const {
  if (region.is_pinned_or_managed()) return Page::kUncached;
  if (activity_of(one).device == region.device)
    return region.uncached ? Page::kCoherent : Page::kReadWrite;
  return region.uncached ? Page::kUncached : Page::kNonCoherent;
}

bool Rules::is_update(const Party& one) const {
  return site_of(one).op == Op::kRmw || site_of(one).op == Op::kCas;
}

bool Rules::is_poll(const Party& one) const {
  const Site& site = site_of(one);
  return !one.writes && activity_of(one).kernel &&
         (is_plain(one) ? site.ends_poll : site.role == ReadRole::kPoll);
}

bool Rules::writes_through(const Party& write, const Region& region) const {
  return is_update(write) || (!is_plain(write) && site_of(write).scope >= Scope::kAgent) ||
         page_of(write, region) >= Page::kCoherent;
}

bool Rules::skips_caches(const Party& read, const Region& region) const {
  if (!is_plain(read)) return is_update(read) || site_of(read).scope >= Scope::kAgent;
  return code_of(read).nontemporal && page_of(read, region) != Page::kNonCoherent;
}

// The first counts even lanes that had returned before a barrier, and the second knows the host.
bool Rules::covers(const TimeMap& clock, const Party& one, Time time) const {
  const Stamp& stamp = one.issued.stamp;
  return registry_.knows_wave(stamp.wave, time, clock) ||
         (!activity_of(one).kernel &&
          registry_.unknown({stamp.lanes, stamp.wave, time}, clock) == 0);
}

bool Rules::has_issued(const Party& one, const Progress& progress) const {
  return covers(progress.issued, one, one.issued.at);
}

// A release has its atomic's time, and yet comes before it.
bool Rules::is_in(const Party& one, const TimeMap& clock) const {
  const bool is_atomic = !is_plain(one) && activity_of(one).kernel;
  return covers(clock, one, is_atomic ? one.issued.stamp.time + 1 : one.issued.at);
}

// By the compiler's own waits, before the signal that has told of it. That may be a plain store.
bool Rules::is_awaited(const Party& one, const Progress& progress) const {
  return is_in(one, progress.passed) ? code_of(one).is_awaited
                                     : code_of(one).is_awaited_before_stores;
}

Ruling Rules::done(const Party& one, const Progress& progress) const {
  if (registry_.knows_finished(one.group(), progress.done))
    return Ruling{}.assuming(Assumption::kBoundary);
  if (is_in(one, progress.done)) return {};
  const bool is_behind = is_in(one, progress.issued);
  if (is_behind && (site_of(one).is_volatile || is_poll(one))) return {};
  if (is_behind && is_awaited(one, progress)) return Ruling{}.assuming(Assumption::kCode);
  if (is_in(one, progress.flushed)) return Ruling{}.assuming(Assumption::kFlush);
  const bool may_be_awaited = !one.writes && code_of(one).form != RealCode::Form::kVector;
  return {may_be_awaited ? Reason::kNoCode : Reason::kInFlight};
}

Ruling Rules::landed(const Party& write, const Progress& progress, const Region& region) const {
  if (registry_.knows_finished(write.group(), progress.flushed))
    return Ruling{}.assuming(Assumption::kBoundary);
  if (is_in(write, progress.flushed)) return Ruling{}.assuming(Assumption::kFlush);
  return writes_through(write, region) ? done(write, progress).assuming(Assumption::kAck)
                                       : Ruling{Reason::kDirty};
}

bool Rules::are_atomics(const Party& a, const Party& b) const {
  const auto is_flag = [&](const Party& one) {
    const Site& site = site_of(one);
    return !is_plain(one) && (one.writes || !site.is_weak() || site.role != ReadRole::kData);
  };
  return is_flag(a) && is_flag(b) &&
         !(a.writes && b.writes && (site_of(a).is_weak() || site_of(b).is_weak()));
}

// Fills, copies within a GPU and a stream's other operations are kernels too.
std::optional<Ruling> Rules::outside_kernels(const Party& one) const {
  const Activity& activity = activity_of(one);
  if (activity.kind == ActivityKind::kHostThread) return Ruling{Reason::kHost};
  if (activity.kind == ActivityKind::kMessage || activity.uses_copy_engine)
    return Ruling{Reason::kCopyEngine};
  if (site_of(one).op == Op::kLoadToLds) return Ruling{Reason::kContract};
  return std::nullopt;
}

// A plain store that a poll reads, or a plain poll, counts on the compiler.
Ruling Rules::as_packet(const Party& store, const Party& poll) const {
  for (const Party* one : {&store, &poll}) {
    if (!is_plain(*one)) continue;
    const RealCode& code = code_of(*one);
    if (code.form != RealCode::Form::kVector) return {Reason::kNoCode};
    if (one == &poll && !code.is_repeated) return {Reason::kCompiler};
    if (!code.is_whole) return {Reason::kTorn};
  }
  const uint64_t size = std::min(store.size, poll.size);
  if (!store.is_aligned || !poll.is_aligned || size > kWidestAccess || poll.size > store.size)
    return {Reason::kTorn};
  Ruling ruling = with_code(store, Ruling{.is_flag = true}.assuming(Assumption::kCode));
  if (size > kUntornBytes) ruling = ruling.assuming(Assumption::kWhole16);
  return site_of(poll).is_voted_on ? ruling.assuming(Assumption::kWhole64) : ruling;
}

Ruling Rules::as_flag(const Party& a, const Party& b, const Region& region) const {
  for (const Party* one : {&a, &b}) {
    if (a.group() == b.group()) break;
    if (one->writes && !writes_through(*one, region)) return {Reason::kDirty};
    if (!one->writes && !skips_caches(*one, region)) {
      const bool may_skip =
          site_of(*one).nontemporal && code_of(*one).form == RealCode::Form::kNotFound;
      return {may_skip ? Reason::kNoCode : Reason::kStaleFlag};
    }
    if (is_update(*one) && site_of(*one).scope < Scope::kSystem &&
        activity_of(a).device != activity_of(b).device)
      return {Reason::kAgentUpdate};
  }
  if (!is_plain(a) && !is_plain(b)) return {.is_flag = true};
  return a.writes ? as_packet(a, b) : as_packet(b, a);
}

Ruling Rules::as_data(const Party& a, const Party& b, const Progress& now, const Progress& fresh,
                      const Region& region, bool has_been_read) const {
  if (!has_been_read && !has_issued(a, now)) return {Reason::kUnordered};
  for (const Party* one : {&a, &b}) {
    if (const auto ruling = outside_kernels(*one)) return *ruling;
  }
  if (region.kind == RegionKind::kShared) {
    if (has_been_read || covers(now.in_lds, a, a.issued.at)) return {};
    if (code_of(a).form != RealCode::Form::kVector) return {Reason::kNoCode};
    return is_awaited(a, now) ? Ruling{}.assuming(Assumption::kCode) : Ruling{Reason::kInFlight};
  }
  if (a.group() == b.group()) return {};
  if (!a.writes) return done(a, now);
  Ruling ruling = landed(a, now, region);
  if (!ruling.holds() && has_been_read && writes_through(a, region))
    ruling = Ruling{}.assuming(Assumption::kAck);
  if (!ruling.holds() || b.writes || landed(a, fresh, region).holds()) return ruling;
  if (skips_caches(b, region)) return is_plain(b) ? ruling.assuming(Assumption::kCode) : ruling;
  if (code_of(b).form == RealCode::Form::kNotFound && site_of(b).nontemporal)
    return {Reason::kNoCode};
  ruling.needs_cold = true;
  return ruling.assuming(Assumption::kCold);
}

// Lockstep orders instructions, and the compiler orders only those that are atomic or volatile.
Ruling Rules::in_one_wavefront(const Party& a, const Party& b) const {
  const bool at_once = a.issued.site == b.issued.site && a.issued.stamp.time == b.issued.stamp.time;
  if (at_once && a.writes && b.writes) return {Reason::kUnordered};
  return is_plain(a) || is_plain(b) ? Ruling{Reason::kLockstep} : Ruling{};
}

Ruling Rules::with_code(const Party& one, Ruling ruling) const {
  if (!ruling.holds() || !is_plain(one) || !activity_of(one).kernel) return ruling;
  const RealCode& code = code_of(one);
  if (code.place == RealCode::Place::kEarly) return {Reason::kCompiler};
  if (code.form == RealCode::Form::kScalar) return {Reason::kScalarLoad};
  if (code.place == RealCode::Place::kUnsure || code.place == RealCode::Place::kOnce)
    return {Reason::kNoCode};
  return code.place == RealCode::Place::kKept ? ruling.assuming(Assumption::kCode) : ruling;
}

Ruling Rules::judge(const Party& a, const Party& b, const Region& region, bool stores_equal) const {
  if (stores_equal && !is_update(a) && !is_update(b)) return {.is_flag = true};
  const auto outside = outside_kernels(a) ? outside_kernels(a) : outside_kernels(b);
  const bool is_flag = are_atomics(a, b) || (is_poll(a) && b.writes && activity_of(b).kernel) ||
                       (is_poll(b) && a.writes && activity_of(a).kernel);
  if (is_flag && outside) return *outside;
  if (!is_flag && a.issued.stamp.wave == b.issued.stamp.wave) return in_one_wavefront(a, b);
  const Ruling flag = is_flag ? as_flag(a, b, region) : Ruling{Reason::kUnordered};
  Ruling ruling = flag;
  if (!flag.holds()) {
    const View& view = *b.issued.view;
    // What holds from the start of a kernel on does so wherever the compiler puts the access.
    ruling = as_data(a, b, *view.start, *view.start, region);
    if (!ruling.holds())
      ruling = with_code(b, as_data(a, b, view.now, view.fresh, region, a.has_been_read));
    if (!registry_.knows_finished(a.group(), view.now.issued)) ruling = with_code(a, ruling);
    // Either argument would do.
    if (is_flag && flag.result() <= ruling.result()) ruling = flag;
  }
  const bool rests_on_pages = ruling.reason != Reason::kUnordered && !outside;
  return region.kind == RegionKind::kManaged && rests_on_pages ? Ruling{Reason::kManagedMemory}
                                                               : ruling;
}

Ruling Rules::judge_free(const Party& a, const View& freer, const Region& region) const {
  if (!has_issued(a, freer.now)) return {Reason::kUnordered};
  if (const auto ruling = outside_kernels(a)) return *ruling;
  const Ruling ruling = a.writes ? landed(a, freer.now, region) : done(a, freer.now);
  return registry_.knows_finished(a.group(), freer.now.issued) ? ruling : with_code(a, ruling);
}

bool Rules::may_cache(const Party& access, const Region& region) const {
  if (region.kind == RegionKind::kShared || is_update(access)) return false;
  if (access.writes) return is_plain(access) || site_of(access).scope < Scope::kAgent;
  return !skips_caches(access, region) || page_of(access, region) == Page::kNonCoherent;
}

Ruling Rules::judge_copy(const Party& cacher, const Party& write, const Issued& read,
                         const Region& region) const {
  // A plain store updates the copies on its way.
  if ((cacher.group() == write.group() && is_plain(write)) ||
      done(cacher, read.view->fresh).holds())
    return {};
  const View& view = *cacher.issued.view;
  if (landed(write, *view.start, region).holds()) return {};
  // A poll may have missed before it has learnt that.
  if (is_poll(cacher) && !skips_caches(cacher, region)) return {Reason::kStaleLine};
  const bool follows_poll = write.has_been_read && &cacher.issued == &read;
  return follows_poll || landed(write, view.now, region).holds() ? with_code(cacher, {})
                                                                 : Ruling{Reason::kStaleLine};
}

}  // namespace fenceline
