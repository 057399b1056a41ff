// Carries out accesses to allocations: reports them, keeps store histories and wakes those who
// wait.
#pragma once

#include <bitset>

#include "sim/abi/options.h"
#include "sim/engine/memory/address_space.h"
#include "sim/engine/memory/coalescer.h"
#include "sim/engine/memory/screen.h"
#include "sim/engine/memory/settled_accesses.h"
#include "sim/engine/memory/stale_read.h"
#include "sim/engine/memory/unwritten.h"
#include "sim/engine/poller.h"
#include "sim/model/in_flight.h"
#include "sim/schedule/strategy.h"

namespace fenceline {

class Repetition;

// Who makes an access, and where in the program.
struct Accessor {
  Thread thread;
  SiteId site = kNoSite;
  Poller* poller = nullptr;  // Null for copies and fills.
};

struct AtomicOperands {
  uint64_t value = 0;
  uint64_t compare = 0;
  ThreadTaints* taints = nullptr;  // Null unless the run tracks them.
  LaneMask lanes = 0;              // In a kernel, all that carry out the instruction.
};

// Lanes that load one address in one instruction get one value, as on hardware, unless a later
// lane already knows of a newer one. This holds the store that was chosen for each address.
class SharedLoad {
 public:
  std::optional<size_t> find(uintptr_t address) const {
    const size_t slot = slot_of(address);
    return taken_[slot] ? std::optional<size_t>(indices_[slot]) : std::nullopt;
  }
  // At most once for each lane.
  void add(uintptr_t address, size_t index) {
    const size_t slot = slot_of(address);
    taken_[slot] = true;
    addresses_[slot] = address;
    indices_[slot] = static_cast<uint8_t>(index);
  }

 private:
  // A hash table that is at most a quarter full.
  static constexpr int kSlotBits = 8;
  static constexpr size_t kSlots = size_t{1} << kSlotBits;
  static_assert(kSlots / 4 >= kWaveSize);

  // The address's own slot, or the free one that it would take.
  size_t slot_of(uintptr_t address) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    size_t slot = address * kGoldenRatio >> (64 - kSlotBits);
    while (taken_[slot] && addresses_[slot] != address) slot = (slot + 1) % kSlots;
    return slot;
  }

  std::bitset<kSlots> taken_;
  // Only slots that are taken are set, because clearing the rest would cost every atomic.
  std::array<uintptr_t, kSlots> addresses_;
  std::array<uint8_t, kSlots> indices_;
};

class Memory {
 public:
  Memory(Machine& machine, const SiteTable& sites, Observer& observer, Strategy& strategy,
         const MachineOptions& options, AddressRange range)
      : screen(machine, options.screen),
        settled(observer),
        address_space(observer, screen, range),
        unwritten(machine, options.tracks_unwritten, options.garbage_seed),
        stale(options.stale),
        machine_(machine),
        sites_(sites),
        observer_(observer),
        strategy_(strategy) {}

  [[gnu::always_inline]] void report(const Access& access) {
    settled.deliver();
    screen.note(access);
    observer_.on_access(access);
    if (stale) [[unlikely]]
      stale->note(access);
  }

  void report_wave(const WaveAccess& access) {
    screen.note(access.span());
    observer_.on_wave_access(access);
  }

  // Before any lane's clock changes, or memory is freed or becomes unwritten.
  void flush_lanes() {
    coalescer.flush();
    settled.flush();
  }
  // Observers want to get the running wavefront's further accesses like this one in batches, if
  // they lie between these offsets.
  void settle(const Access& access, uint64_t begin, uint64_t end);

  // These report a plain access that the caller then makes itself, unless the screen or the
  // coalescer has taken it.
  [[gnu::always_inline]] void read(const Accessor& by, Allocation& allocation, uintptr_t address,
                                   uint64_t size, bool is_screened = false) {
    unwritten.notice(allocation, address - allocation.base, size);
    read_to_copy(by, allocation, address, size, is_screened);
  }
  // For bytes that go straight to `write`, which carries unwritten ones along.
  [[gnu::always_inline]] void read_to_copy(const Accessor& by, Allocation& allocation,
                                           uintptr_t address, uint64_t size,
                                           bool is_screened = false) {
    const uint64_t offset = address - allocation.base;
    if (!is_screened) report({by.thread, by.site, false, &allocation, offset, size});
    if (by.poller && by.poller->recording())
      by.poller->note_read(allocation, offset, size, by.site);
    if (repetition) show_read(&allocation, address, size, by.site);
  }
  // `data` is the new contents, or null if unknown. `source` is its allocation, if it is in one.
  [[gnu::always_inline]] void write(const Accessor& by, Allocation& allocation, uintptr_t address,
                                    uint64_t size, const void* data,
                                    const Allocation* source = nullptr, bool is_screened = false) {
    if (!is_screened)
      report({by.thread, by.site, true, &allocation, address - allocation.base, size, data});
    if (source) {
      carry_unwritten(allocation, address, size, *source, reinterpret_cast<uintptr_t>(data));
    } else {
      allocation.written().set(address - allocation.base, size, true);
    }
    if (allocation.signalling_if_any || (by.poller && by.poller->recording()))
      note_write(by, allocation, address, size, data);
    if (repetition) show_write(address, size);
  }

  // These two pass an access on to `repetition`, which must be set.
  void show_read(Allocation* allocation, uintptr_t address, uint64_t size, SiteId site) const;
  void show_write(uintptr_t address, uint64_t size) const;

  // Makes the atomic or volatile access at the accessor's site, and returns the value it read.
  uint64_t atomic(const Accessor& by, Allocation& allocation, uintptr_t address,
                  AtomicOperands operands, SharedLoad& shared);
  // The same for a read-modify-write that the screen has taken.
  uint64_t count(const Accessor& by, Allocation& allocation, uintptr_t address, uint64_t operand);
  // The same on a thread's private memory, where there is nothing to check.
  uint64_t private_atomic(const Accessor& by, uintptr_t address, AtomicOperands operands);

  void fence(const Lanes& lanes, SiteId site);
  // s_waitcnt vmcnt(0).
  void wait(const Lanes& lanes, SiteId site);
  // Changes a word in the name of no thread, and tells no observer.
  void forge(Allocation& allocation, uintptr_t address, uint32_t size, uint64_t value);

  Screen screen;
  Coalescer coalescer{*this};
  SettledAccesses settled;
  AddressSpace address_space;
  Unwritten unwritten;
  std::optional<StaleValues> stale;
  SeqCstOrder seq_cst;
  StoresInFlight in_flight;
  Repetition* repetition = nullptr;  // Set while a livelock is suspected.

 private:
  class Operation;

  void carry_unwritten(Allocation& allocation, uintptr_t to, uint64_t size,
                       const Allocation& source, uintptr_t from);
  void note_write(Accessor by, Allocation& allocation, uintptr_t address, uint64_t size,
                  const void* data);
  void wake_watchers(const Accessor& by, Allocation& allocation, uint64_t offset, uint64_t size);

  Machine& machine_;
  const SiteTable& sites_;
  Observer& observer_;
  Strategy& strategy_;
  uint64_t stores_ = 0;
};

}  // namespace fenceline
