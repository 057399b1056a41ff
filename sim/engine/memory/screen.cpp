#include "sim/engine/memory/screen.h"

#include "sim/engine/machine.h"

namespace fenceline {
namespace {

// With more, those that come before another are merged into it.
constexpr size_t kMaxUses = 16;

bool is_known(const ThreadRegistry& registry, const Stamp& stamp, const TimeMap& known) {
  return registry.unknown(stamp, known) == 0;
}

bool comes_before(const Stamp& stamp, Thread thread) {
  if (group_of(stamp.wave) == thread.group().id) return stamp.time != kEndOfLaunch;
  return is_known(thread.group().registry, stamp, thread.clock().before);
}

}  // namespace

void Screen::admit(Kernel& kernel, const Group& group, uint64_t threads) {
  const uint64_t claims = Claimant::claims_for(threads);
  if (machine_.budget().work() + threads < options_.least_work || claims > UINT32_MAX - next_claim_)
    return;
  windows_.resize(size_t{2} * kWindows);
  window_mask_ = windows_.size() - 1;
  ranges_.push_back({next_claim_, group.id});
  kernel.claims = claims;
  kernel.first_claim = std::exchange(next_claim_, next_claim_ + claims);
}

void Screen::enter(const Kernel& kernel, const Group& group, uint32_t wave, bool is_quick) {
  kernel_ = is_on_ && kernel.is_screened() ? &kernel : nullptr;
  machine_.port().global.key = quick_key_ = 0;
  if (!kernel_) return;
  first_ = kernel.first_claim;
  count_ = kernel.claims;
  first_of_wave_ = first_ + Claimant::claims_for(group.registry[group.id].index * group.size +
                                                 uint64_t{wave} * group.wave_size);
  machine_.port().global.first_lanes_claim = first_of_wave_;
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  salt_ = first_ * kGoldenRatio >> (32 - kWindowBits);
  if (is_quick) machine_.port().global.key = quick_key_ = key();
}

void Screen::close_windows() {
  ++epoch_;
  if (quick_key_ != 0) machine_.port().global.key = quick_key_ = key();
}

std::pair<uint64_t, uint64_t> Screen::chunk_around(const Region& region, uint64_t offset) {
  constexpr uint64_t kChunkBytes = uint64_t{1} << kChunkShift;
  const uint64_t into_chunk = (region.origin() + offset) % kChunkBytes;
  return {offset - std::min(offset, into_chunk), offset + kChunkBytes - into_chunk};
}

Screen::Watched& Screen::watched_of(const Region& region) {
  if (regions_.size() <= raw(region.id)) regions_.resize(raw(region.id) + 1);
  return regions_[raw(region.id)];
}

// A kernel that synchronises is likely to do so for what is written in memory that GPUs can share.
bool Screen::is_worth_screening(bool claims, Thread by, const Allocation& allocation) const {
  if (allocation.is_ordinary || skips(allocation.allocated_at)) return false;
  if (!kernel_->synchronises || (allocation.coarse && !allocation.backing && !allocation.symmetric))
    return true;
  return !claims && std::ranges::none_of(regions_[raw(allocation.id)].uses, [&](const Use& use) {
    return use.may_write() && !is_known(machine_.registry(), use.stamp, by.group().start.before);
  });
}

// All that the launch has noted as read is as good as a window, unless a writer is in a gap of it.
void Screen::free_reads(Window& window, Thread by, const Allocation& allocation) const {
  const ThreadRegistry& registry = machine_.registry();
  const std::vector<Use>& uses = regions_[raw(allocation.id)].uses;
  const Use& own = *std::ranges::find_if(uses, [&](const Use& use) {
    return use.kind == Use::Kind::kUnclaimedRead &&
           use.activity == registry[by.group().id].activity;
  });
  const bool is_whole =
      allocation.written().is_complete() && std::ranges::none_of(uses, [&](const Use& use) {
        return use.may_write() && use.overlaps(own.begin, own.end) &&
               !is_known(registry, use.stamp, by.group().start.before);
      });
  if (!is_whole && !allocation.written().all(window.offset, window.size)) return;
  window.free_start = is_whole ? allocation.base + own.begin : window.start;
  window.free_size = is_whole ? std::min(own.end, allocation.size) - own.begin : window.size;
}

Screen::Window Screen::open(bool writes, Thread by, Allocation& allocation, uintptr_t address) {
  const auto [begin, chunk_end] = chunk_around(allocation, address - allocation.base);
  const uint64_t end =
      std::min((allocation.backing ? *allocation.backing : allocation).size, chunk_end);
  Window window{.start = allocation.base + begin,
                .size = static_cast<uint32_t>(std::min(end, allocation.size) - begin),
                .floor = first_,
                .written = &allocation.written(),
                .offset = begin};
  Watched& watched = watched_of(allocation);
  const ActivityId own = machine_.registry()[by.group().id].activity;
  bool claims = writes || std::ranges::count(kernel_->written, allocation.id) != 0 ||
                std::ranges::count(options_.claimed, allocation.allocated_at) != 0;
  if (!watched.is_closed && !is_worth_screening(claims, by, allocation)) close(allocation, by);
  if (watched.is_closed) return window;
  for (const Use& use : watched.uses) {
    if (!use.overlaps(begin, end) ||
        is_known(machine_.registry(), use.stamp, by.group().start.before))
      continue;
    if (use.kind != Use::Kind::kClaimed && (writes || use.kind == Use::Kind::kSeenWrite))
      return window;
    claims |= use.kind == Use::Kind::kClaimed;
    if (use.kind == Use::Kind::kClaimed && use.activity != own) window.floor = kFirstClaim;
  }
  add_use(watched, claims ? Use::Kind::kClaimed : Use::Kind::kUnclaimedRead, by, begin, end);
  if (watched.is_closed) return window;
  if (claims) window.claims = &watched.chunks.try_emplace(begin, end - begin).first->second;
  if (!claims) free_reads(window, by, allocation);
  window.reach = writes && allocation.has_signals() ? 0 : window.size;
  window.is_open = watched.was_screened = true;
  return window;
}

void Screen::add_use(Watched& watched, Use::Kind kind, Thread by, uint64_t begin, uint64_t end) {
  const ThreadRegistry& registry = machine_.registry();
  const ActivityId activity = registry[by.group().id].activity;
  Stamp stamp = by.stamp();
  if (registry[activity].kernel) stamp.time = kEndOfLaunch;
  std::vector<Use>& uses = watched.uses;
  const auto found = std::find_if(uses.rbegin(), uses.rend(), [&](const Use& use) {
    return use.activity == activity && use.kind == kind;
  });
  bool has_grown = false;
  if (found != uses.rend()) {
    found->stamp = stamp;
    if (found->begin <= begin && end <= found->end) return;
    found->begin = std::min(found->begin, begin);
    found->end = std::max(found->end, end);
    has_grown = true;
  } else {
    const bool is_full = uses.size() >= kMaxUses;
    // What one thread of a launch has learnt is not known to the others.
    const TimeMap& known = (registry[activity].kernel ? by.group().start : by.clock()).before;
    std::erase_if(uses, [&](const Use& use) {
      if (!is_full || use.kind != kind || !is_known(registry, use.stamp, known)) return false;
      begin = std::min(begin, use.begin);
      end = std::max(end, use.end);
      return true;
    });
    uses.push_back({kind, activity, stamp, begin, end});
    watched.is_closed |= uses.size() > 4 * kMaxUses;
  }
  // Another launch's windows may take this one's claims for old ones.
  const auto is_rival = [&](const Use& use) {
    return use.kind == kind && use.activity != activity &&
           !is_known(registry, use.stamp, by.group().start.before);
  };
  if (watched.is_closed || (kind == Use::Kind::kClaimed && std::ranges::any_of(uses, is_rival)))
    close_windows();
  // Older windows would offer sites less than they can have now.
  if (kind == Use::Kind::kUnclaimedRead && has_grown) close_windows();
}

GroupId Screen::launch_of(Claim claim) const {
  return std::prev(std::ranges::upper_bound(ranges_, claim, {}, &Range::first))->group;
}

bool Screen::has_ended_before(Claim claim, const TimeMap& known) const {
  return claim < kFirstClaim || machine_.registry().knows_finished(launch_of(claim), known);
}

void Screen::claim(ClaimKind kind, Thread by, const Allocation& allocation, const Window& window,
                   uint64_t place, uint64_t size) {
  const Claimant who = claimant(window, by.id().lane);
  if (window.claims->refine(place | size)) close_windows();
  for (Claim& piece : window.claims->pieces(place, size)) {
    if (piece >= who.floor && piece - who.first >= who.count &&
        has_ended_before(piece, by.group().start.before))
      piece = 0;
    if (who.take(kind, piece)) continue;
    // A kernel's atomics, or a barrier or fence of the workgroup's, might have ordered the two.
    const auto has_atomics = [&](GroupId group) {
      return machine_.registry().activity_of(group).kernel->has_atomics;
    };
    const bool is_race = (kind != ClaimKind::kRead || piece % 2 == 1) && by.group().now == 1 &&
                         !has_atomics(by.group().id) && !has_atomics(launch_of(piece));
    using enum ScreenDoubt::Kind;
    stop_for({allocation.allocated_at, is_race ? kRacingClaims : kClaims});
  }
}

bool Screen::try_to_take(ClaimKind kind, Thread by, Allocation& allocation, uintptr_t address,
                         uint64_t size) {
  const bool writes = kind != ClaimKind::kRead;
  for (uint64_t part = 0; size > 0; address += part, size -= part) {
    Window& window = windows_[slot_of(writes, address)];
    if (window.key != key() || address - window.start >= window.size) {
      window = open(writes, by, allocation, address);
      window.key = key();
    }
    if (!window.is_open) return false;
    const uint64_t place = address - window.start;
    part = std::min(size, window.size - place);
    if (window.claims) claim(kind, by, allocation, window, place, part);
  }
  return true;
}

void Screen::check_claims(Watched& watched, const Access& access) {
  const uint64_t end = access.offset + access.size;
  for (uint64_t offset = access.offset, part = 0; offset < end; offset += part) {
    const auto [begin, chunk_end] = chunk_around(*access.region, offset);
    part = std::min(end, chunk_end) - offset;
    const auto chunk = watched.chunks.find(begin);
    if (chunk == watched.chunks.end()) continue;
    for (const Claim piece : chunk->second.pieces(offset - begin, part)) {
      if (!has_ended_before(piece, access.thread.clock().before))
        stop_for({access.region->allocated_at});
    }
  }
}

void Screen::check(const Access& access) {
  if (access.region->kind == RegionKind::kShared) return close(*access.region, access.thread);
  Watched& watched = watched_of(*access.region);
  const uint64_t end = access.offset + access.size;
  bool meets_claims = false;
  for (const Use& use :
       std::span(watched.uses).first(watched.was_screened ? watched.uses.size() : 0)) {
    const bool may_conflict =
        use.kind == Use::Kind::kClaimed || (use.kind == Use::Kind::kUnclaimedRead && access.writes);
    if (!may_conflict || !use.overlaps(access.offset, end) ||
        comes_before(use.stamp, access.thread))
      continue;
    if (use.kind == Use::Kind::kUnclaimedRead)
      stop_for({access.region->allocated_at, ScreenDoubt::Kind::kUnclaimedReads});
    meets_claims = true;
  }
  // As for a plain write there, in `is_worth_screening`.
  if (access.atomic && access.writes && machine_.wavefront() && kernel_ && kernel_->synchronises &&
      !access.region->coarse)
    close(*access.region, access.thread);
  if (meets_claims) {
    close(*access.region, access.thread);
    check_claims(watched, access);
  }
  if (!watched.is_closed)
    add_use(watched, access.writes ? Use::Kind::kSeenWrite : Use::Kind::kSeenRead, access.thread,
            access.offset, end);
}

void Screen::close(const Region& region, Thread by) {
  if (!options_.is_on) return;
  if (region.kind != RegionKind::kShared) {
    if (!std::exchange(watched_of(region).is_closed, true)) close_windows();
  } else if (static_cast<const Allocation&>(region).is_screened) {
    stop_for({SiteId{machine_.registry().activity_of(by.group().id).kernel->first_site}});
  }
}

void Screen::end(const Region& region, Thread by) {
  if (!options_.is_on) return;
  Watched& watched = watched_of(region);
  for (const Use& use : watched.uses) {
    if (use.kind >= Use::Kind::kUnclaimedRead && !comes_before(use.stamp, by))
      stop_for({region.allocated_at});
  }
  watched = {};
  close_windows();
}

void Screen::note_race(const Region& region) {
  if (!options_.expects_races) return stop_soon_for({.kind = ScreenDoubt::Kind::kRace});
  if (region.kind == RegionKind::kShared || is_left_out(region)) return;
  if (watched_of(region).was_screened) stop_soon_for({region.allocated_at});
  watched_of(region).is_closed = true;
  close_windows();
}

void Screen::note_stall() {
  if (has_counted_) stop_for({.kind = ScreenDoubt::Kind::kGeneral});
}

void Screen::stop_soon_for(ScreenDoubt found) {
  if (!doubt) doubt = found;
  machine_.request_stop();
}

void Screen::stop_for(ScreenDoubt found) {
  doubt = found;
  machine_.stop();
}

}  // namespace fenceline
