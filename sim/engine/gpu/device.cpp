#include "sim/engine/gpu/device.h"

#include "sim/engine/gpu/launch.h"
#include "sim/engine/streams/stream.h"
#include "sim/support/dcheck.h"

namespace fenceline {

void Device::set_counted(Allocation& allocation, bool counted) {
  if (std::exchange(allocation.counted, counted) == counted) return;
  bytes_allocated_ =
      counted ? bytes_allocated_ + allocation.size : bytes_allocated_ - allocation.size;
}

bool Device::take(ComputeUnitId unit, const Room& room) {
  Room& left = free_room_[raw(unit)];
  if (!left.holds(room)) return false;
  left.simd_parts -= room.simd_parts;
  left.lds -= room.lds;
  return true;
}

void Device::add_room() {
  has_added_room_ = true;
  for (uint32_t unit = 0; unit < free_room_.size(); ++unit) {
    free_room_[unit] = {0, 0};
    give_back(ComputeUnitId{unit}, Room());
  }
}

void Device::give_back(ComputeUnitId unit, const Room& room) {
  Room& left = free_room_[raw(unit)];
  left.simd_parts += room.simd_parts;
  left.lds += room.lds;
  FENCELINE_DCHECK(has_added_room_ || Room().holds(left));
  for (Stream* stream : dispatching) {
    stream->launch()->offer(unit);
    stream->wake();
  }
}

}  // namespace fenceline
