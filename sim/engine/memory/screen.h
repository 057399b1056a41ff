// Keeps from the observers those accesses of kernels that provably race with nothing. Where the
// proof fails after all, the run ends with a doubt, and is repeated with that memory left out.
#pragma once

#include <map>
#include <memory>

#include "sim/abi/options.h"
#include "sim/engine/memory/allocation.h"
#include "sim/model/claims.h"
#include "sim/model/events.h"

namespace fenceline {

class Machine;

// It has global memory, and lds_screen.h has LDS. A launch reads what it does not write with no
// record but a note for each 64 KiB. Its other accesses leave claims.
class Screen {
 public:
  // What the screen knows of a running kernel.
  struct Kernel {
    bool is_screened() const { return claims != 0; }

    Claim first_claim = 0;
    Claim claims = 0;
    bool only_counts = false;       // Its atomics order nothing, and nothing waits for one.
    bool synchronises = false;      // It has atomics of other kinds.
    std::vector<RegionId> written;  // As far as its arguments tell.
  };

  // Bytes that one launch may read, or may write, with no further question.
  struct Window {
    uint64_t key = 0;
    uintptr_t start = 0;
    uint32_t reach = 0;  // Its size, or 0 if its accesses need more than the screen.
    uint32_t size = 0;
    Claim floor = 0;
    bool is_open = false;      // Otherwise they go to the observers.
    Claims* claims = nullptr;  // Null for reads that leave none.
    WrittenBytes* written = nullptr;
    uint64_t offset = 0;       // Of its start, in its allocation.
    uintptr_t free_start = 0;  // These bytes are all written, and their reads need no claim.
    uint64_t free_size = 0;
  };

  Screen(Machine& machine, const ScreenOptions& options)
      : machine_(machine), options_(options), is_on_(options.is_on) {}

  bool is_on() const { return is_on_; }
  // Gives a launch its claims, unless the run is still small, or none are left.
  void admit(Kernel& kernel, const Group& group, uint64_t threads);
  // Before a wavefront's lanes run. Only with `is_quick` can they use `take_quickly`.
  void enter(const Kernel& kernel, const Group& group, uint32_t wave, bool is_quick);
  // Something may have changed who can use which memory.
  void close_windows();

  // For the running lane. If these return false, the access is neither made nor counted.
  template <ClaimKind kKind>
  [[gnu::always_inline]] const Window* take_quickly(uint32_t lane, uintptr_t address,
                                                    uint64_t size) {
    const Window* window = window_with<kKind>(address, size);
    if (!window || !window->claims) return window;
    const uint64_t place = address - window->start;
    return window->claims->take<kKind>(claimant(*window, lane), place, size) ? window : nullptr;
  }
  // The same for reads somewhere among these bytes, if they need leave no claim.
  [[gnu::always_inline]] const Window* read_among(uintptr_t address, uint64_t size) {
    const Window* window = window_with<ClaimKind::kRead>(address, size);
    return window && !window->claims ? window : nullptr;
  }
  // The two parts of `take_quickly`. The window is null unless it is open and has the bytes.
  template <ClaimKind kKind>
  [[gnu::always_inline]] const Window* window_with(uintptr_t address, uint64_t size) const {
    const Window& window = windows_[slot_of(kKind != ClaimKind::kRead, address)];
    const uint64_t place = address - window.start;
    return window.key == quick_key_ && place < window.reach && size <= window.reach - place
               ? &window
               : nullptr;
  }
  Claimant claimant(const Window& window, uint32_t lane) const {
    return {window.floor, first_, count_, first_of_wave_ + 2 * lane};
  }
  // Lets a site read without a call what the launch has been reading around this window.
  void widen(abi::Shortcut& shortcut, const Window& window, uint64_t size) const {
    if (window.free_size >= size)
      shortcut = {quick_key_, window.free_start, window.free_size - size + 1};
  }
  // The lane's GPU must have access to the allocation. If this fails, call `note`.
  bool take(ClaimKind kind, Thread by, Allocation& allocation, uintptr_t address, uint64_t size) {
    return kernel_ && !is_left_out(allocation) && try_to_take(kind, by, allocation, address, size);
  }

  // Whether it has taken no access to the region, and will take none.
  bool is_left_out(const Region& region) const {
    if (!options_.is_on) return true;
    if (region.kind == RegionKind::kShared)
      return !static_cast<const Allocation&>(region).is_screened;
    return raw(region.id) < regions_.size() && regions_[raw(region.id)].is_left_out();
  }
  // Whether the running lane's access to global memory, which it has not taken, may be coalesced.
  bool lets_coalesce(const Region& region) const {
    return quick_key_ != 0 && !options_.expects_races && raw(region.id) < regions_.size() &&
           regions_[raw(region.id)].is_closed;
  }
  // Of each access that the observers see.
  void note(const Access& access) {
    if (!is_left_out(*access.region)) check(access);
  }
  // The observers need all accesses to the region from now on, or all accesses.
  void close(const Region& region, Thread by);
  // A race has been found there, which can be judged only if observers have had every access.
  void note_race(const Region& region);
  void turn_off() { is_on_ = false; }
  void end(const Region& region, Thread by);

  bool skips(SiteId site) const { return std::ranges::count(options_.skipped, site) != 0; }
  [[noreturn]] void stop_for(ScreenDoubt found);
  // For an observer, which has to be left to finish.
  void stop_soon_for(ScreenDoubt found);
  // Atomics that are screened leave no history, from which a stall would be described.
  void note_count() { has_counted_ = true; }
  void note_stall();

  std::optional<ScreenDoubt> doubt;

 private:
  static constexpr uint32_t kChunkShift = 16;
  static constexpr uint32_t kWindowBits = 12;
  static constexpr uint32_t kWindows = 1 << kWindowBits;

  // All that one activity has done in one way, and perhaps others that happen before it.
  struct Use {
    enum class Kind : uint8_t { kSeenRead, kSeenWrite, kUnclaimedRead, kClaimed };

    bool may_write() const { return kind == Kind::kSeenWrite || kind == Kind::kClaimed; }
    bool overlaps(uint64_t first, uint64_t last) const { return begin < last && first < end; }

    Kind kind;
    ActivityId activity;
    Stamp stamp;  // Its latest access, or for a kernel its end.
    uint64_t begin;
    uint64_t end;
  };
  struct Watched {
    bool is_left_out() const { return is_closed && !was_screened; }

    std::vector<Use> uses;
    std::map<uint64_t, Claims> chunks;  // By their first offset.
    bool is_closed = false;
    bool was_screened = false;
  };
  struct Range {
    Claim first;
    GroupId group;  // Any of its launch.
  };

  size_t slot_of(bool writes, uintptr_t address) const {
    const uint64_t chunk =
        (address >> kChunkShift ^ address >> (kChunkShift + kWindowBits)) + salt_;
    return (2 * chunk + (writes ? 1 : 0)) & window_mask_;
  }
  uint64_t key() const { return epoch_ << 32 | first_; }

  // Its first offset, and the one after its last, which may lie beyond the region.
  static std::pair<uint64_t, uint64_t> chunk_around(const Region& region, uint64_t offset);
  Watched& watched_of(const Region& region);
  bool is_worth_screening(bool claims, Thread by, const Allocation& allocation) const;
  void free_reads(Window& window, Thread by, const Allocation& allocation) const;
  Window open(bool writes, Thread by, Allocation& allocation, uintptr_t address);
  void add_use(Watched& watched, Use::Kind kind, Thread by, uint64_t begin, uint64_t end);
  // Any group of the launch that the claim is of.
  GroupId launch_of(Claim claim) const;
  bool has_ended_before(Claim claim, const TimeMap& known) const;
  void claim(ClaimKind kind, Thread by, const Allocation& allocation, const Window& window,
             uint64_t place, uint64_t size);
  bool try_to_take(ClaimKind kind, Thread by, Allocation& allocation, uintptr_t address,
                   uint64_t size);
  void check(const Access& access);
  void check_claims(Watched& watched, const Access& access);

  // These describe the wavefront that is running.
  uint64_t quick_key_ = 0;
  Claim first_ = 0;
  Claim count_ = 0;
  Claim first_of_wave_ = 0;
  uint32_t salt_ = 0;
  const Kernel* kernel_ = nullptr;

  // For reads and for writes in turn. Until a launch is screened, one that is closed stands for
  // all.
  std::vector<Window> windows_{1};
  uint64_t window_mask_ = 0;
  uint64_t epoch_ = 0;
  Machine& machine_;
  const ScreenOptions& options_;
  bool is_on_;
  bool has_counted_ = false;
  Claim next_claim_ = kFirstClaim;
  std::vector<Range> ranges_;     // In order.
  std::vector<Watched> regions_;  // By id.
};

}  // namespace fenceline
