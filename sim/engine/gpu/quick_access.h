// The running lane's plain accesses that need nothing but the screen. Most of a large run passes
// through here, so all of it is inlined into the hooks that compiled code calls.
#pragma once

#include "sim/engine/gpu/workgroup.h"
#include "sim/engine/machine.h"

namespace fenceline {

// Each call returns false if the accesses have to go to LaneAccess instead.
class QuickAccess {
 public:
  [[gnu::always_inline]] QuickAccess(Machine& machine, abi::Lane& lane, SiteId site)
      : machine_(machine), lane_(lane), site_(site) {}

  [[gnu::always_inline]] bool read(uintptr_t address, uint64_t size) const {
    return reads_written(address, size) && count(1);
  }

  [[gnu::always_inline]] bool write(uintptr_t address, uint64_t size) const {
    return writes(address, size) && count(1);
  }

  [[gnu::always_inline]] bool copy(uintptr_t to, uintptr_t from, uint64_t size) const {
    return !machine_.memory().unwritten.tracks && reads_written(from, size) && writes(to, size) &&
           count(2);
  }

  [[gnu::always_inline]] bool read_strided(uintptr_t address, uint64_t size, int64_t stride,
                                           uint64_t reads) const {
    if (reads - 1 >= Repeats::kMaxCount || stride != static_cast<int32_t>(stride)) return false;
    const int64_t last = stride * static_cast<int64_t>(reads - 1);
    const uintptr_t lowest = address + std::min<int64_t>(last, 0);
    const uint64_t span = size + std::abs(last);
    if (!in_lds(address)) {
      const Screen::Window* window = machine_.memory().screen.read_among(lowest, span);
      return window && is_written(*window, lowest, span) && count(reads);
    }
    const Variable found = variable_with(lowest, span);
    if (!found.memory || !found.memory->written().all(lowest - found.memory->base, span))
      return false;
    const LdsScreen::Reads all{static_cast<uint32_t>(address - found.memory->base),
                               static_cast<uint32_t>(size), static_cast<int32_t>(stride),
                               static_cast<uint16_t>(reads), static_cast<uint16_t>(thread())};
    return lds_screen().take(found.index, all) && count(reads);
  }

 private:
  struct Variable {
    Allocation* memory;
    uint32_t index;
  };

  bool count(uint64_t accesses) const {
    machine_.budget().count_accesses(accesses);
    return true;
  }
  bool in_lds(uintptr_t address) const {
    return address - machine_.quick_lds().base < machine_.quick_lds().span;
  }
  uint32_t thread() const { return machine_.quick_lds().first_thread + lane_.lane; }
  LdsScreen& lds_screen() const { return *machine_.quick_lds().workgroup->lds_screen; }

  [[gnu::always_inline]] Variable variable_with(uintptr_t address, uint64_t size) const {
    Workgroup& workgroup = *machine_.quick_lds().workgroup;
    Allocation* found = workgroup.begin_lds_access(lane_, machine_.sites()[site_], address);
    if (!found || !found->is_screened || !found->contains(address, size)) return {};
    return {found, static_cast<uint32_t>(found - workgroup.shared.data())};
  }

  static bool is_written(const Screen::Window& window, uintptr_t address, uint64_t size) {
    return window.written->all(address - window.start + window.offset, size);
  }

  [[gnu::always_inline]] bool reads_written(uintptr_t address, uint64_t size) const {
    if (!in_lds(address)) {
      const Screen::Window* window =
          machine_.memory().screen.take_quickly<ClaimKind::kRead>(lane_.lane, address, size);
      return window && is_written(*window, address, size);
    }
    const Variable found = variable_with(address, size);
    if (!found.memory) return false;
    const uint64_t offset = address - found.memory->base;
    return found.memory->written().all(offset, size) &&
           lds_screen().take<ClaimKind::kRead>(found.index, thread(), offset, size);
  }

  [[gnu::always_inline]] bool writes(uintptr_t address, uint64_t size) const {
    if (!in_lds(address)) {
      const Screen::Window* window =
          machine_.memory().screen.take_quickly<ClaimKind::kWrite>(lane_.lane, address, size);
      if (window) window->written->set(address - window->start + window->offset, size, true);
      return window != nullptr;
    }
    const Variable found = variable_with(address, size);
    if (!found.memory || found.memory->signalling_if_any) return false;
    const uint64_t offset = address - found.memory->base;
    if (!lds_screen().take<ClaimKind::kWrite>(found.index, thread(), offset, size)) return false;
    found.memory->written().set(offset, size, true);
    return true;
  }

  Machine& machine_;
  abi::Lane& lane_;
  SiteId site_;
};

}  // namespace fenceline
