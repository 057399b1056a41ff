// The names of things in a run. Each is its own type, so that none can stand in for another.
#pragma once

#include <bit>
#include <cstdint>

#include "sim/abi/abi.h"
#include "sim/support/raw.h"

namespace fenceline {

enum class DeviceId : uint16_t {};
enum class ProcessId : uint16_t {};   // A process gets a new one when it runs another program.
enum class TimelineId : uint32_t {};  // A stream or a host thread.
enum class ActivityId : uint32_t {};  // A launch, a copy, a fill or a host thread.
enum class GroupId : uint32_t {};     // A workgroup. Any other activity is a group of one thread.
enum class WaveId : uint32_t {};      // A group and the index of a wavefront in it.
enum class RegionId : uint32_t {};    // An allocation or a variable. Only those of LDS are reused.
enum class StoreId : uint64_t {};     // An atomic store or read-modify-write.
enum class CaptureId : uint32_t {};   // The capture of a stream into a graph.
enum class PayloadId : uint64_t {};   // The put of a put_signal.

constexpr DeviceId kHost{0xffff};
constexpr StoreId kNoStore{0};
constexpr PayloadId kNoPayload{0};
constexpr CaptureId kNoCapture{0};

constexpr uint32_t kMaxWavesPerGroup = 32;
constexpr uint32_t kMaxGroups = uint32_t{1} << 27;

constexpr WaveId wave_of(GroupId group, uint32_t index) {
  return WaveId{raw(group) * kMaxWavesPerGroup + index};
}
constexpr GroupId group_of(WaveId wave) { return GroupId{raw(wave) / kMaxWavesPerGroup}; }
constexpr uint32_t index_in_group(WaveId wave) { return raw(wave) % kMaxWavesPerGroup; }

// One work-item, host thread or copy.
struct ThreadId {
  WaveId wave{};
  uint8_t lane = 0;

  constexpr GroupId group() const { return group_of(wave); }
  constexpr uint32_t index() const { return index_in_group(wave) * kWaveSize + lane; }
  bool operator==(const ThreadId&) const = default;
};

using LaneMask = uint64_t;

constexpr LaneMask lane_bit(uint32_t lane) { return LaneMask{1} << lane; }
constexpr uint8_t first_lane(LaneMask lanes) { return std::countr_zero(lanes); }
constexpr LaneMask first_lanes(uint32_t count) {
  return count >= kWaveSize ? ~LaneMask{0} : lane_bit(count) - 1;
}

template <class Visit>
void for_each_lane(LaneMask lanes, Visit&& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(uint32_t{first_lane(lanes)});
}

}  // namespace fenceline
