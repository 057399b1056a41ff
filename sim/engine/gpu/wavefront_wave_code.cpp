// A wavefront whose lanes run together. The rest of the engine sees them suspend as lanes do.
#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/machine.h"
#include "sim/support/dcheck.h"

namespace fenceline {

void Wavefront::leave_wave_code() const {
  machine_.memory().screen.stop_for(
      {SiteId{call().kernel.info->first_site}, ScreenDoubt::Kind::kWaveCode});
}

void Wavefront::start_wave_code() {
  Launch& launch = workgroup_.launch;
  if (launch.local_ids.empty()) {
    launch.local_ids.resize(group_.waves());
    for (size_t thread = 0; thread < launch.first_lanes.size(); ++thread) {
      const abi::Lane& lane = launch.first_lanes[thread];
      for (size_t dimension = 0; dimension < lane.local_id.size(); ++dimension)
        launch.local_ids[thread / group_.wave_size][dimension][lane.lane] =
            lane.local_id[dimension];
    }
  }
  ++machine_.wave_code_starts_;
  wave_code_.emplace();
  run_wave_code(call().kernel.wave_entry, call().arguments.data());
}

void Wavefront::resume_wave_code(LaneMask mask) {
  if (mask == 0) return;
  FENCELINE_DCHECK(places_.size() == 1 && mask == places_.front().lanes);
  WaveCode& own = *wave_code_;
  for_each_lane(own.wants_results ? mask : 0, [&](uint32_t lane) {
    port_.wave.rows[abi::Wave::kValues].room[lane] = lanes_[lane].value;
  });
  run_wave_code(*static_cast<abi::KernelEntry*>(own.lane.frame), own.lane.frame);
}

void Wavefront::run_wave_code(abi::KernelEntry code, const void* argument) {
  Launch& launch = workgroup_.launch;
  WaveCode& own = *wave_code_;
  abi::Wave& wave = port_.wave;
  prepare_port();
  port_.lane = &own.lane;
  port_.fuel = own.fuel;
  wave.local_ids = &launch.local_ids[index_];
  wave.live = live_;
  wave.lds_pending = own.lds_pending;
  wave.lds_unsettled = own.lds_unsettled;
  wave.in_step = own.in_step;
  const int64_t free_back_edges = wave.free_back_edges;

  code(argument);

  live_ = wave.live;
  own.lds_pending = wave.lds_pending;
  own.lds_unsettled = wave.lds_unsettled;
  own.in_step = wave.in_step;
  const uint64_t iterations = std::exchange(port_.used_fuel, 0);
  launch.wave_instructions +=
      std::exchange(wave.accesses, 0) + std::max<int64_t>(own.fuel - port_.fuel, 0);
  launch.lane_instructions += std::exchange(wave.lane_accesses, 0) + iterations;
  own.fuel = port_.fuel > 0 ? port_.fuel : abi::kFuel;
  count_fuel(iterations, port_.fuel > 0 ? 0 : std::popcount(live_) * abi::kFuel);
  iterations_ += free_back_edges - wave.free_back_edges;
  after_running();

  const SiteId site{own.lane.site};
  FENCELINE_DCHECK((site == kNoSite) == (live_ == 0));
  if (site == kNoSite) return places_.clear();
  // One by one, the others would have run ahead, and so shown their faults even if these never end.
  constexpr uint32_t kMostTurnsApart = 4096;
  own.turns_apart = wave.lanes == live_ ? 0 : own.turns_apart + 1;
  if (own.turns_apart == kMostTurnsApart) leave_wave_code();
  places_.resize(1);
  places_.front() = {wave.lanes, site, machine_.sites()[site].position};
  own.wants_results = (wave.operands >> abi::Wave::kResults & 1) != 0;
  if (wave.operands != 0) take_operands();
}

void Wavefront::take_operands() {
  constexpr std::array kFields{&abi::Lane::address, &abi::Lane::value, &abi::Lane::compare};
  const abi::Wave& wave = port_.wave;
  make_lanes(std::bit_width(wave.lanes));
  for (size_t row = 0; row < kFields.size(); ++row) {
    for_each_lane((wave.operands >> row & 1) != 0 ? wave.lanes : 0,
                  [all = lanes_.data(), field = kFields[row], given = wave.rows[row].room.data()](
                      uint32_t lane) { all[lane].*field = given[lane]; });
  }
}

}  // namespace fenceline
