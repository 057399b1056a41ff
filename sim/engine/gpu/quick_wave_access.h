// What quick_access.h is to a lane, for an instruction of wave code.
#pragma once

#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/wave_addresses.h"
#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"

namespace fenceline {

template <ClaimKind kKind>
class QuickWaveAccess {
 public:
  [[gnu::always_inline]] QuickWaveAccess(Machine& machine, SiteId site)
      : machine_(machine),
        site_(site),
        variable_(machine.sites()[site].shared_variable),
        lds_(machine.quick_lds().screen) {}

  // Checks and counts what it can, and returns the lanes that have to come one by one.
  [[gnu::always_inline]] LaneMask take(const WaveAddresses& all) const {
    LaneMask left = 0;
    if (!kWrites && all.is_one_address()) {
      left = take_one_address(all) ? 0 : all.lanes;
    } else if (kWrites || !are_free(all)) {
      all.for_each_run([&](const Run& run) __attribute__((always_inline)) {
        if (kWrites) __builtin_prefetch(to_pointer(run.address), 1);
        if (!screen(run, all.size) && (run.lanes == 1 || !report(run, all.size, all.size)))
          left |= run.mask();
      });
    }
    machine_.budget().count_accesses(std::popcount(all.lanes & ~left));
    return left;
  }

  // Whether these reads need no more than to be counted, even if each lane goes on for `way` bytes.
  [[gnu::always_inline]] bool are_free(const WaveAddresses& all, int64_t way = 0) const {
    const Screen::Window* window =
        variable_ < 0 ? machine_.memory().screen.read_among(all.at(first_lane(all.lanes)), 1)
                      : nullptr;
    return window && all.are_within(window->free_start, window->free_size, way);
  }

  // Puts off the claims of a loop's reads in LDS, and returns whether it could.
  [[gnu::always_inline]] bool put_off(const WaveAddresses& all, int32_t stride, int64_t way,
                                      const std::array<uint16_t, kWaveSize>& counts) const {
    if (!lds_ || variable_ < 0) return false;
    LdsScreen::Variable& variable = (*lds_)[variable_];
    if (!all.are_within(variable.base, variable.size, way) || !variable.written->is_complete())
      return false;
    LdsScreen::Reads* next = LdsScreen::room_to_put_off(variable, std::popcount(all.lanes));
    if (!next) return false;
    note_lds_access(all.lanes);
    const uint32_t first_thread = machine_.quick_lds().first_thread;
    for_each_lane(all.lanes, [&, base = variable.base](uint32_t lane) {
      *next++ = {static_cast<uint32_t>(all.at(lane) - base), static_cast<uint32_t>(all.size),
                 stride, counts[lane], static_cast<uint16_t>(first_thread + lane)};
    });
    return true;
  }

 private:
  using Run = WaveAddresses::Run;
  static constexpr bool kWrites = kKind == ClaimKind::kWrite;

  // Any two readers leave the claim that all would.
  [[gnu::always_inline]] bool take_one_address(const WaveAddresses& all) const {
    const Run first{first_lane(all.lanes), 1, all.at(0)};
    const Run last{kWaveSize - 1 - std::countl_zero(all.lanes), 1, first.address};
    if (are_free(all)) return true;
    if (screen(first, all.size) && screen(last, all.size)) {
      if (lds_variable(first.address)) note_lds_access(all.lanes);
      return true;
    }
    const Run whole{first.first, last.first - first.first + 1, first.address};
    return whole.mask() == all.lanes && report(whole, all.size, 0);
  }

  [[gnu::always_inline]] LdsScreen::Variable* lds_variable(uintptr_t address) const {
    if (!lds_) return nullptr;
    return variable_ >= 0 ? &(*lds_)[variable_] : lds_->find(address);
  }

  void note_lds_access(LaneMask lanes) const {
    machine_.port().wave.lds_pending |= lanes;
    machine_.port().wave.lds_unsettled |= lanes;
  }

  [[gnu::always_inline]] static bool is_written(WrittenBytes& written, uint64_t offset,
                                                uint64_t size) {
    if (!kWrites) return written.all_quickly(offset, size) || written.all(offset, size);
    if (!written.write_quickly(offset, size)) written.set(offset, size, true);
    return true;
  }

  [[gnu::always_inline]] bool screen(const Run& run, uint64_t size) const {
    if (LdsScreen::Variable* variable = lds_variable(run.address)) {
      const uint64_t offset = run.address - variable->base;
      note_lds_access(run.mask());
      return variable->contains(offset, size * run.lanes) &&
             !(kWrites && variable->memory->signalling_if_any) &&
             lds_->take_quickly<kKind>(*variable, machine_.quick_lds().first_thread + run.first,
                                       offset, size, run.lanes) &&
             is_written(*variable->written, offset, size * run.lanes);
    }
    const Screen::Window* window = variable_ < 0 ? machine_.memory().screen.take_quickly<kKind>(
                                                       run.first, run.address, size, run.lanes)
                                                 : nullptr;
    return window && is_written(*window->written, run.address - window->start + window->offset,
                                size * run.lanes);
  }

  // Tells observers of the lanes in one event, as the coalescer would.
  [[gnu::noinline]] bool report(const Run& run, uint64_t size, uint64_t stride) const {
    Memory& memory = machine_.memory();
    Wavefront& wavefront = *machine_.wavefront();
    const uint64_t bytes = size + stride * (run.lanes - 1);
    Allocation* found = memory.address_space.find_holding(run.address, bytes);
    if (variable_ >= 0 || !found || !memory.screen.lets_coalesce(*found) ||
        !wavefront.workgroup().launch.stream.context.may_access(*found) ||
        (kWrites && found->has_signals()) ||
        !is_written(found->written(), run.address - found->base, bytes))
      return false;
    machine_.port().lane->lane = run.first;
    memory.report_wave(
        {{wavefront.accessor(site_).thread, site_, kWrites, found, run.address - found->base, size},
         static_cast<int64_t>(stride),
         run.lanes});
    return true;
  }

  Machine& machine_;
  SiteId site_;
  int32_t variable_;
  LdsScreen* lds_;
};

}  // namespace fenceline
