// What wave code calls. The compiler makes that only for processors with AVX2.
#include "sim/engine/gpu/quick_wave_access.h"
#include "sim/runtime/hooks/plain_access.h"

#define FENCELINE_WAVE_HOOK FENCELINE_EXPORT __attribute__((target("avx2,popcnt")))

namespace fenceline {
namespace {

using abi::Wave;
using abi::WaveMove;

template <class T>
T& in_row(Wave::RowName name) {
  return *reinterpret_cast<T*>(&fenceline_port.wave.rows[name]);
}

// Calls back once, unless lanes are gigabytes apart.
template <class Visit>
[[gnu::always_inline]] inline void with_addresses(LaneMask lanes, uintptr_t base, int64_t scale,
                                                  uint64_t size, const Visit& visit) {
  Wave& wave = fenceline_port.wave;
  ++wave.accesses;
  wave.lane_accesses += std::popcount(lanes);
  const bool are_whole = scale == abi::kWholeAddresses;
  auto& indices = in_row<WaveAddresses::Indices>(are_whole ? Wave::kResults : Wave::kAddresses);
  for (LaneMask part = lanes; lanes != 0; lanes &= ~part) {
    if (are_whole) {
      base = wave.rows[Wave::kAddresses].room[first_lane(lanes)];
      part = WaveAddresses::narrow(lanes, wave.rows[Wave::kAddresses], indices);
    }
    visit(WaveAddresses(part, base, indices, are_whole ? 1 : scale, size));
  }
}

template <class Call>
void as_each_lane(LaneMask lanes, const Call& call) {
  abi::Lane& lane = *fenceline_port.lane;
  for_each_lane(lanes, [&](uint32_t index) {
    lane.lane = index;
    call(index);
    if (std::exchange(lane.lds_pending, 0) == 0) return;
    fenceline_port.wave.lds_pending |= lane_bit(index);
    fenceline_port.wave.lds_unsettled |= lane_bit(index);
  });
}

[[gnu::noinline]] void read_one_by_one(SiteId site, const WaveAddresses& all, LaneMask lanes,
                                       WaveMove move) {
  Wavefront& wavefront = *current_machine()->wavefront();
  as_each_lane(lanes, [&](uint32_t lane) {
    const Allocation* source =
        move == WaveMove::kCopied ? wavefront.allocation_holding(all.at(lane), all.size) : nullptr;
    if (source && !source->written().all(all.at(lane) - source->base, all.size))
      wavefront.leave_wave_code();
    fenceline_read(site, all.at(lane), all.size);
  });
}

// Whether it can matter if a write changes the bytes: to whoever waits, or for Triton's LDS.
bool needs_values(Wavefront& wavefront, SiteId site, const Allocation& target) {
  return wavefront.accessor(site).poller->recording() ||
         (target.signalling_if_any && !target.signalling_if_any->watchers.empty()) ||
         (target.kind == RegionKind::kShared && !target.is_screened &&
          current_machine()->sites()[site].redundant);
}

[[gnu::noinline]] void write_one_by_one(SiteId site, const WaveAddresses& all, LaneMask lanes,
                                        WaveMove move) {
  Wavefront& wavefront = *current_machine()->wavefront();
  const bool has_values = move == WaveMove::kValues;
  as_each_lane(lanes, [&](uint32_t lane) {
    const uintptr_t address = all.at(lane);
    if (has_values) {
      const std::byte* value = &in_row<std::byte>(Wave::kValues) + lane * all.size;
      fenceline_write(site, address, all.size, value);
      // The next lane's may have to be compared with it.
      std::memcpy(to_pointer(address), value, all.size);
      return;
    }
    const Allocation* target = wavefront.allocation_holding(address, all.size);
    if (target && needs_values(wavefront, site, *target)) wavefront.leave_wave_code();
    fenceline_write(site, address, all.size, nullptr);
  });
}

template <ClaimKind kKind>
[[gnu::always_inline]] inline void carry_out(SiteId site, LaneMask lanes, uintptr_t base,
                                             int64_t scale, uint64_t size, WaveMove move) {
  constexpr bool kWrites = kKind == ClaimKind::kWrite;
  if (size == 0) return;
  with_addresses(
      lanes, base, scale, size, [&](const WaveAddresses& all) __attribute__((always_inline)) {
        // What the first lane has had to open, the others may find open.
        WaveAddresses rest = all;
        for (bool is_first = true; site != kNoSite && rest.lanes != 0; is_first = false) {
          const LaneMask left = QuickWaveAccess<kKind>(*current_machine(), site).take(rest);
          if (left == 0) break;
          const LaneMask slow = is_first ? lane_bit(first_lane(left)) : left;
          (kWrites ? write_one_by_one : read_one_by_one)(site, WaveAddresses(all), slow, move);
          rest.lanes = left & ~slow;
        }
        if (move == WaveMove::kValues) all.move<kWrites>(fenceline_port.wave.rows[Wave::kValues]);
      });
}

using Counts = std::array<uint16_t, kWaveSize>;

[[gnu::noinline]] void read_strided_one_by_one(SiteId site, const WaveAddresses& all,
                                               int64_t stride, const Counts& counts) {
  const int32_t variable = current_machine()->sites()[site].shared_variable;
  as_each_lane(all.lanes, [&](uint32_t lane) {
    if (variable < 0) {
      fenceline_read_strided_global(site, all.at(lane), all.size, stride, counts[lane], nullptr);
    } else {
      fenceline_read_strided_lds(site, all.at(lane), all.size, stride, counts[lane], variable);
    }
  });
}

}  // namespace

FENCELINE_EXPORT void fenceline_leave_wave_code() {
  current_machine()->wavefront()->leave_wave_code();
}

// In these three, abi.h says how `base` and `scale` give the addresses.
FENCELINE_WAVE_HOOK void fenceline_wave_read(SiteId site, LaneMask lanes, uintptr_t base,
                                             int64_t scale, uint64_t size, uint64_t move) {
  carry_out<ClaimKind::kRead>(site, lanes, base, scale, size, static_cast<WaveMove>(move));
}

FENCELINE_WAVE_HOOK void fenceline_wave_write(SiteId site, LaneMask lanes, uintptr_t base,
                                              int64_t scale, uint64_t size, uint64_t move) {
  carry_out<ClaimKind::kWrite>(site, lanes, base, scale, size, static_cast<WaveMove>(move));
}

// Checks the reads of a loop. A row has each lane's count of them.
FENCELINE_WAVE_HOOK void fenceline_wave_read_strided(SiteId site, LaneMask lanes, uintptr_t base,
                                                     int64_t scale, uint64_t size, int64_t stride) {
  const Counts& counts = in_row<Counts>(Wave::kOthers);
  LaneMask reading = 0;
  for (uint32_t lane = 0; lane < kWaveSize; ++lane)
    reading |= counts[lane] != 0 ? lane_bit(lane) : 0;
  lanes &= reading;
  if (size == 0 || lanes == 0) return;
  with_addresses(lanes, base, scale, size,
                 [&](const WaveAddresses& all) __attribute__((always_inline)) {
                   uint32_t most = 1;
                   uint32_t sum = 0;
                   for (uint32_t lane = 0; lane < kWaveSize; ++lane) {
                     const uint32_t count = (all.lanes >> lane & 1) != 0 ? counts[lane] : 0;
                     most = std::max(most, count);
                     sum += count;
                   }
                   const auto step = static_cast<int32_t>(stride);
                   const int64_t way = step * int64_t{most - 1};
                   const QuickWaveAccess<ClaimKind::kRead> quickly(*current_machine(), site);
                   if (step != stride ||
                       !(quickly.are_free(all, way) || quickly.put_off(all, step, way, counts)))
                     return read_strided_one_by_one(site, WaveAddresses(all), stride, counts);
                   current_machine()->budget().count_accesses(sum);
                 });
}

// Each lane gets the word of the lane that it names.
FENCELINE_WAVE_HOOK void fenceline_wave_gather(LaneMask lanes) {
  using Words = std::array<uint32_t, kWaveSize>;
  const Words& sources = in_row<Words>(Wave::kAddresses);
  if (lanes != ~LaneMask{0}) {
    for_each_lane(lanes, [&](uint32_t lane) {
      if ((lanes & lane_bit(sources[lane])) == 0) current_machine()->memory().unwritten.notice();
    });
  }
#pragma clang loop unroll(full)
  for (uint32_t lane = 0; lane < kWaveSize; ++lane)
    in_row<Words>(Wave::kResults)[lane] = in_row<Words>(Wave::kValues)[sources[lane] % kWaveSize];
}

}  // namespace fenceline
