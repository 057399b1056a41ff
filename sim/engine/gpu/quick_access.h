// The running lane's accesses that need nothing but the screen, the coalescer or a batch. Most of
// a large run passes through here, so all of it is inlined into the hooks that compiled code calls.
#pragma once

#include "sim/engine/gpu/lds_screen.h"
#include "sim/engine/machine.h"
#include "sim/engine/memory/rmw.h"

namespace fenceline {

// Each call returns false if the accesses have to go to LaneAccess instead. No size is 0.
class QuickAccess {
 public:
  // A loop's reads.
  struct Strided {
    bool is_usual() const {
      return count - 1 < Repeats::kMaxCount && stride == static_cast<int32_t>(stride);
    }
    int64_t last() const { return stride * static_cast<int64_t>(count - 1); }
    uintptr_t lowest() const { return address + std::min<int64_t>(last(), 0); }
    uint64_t span() const { return size + std::abs(last()); }

    uintptr_t address;
    uint64_t size;
    int64_t stride;
    uint64_t count;
  };

  [[gnu::always_inline]] QuickAccess(Machine& machine, abi::Lane& lane)
      : machine_(machine), lane_(lane), lds_(machine.quick_lds().screen) {}

  // In global memory. `shortcut` is the site's, if it has one.
  [[gnu::always_inline]] bool read(uintptr_t address, uint64_t size,
                                   abi::Shortcut* shortcut) const {
    const Screen::Window* window = take<ClaimKind::kRead>(address, size);
    if (window && shortcut) screen().widen(*shortcut, *window, size);
    return window && spend(1);
  }
  [[gnu::always_inline]] bool read(const Strided& reads, abi::Shortcut* shortcut) const {
    const Screen::Window* window =
        reads.is_usual() ? screen().read_among(reads.lowest(), reads.span()) : nullptr;
    if (!window || reads.lowest() - window->free_start >= window->free_size) return false;
    if (shortcut) screen().widen(*shortcut, *window, reads.size);
    return spend(reads.count);
  }
  [[gnu::always_inline]] bool write(uintptr_t address, uint64_t size,
                                    abi::Shortcut* shortcut) const {
    const Screen::Window* window = take<ClaimKind::kWrite>(address, size);
    if (window && shortcut && window->claims->has_pieces_of(size)) {
      if (const auto marks = window->written->marks_for(window->offset, window->size))
        *shortcut = {machine_.port().global.key, window->start, window->size - size + 1,
                     window->claims->data(),     window->floor, *marks};
    }
    return window && spend(1);
  }

  template <ClaimKind kKind>
  [[gnu::always_inline]] bool coalesce(SiteId site, uintptr_t address, uint64_t size) const {
    return machine_.memory().coalescer.extend(lane_.lane, site, address, size,
                                              kKind == ClaimKind::kWrite) &&
           spend(1);
  }

  // At a site that SettledAccesses has open. `data` is as for a write.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool settle(SiteId site, uintptr_t address, uint64_t size,
                                     const void* data) const {
    SettledAccesses& settled = machine_.memory().settled;
    const auto [allocation, begin, end] = settled.window_of(site);
    const uint64_t offset = address - allocation->base;
    if (offset < begin || offset >= end || size > std::min(end - offset, kLineBytes) ||
        !settled.has_room() || !is_written<kKind>(allocation->written(), offset, size))
      return false;
    if (allocation->kind == RegionKind::kShared) lane_.note_lds_access();
    settled.add({allocation, offset, site, static_cast<uint8_t>(size), lane_.lane,
                 kKind == ClaimKind::kWrite, data && are_equal(data, to_pointer(address), size)});
    return spend(1);
  }

  // In the kernel's shared variable of that index.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool in_lds(uint32_t index, uintptr_t address, uint64_t size,
                                     abi::Shortcut* shortcut) const {
    if (!lds_ || !take<kKind>((*lds_)[index], address, size)) return false;
    LdsScreen::Variable& variable = (*lds_)[index];
    if (!shortcut || !variable.claims.has_pieces_of(size)) return spend(1);
    const auto marks = variable.written->marks_for(0, variable.size);
    if (marks && (kKind != ClaimKind::kRead || !marks->missing))
      *shortcut = {machine_.port().lds.key, variable.base,       variable.size - size + 1,
                   variable.claims.data(),  lds_->first_claim(), *marks};
    return spend(1);
  }
  // In any of them.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool somewhere_in_lds(uintptr_t address, uint64_t size) const {
    LdsScreen::Variable* variable = lds_ ? lds_->find(address) : nullptr;
    return variable && take<kKind>(*variable, address, size) && spend(1);
  }
  [[gnu::always_inline]] bool read_lds(uint32_t index, const Strided& reads) const {
    if (!lds_ || !reads.is_usual()) return false;
    LdsScreen::Variable& variable = (*lds_)[index];
    lane_.note_lds_access();
    return variable.contains(reads.lowest() - variable.base, reads.span()) &&
           variable.written->is_complete() &&
           LdsScreen::take_quickly(
               variable, {static_cast<uint32_t>(reads.address - variable.base),
                          static_cast<uint32_t>(reads.size), static_cast<int32_t>(reads.stride),
                          static_cast<uint16_t>(reads.count), static_cast<uint16_t>(thread())}) &&
           spend(reads.count);
  }

  // In either.
  template <ClaimKind kKind>
  bool anywhere(SiteId site, uintptr_t address, uint64_t size) const {
    return take_anywhere<kKind>(address, size) ? spend(1) : coalesce<kKind>(site, address, size);
  }
  bool copy(uintptr_t to, uintptr_t from, uint64_t size) const {
    return !machine_.memory().unwritten.tracks && take_anywhere<ClaimKind::kRead>(from, size) &&
           take_anywhere<ClaimKind::kWrite>(to, size) && spend(2);
  }
  // Also carries out the lane's read-modify-write, in a kernel that only counts.
  [[gnu::always_inline]] bool count(const Site& site) const {
    const uintptr_t address = lane_.address;
    const bool takes =
        (address & (site.size - 1)) == 0 && site.size == sizeof(uint32_t) &&
        (site.shared_variable < 0
             ? take_anywhere<ClaimKind::kCount>(address, site.size)
             : lds_ && take<ClaimKind::kCount>((*lds_)[site.shared_variable], address, site.size));
    if (!takes) return false;
    change_word(site, lane_);
    return true;
  }
  // The same for several lanes in the site's shared variable. Returns the first ones, as far as it
  // gets.
  static LaneMask count_in_lds(Machine& machine, const Site& site, abi::Lane* all, LaneMask lanes) {
    constexpr uint64_t kSize = sizeof(uint32_t);
    const auto [screen, first_thread] = machine.quick_lds();
    if (!screen || lanes == 0 || site.size != kSize) return 0;
    LdsScreen::Variable& variable = (*screen)[site.shared_variable];
    if (!variable.is_written || variable.size < kSize || !variable.claims.has_pieces_of(kSize) ||
        variable.memory->signalling_if_any || !variable.written->is_complete())
      return 0;
    Claim* const claims = variable.claims.data();
    const Claimant first = screen->claimant(first_thread);
    const uintptr_t base = variable.base;
    const uint64_t last = variable.size - kSize;
    LaneMask left = lanes;
    for (; left != 0; left &= left - 1) {
      abi::Lane& lane = all[first_lane(left)];
      const uint64_t offset = lane.address - base;
      const Claimant by = first.plus(first_lane(left));
      if (offset > last || offset % kSize != 0 ||
          !by.take<ClaimKind::kCount>(claims[offset / kSize]))
        break;
      lane.note_lds_access();
      change_word(site, lane);
    }
    return lanes & ~left;
  }

 private:
  [[gnu::always_inline]] static void change_word(const Site& site, abi::Lane& lane) {
    auto& word = *static_cast<uint32_t*>(to_pointer(lane.address));
    const uint64_t operand = std::exchange(lane.value, word);
    word = site.rmw == Rmw::kAdd ? word + operand : apply_rmw(site, word, operand);
  }

  // Most that differ do so at once, and then need no call.
  [[gnu::always_inline]] static bool are_equal(const void* a, const void* b, uint64_t size) {
    if (size < sizeof(int)) return std::memcmp(a, b, size) == 0;
    return std::memcmp(a, b, sizeof(int)) == 0 &&
           (size == sizeof(int) || std::memcmp(a, b, size) == 0);
  }

  Screen& screen() const { return machine_.memory().screen; }
  uint32_t thread() const { return machine_.quick_lds().first_thread + lane_.lane; }
  bool spend(uint64_t accesses) const {
    machine_.budget().count_accesses(accesses);
    return true;
  }

  template <ClaimKind kKind>
  [[gnu::always_inline]] static bool is_written(WrittenBytes& written, uint64_t offset,
                                                uint64_t size) {
    return kKind == ClaimKind::kWrite ? written.write_quickly(offset, size)
                                      : written.all_quickly(offset, size);
  }

  template <ClaimKind kKind>
  [[gnu::always_inline]] const Screen::Window* take(uintptr_t address, uint64_t size) const {
    const Screen::Window* window = screen().take_quickly<kKind>(lane_.lane, address, size);
    return window && is_written<kKind>(*window->written, address - window->start + window->offset,
                                       size)
               ? window
               : nullptr;
  }

  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take(LdsScreen::Variable& variable, uintptr_t address,
                                   uint64_t size) const {
    const uint64_t offset = address - variable.base;
    lane_.note_lds_access();
    return variable.contains(offset, size) &&
           (kKind == ClaimKind::kRead || !variable.memory->signalling_if_any) &&
           lds_->take_quickly<kKind>(variable, thread(), offset, size) &&
           is_written<kKind>(*variable.written, offset, size);
  }

  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take_anywhere(uintptr_t address, uint64_t size) const {
    LdsScreen::Variable* variable = lds_ ? lds_->find(address) : nullptr;
    return variable ? take<kKind>(*variable, address, size) : take<kKind>(address, size) != nullptr;
  }

  Machine& machine_;
  abi::Lane& lane_;
  LdsScreen* lds_;
};

}  // namespace fenceline
