// The running lane's plain accesses, other than those that quick_access.h has dealt with.
#pragma once

#include <ranges>
#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/gpu/workgroup.h"
#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"

namespace fenceline {

// It reports accesses at one site, which the caller then makes itself. No size is 0.
class LaneAccess {
 public:
  [[gnu::always_inline]] LaneAccess(Machine& machine, SiteId site)
      : machine_(machine), by_(machine.wavefront()->accessor(site)) {}

  [[gnu::always_inline]] void read(uintptr_t address, uint64_t size) const {
    const auto [found, is_screened] = locate(address, size, false);
    if (found) machine_.memory().read(by_, *found, address, size, is_screened);
  }

  // `data` is the new contents, or null if unknown.
  [[gnu::always_inline]] void write(uintptr_t address, uint64_t size, const void* data) const {
    write_from(nullptr, address, size, data);
  }

  [[gnu::always_inline]] void copy(uintptr_t to, uintptr_t from, uint64_t size) const {
    const auto [source, is_screened] = locate(from, size, false);
    if (source) machine_.memory().read_to_copy(by_, *source, from, size, is_screened);
    if (!write_from(source, to, size, to_pointer(from)) && source)
      machine_.memory().unwritten.notice(*source, from - source->base, size);
  }

  // Reports the reads of a whole loop at once. Returns false if they have to come one by one.
  [[gnu::always_inline]] bool read_strided(uintptr_t address, uint64_t size, int64_t stride,
                                           uint64_t count) const {
    Allocation* found = usable(address, size);
    int64_t last = 0;
    if (!found || count > Repeats::kMaxCount || __builtin_mul_overflow(stride, count - 1, &last) ||
        !found->contains(address + last, size) || by_.poller->recording() ||
        machine_.memory().repetition || machine_.memory().stale)
      return false;
    const Access first{by_.thread, by_.site, false, found, address - found->base, size};
    const Repeats repeats{stride, static_cast<uint32_t>(count)};
    if (!found->written().is_complete()) notice_unwritten(machine_, *found, first, repeats);
    machine_.budget().count_accesses(count);
    if (screens(*found, first, repeats)) return true;
    machine_.memory().settled.deliver();
    machine_.memory().screen.note(repeats.span_of(first));
    machine_.observer().on_reads(first, repeats);
    return true;
  }

 private:
  // The allocation, if the site may access these bytes without any finding, and otherwise null.
  [[gnu::always_inline]] Allocation* usable(uintptr_t address, uint64_t size) const {
    Workgroup& workgroup = machine_.wavefront()->workgroup();
    if (Allocation* lds =
            workgroup.begin_lds_access(*machine_.port().lane, machine_.sites()[by_.site], address))
      return lds->contains(address, size) && !workgroup.lds_loads ? lds : nullptr;
    Allocation* found = machine_.memory().address_space.find_holding(address, size);
    return found && workgroup.launch.stream.context.may_access(*found) ? found : nullptr;
  }

  bool screens(Allocation& found, const Access& first, Repeats repeats) const {
    Wavefront& wavefront = *machine_.wavefront();
    if (!found.is_screened) {
      return std::ranges::all_of(std::views::iota(0U, repeats.count), [&](uint32_t i) {
        return wavefront.screens(ClaimKind::kRead, by_.thread, found,
                                 found.base + first.offset + i * repeats.stride, first.size);
      });
    }
    Workgroup& workgroup = wavefront.workgroup();
    const LdsScreen::Reads reads{
        static_cast<uint32_t>(first.offset), static_cast<uint32_t>(first.size),
        static_cast<int32_t>(repeats.stride), static_cast<uint16_t>(repeats.count),
        static_cast<uint16_t>(by_.thread.index())};
    if (!workgroup.lds_screen->take(&found - workgroup.shared.data(), reads)) workgroup.doubt_lds();
    return true;
  }

  // Also says whether the screen or the coalescer has taken the access.
  [[gnu::always_inline]] std::pair<Allocation*, bool> locate(uintptr_t address, uint64_t size,
                                                             bool writes) const {
    machine_.budget().count_accesses(1);
    Wavefront& wavefront = *machine_.wavefront();
    Allocation* found = usable(address, size);
    // The copy lets the original stay in registers.
    if (!found) return {wavefront.locate(Accessor(by_), address, size, writes), false};
    Memory& memory = machine_.memory();
    if (found->kind != RegionKind::kShared && memory.screen.lets_coalesce(*found))
      return {found, memory.coalescer.add(by_.thread, by_.site, *found, address, size, writes)};
    if (memory.screen.is_left_out(*found)) return {found, false};
    return {found, wavefront.screens(writes ? ClaimKind::kWrite : ClaimKind::kRead, by_.thread,
                                     *found, address, size)};
  }

  [[gnu::always_inline]] Allocation* write_from(const Allocation* source, uintptr_t address,
                                                uint64_t size, const void* data) const {
    const auto [found, is_screened] = locate(address, size, true);
    if (found) {
      machine_.memory().write(by_, *found, address, size, data, source, is_screened);
    } else {
      write_private(address, size, data);
    }
    return found;
  }

  // Its reads may not be reported, so it counts as read.
  void write_private(uintptr_t address, uint64_t size, const void* data) const {
    if (by_.poller->recording() && (!data || std::memcmp(data, to_pointer(address), size) != 0))
      by_.poller->invalidate();
    if (!machine_.memory().repetition) return;
    machine_.memory().show_read(nullptr, address, size, by_.site);
    machine_.memory().show_write(address, size);
  }

  static void notice_unwritten(Machine& machine, const Allocation& allocation, const Access& first,
                               Repeats repeats) {
    const Access span = repeats.span_of(first);
    if (allocation.written().all(span.offset, span.size)) return;
    repeats.for_each(first, [&](const Access& one) {
      machine.memory().unwritten.notice(allocation, one.offset, one.size);
    });
  }

  Machine& machine_;
  const Accessor by_;
};

}  // namespace fenceline
