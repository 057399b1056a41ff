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
  const uint64_t head = clock_key::barrier(group.timeline, group_of(wave));
  const TimeMap& family = known.around(head, Later::kFamilyBits);
  return time_at(family, head) >= time ||
         time_at(family, clock_key::wave(group.timeline, wave)) >= time ||
         knows_finished(group_of(wave), known);
}

LaneMask ThreadRegistry::unknown(const Stamp& stamp, const TimeMap& known) const {
  const GroupId group = group_of(stamp.wave);
  const TimelineId timeline = (*this)[group].timeline;
  if (knows_finished(group, known)) return 0;

  const TimeMap& family = known.around(clock_key::barrier(timeline, group), Later::kFamilyBits);
  Time barrier = time_at(family, clock_key::barrier(timeline, group));
  if ((*this)[group].left_at)
    barrier = std::max(barrier, time_at(family, clock_key::incomplete_barrier(timeline, group)));
  LaneMask lanes = missed_barrier(stamp, barrier);
  if (lanes == 0 || time_at(family, clock_key::wave(timeline, stamp.wave)) >= stamp.time) return 0;

  const uint64_t first = clock_key::thread(timeline, {stamp.wave, 0});
  family.for_each(first + first_lane(lanes), first + std::bit_width(lanes) - 1,
                  [&](uint64_t key, Time time) {
                    if (time >= stamp.time) lanes &= ~lane_bit(key - first);
                  });
  return lanes;
}

}  // namespace fenceline
