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
      const LaneMask followers = all.followers();
      const LaneMask alone = all.lanes & ~followers & ~(followers >> 1);
      if (alone != 0) left = screen_each(all, alone);
      Target target;
      all.for_each_run(followers, [&](const Run& run) __attribute__((always_inline)) {
        if (!screen(target, run, all.size) && !report(run, all.size, all.size)) left |= run.mask();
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

  // A window or a variable, as far as the screen can take accesses there without a question.
  struct Target {
    uintptr_t start = 0;
    uint64_t size = 0;
    Claims* claims = nullptr;
    Claimant first_lane;
    WrittenBytes* written = nullptr;  // Null if all is.
    uint64_t offset = 0;              // Of its start, in those.
    bool is_lds = false;
  };

  // Any two readers leave the claim that all would.
  [[gnu::always_inline]] bool take_one_address(const WaveAddresses& all) const {
    const Run first{first_lane(all.lanes), 1, all.at(0)};
    const Run last{kWaveSize - 1 - std::countl_zero(all.lanes), 1, first.address};
    if (are_free(all)) return true;
    if (Target target; screen(target, first, all.size) && screen(target, last, all.size)) {
      if (target.is_lds) note_lds_access(all.lanes);
      return true;
    }
    const Run whole{first.first, last.first - first.first + 1, first.address};
    return whole.mask() == all.lanes && report(whole, all.size, 0);
  }

  [[gnu::always_inline]] Target target_at(uintptr_t address) const {
    const auto unless_complete = [](WrittenBytes* all) {
      return all->is_complete() ? nullptr : all;
    };
    LdsScreen::Variable* variable = nullptr;
    if (lds_) variable = variable_ >= 0 ? &(*lds_)[variable_] : lds_->find(address);
    if (variable) {
      if (kWrites && (!variable->is_written || variable->memory->signalling_if_any)) return {};
      return {variable->base,
              variable->size,
              &variable->claims,
              lds_->claimant(machine_.quick_lds().first_thread),
              unless_complete(variable->written),
              0,
              true};
    }
    const Screen& screen = machine_.memory().screen;
    const Screen::Window* window = variable_ < 0 ? screen.window_with<kKind>(address, 1) : nullptr;
    if (!window) return {};
    return {window->start,
            window->reach,
            window->claims,
            screen.claimant(*window, 0),
            unless_complete(window->written),
            window->offset};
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

  // `target` is that of the run before, if any.
  [[gnu::always_inline]] bool screen(Target& target, const Run& run, uint64_t size) const {
    if (run.address - target.start >= target.size) target = target_at(run.address);
    const uint64_t place = run.address - target.start;
    const uint64_t bytes = size * run.lanes;
    if (place >= target.size || bytes > target.size - place) return false;
    if (target.is_lds) note_lds_access(run.mask());
    const Claimant by = target.first_lane.plus(run.first);
    return (!target.claims ||
            target.claims->template take_each<kKind>(by, place, size, run.lanes)) &&
           (!target.written || is_written(*target.written, target.offset + place, bytes));
  }

  // For lanes that are in no run. Returns those that it has not taken.
  [[gnu::noinline]] LaneMask screen_each(const WaveAddresses all, LaneMask lanes) const {
    const uint64_t size = all.size;
    LaneMask left = 0;
    for (Target target; lanes != 0;) {
      const uint32_t first = first_lane(lanes);
      lanes &= lanes - 1;
      if (!screen(target, {first, 1, all.at(first)}, size)) left |= lane_bit(first);
      if (!target.claims || !target.claims->has_pieces_of(size) || target.size < size) continue;
      // The lanes that follow are mostly in the same place.
      Claim* const pieces = target.claims->data();
      const int shift = std::countr_zero(size);
      const uint64_t last = target.size - size;
      const LaneMask before = lanes;
      for (; lanes != 0; lanes &= lanes - 1) {
        const uint64_t place = all.at(first_lane(lanes)) - target.start;
        const Claimant by = target.first_lane.plus(first_lane(lanes));
        if (place > last || (place & (size - 1)) != 0 || !by.take<kKind>(pieces[place >> shift]) ||
            (target.written && !is_written(*target.written, target.offset + place, size)))
          break;
      }
      if (target.is_lds) note_lds_access(before & ~lanes);
    }
    return left;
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
