#include "sim/model/thread_registry.h"
#include "sim/support/dcheck.h"

namespace fenceline {

ActivityId ThreadRegistry::add_activity(const Activity& activity) {
  activities_.push_back(activity);
  return static_cast<ActivityId>(activities_.size() - 1);
}

GroupId ThreadRegistry::add_group(ActivityId activity, uint64_t index) {
  FENCELINE_DCHECK(groups_.size() < kMaxGroups && raw(activity) < activities_.size());
  groups_.push_back({activity, (*this)[activity].timeline, index, nullptr});
  return static_cast<GroupId>(groups_.size() - 1);
}

LaneMask ThreadRegistry::left_early(const Stamp& stamp) const {
  const std::vector<Time>& left_at = *(*this)[group_of(stamp.wave)].left_at;
  const uint32_t first_thread = index_in_group(stamp.wave) * kWaveSize;
  LaneMask lanes = 0;
  for_each_lane(stamp.lanes, [&](uint32_t lane) {
    if (left_at[first_thread + lane] < stamp.time) lanes |= lane_bit(lane);
  });
  return lanes;
}

bool ThreadRegistry::knows_wave(WaveId wave, Time time, const TimeMap& known) const {
  const GroupRecord& group = (*this)[group_of(wave)];
  return knows_finished(group_of(wave), known) ||
         time_at(known, clock_key::barrier(group.timeline, group_of(wave))) >= time ||
         time_at(known, clock_key::wave(group.timeline, wave)) >= time;
}

LaneMask ThreadRegistry::unknown(const Stamp& stamp, const TimeMap& known) const {
  const GroupId group = group_of(stamp.wave);
  const TimelineId timeline = (*this)[group].timeline;
  if (knows_finished(group, known)) return 0;

  Time barrier = time_at(known, clock_key::barrier(timeline, group));
  if ((*this)[group].left_at)
    barrier = std::max(barrier, time_at(known, clock_key::incomplete_barrier(timeline, group)));
  LaneMask lanes = missed_barrier(stamp, barrier);
  if (lanes == 0 || time_at(known, clock_key::wave(timeline, stamp.wave)) >= stamp.time) return 0;

  for_each_lane(lanes, [&](uint32_t lane) {
    const ThreadId thread{stamp.wave, static_cast<uint8_t>(lane)};
    if (time_at(known, clock_key::thread(timeline, thread)) >= stamp.time) lanes &= ~lane_bit(lane);
  });
  return lanes;
}

}  // namespace fenceline
