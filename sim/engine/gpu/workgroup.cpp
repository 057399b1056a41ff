#include "sim/engine/gpu/workgroup.h"

#include "sim/engine/gpu/launch.h"
#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"
#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

constexpr uint32_t kLdsAlignment = 256;

std::array<uint32_t, 3> to_array(const Dim3& dim) { return {dim.x, dim.y, dim.z}; }

uint64_t reduce(Reduction reduction, const std::vector<std::unique_ptr<Wavefront>>& wavefronts) {
  uint64_t result = reduction == Reduction::kAnd ? ~uint64_t{0} : 0;
  for (const auto& wavefront : wavefronts) {
    for_each_lane(wavefront->at_barrier().lanes, [&](uint32_t lane) {
      const uint64_t operand = wavefront->operand(lane);
      if (reduction == Reduction::kAdd) result += operand;
      if (reduction == Reduction::kAnd) result &= operand;
      if (reduction == Reduction::kOr) result |= operand;
    });
  }
  return result;
}

}  // namespace

Workgroup::Workgroup(Launch& launch, uint64_t index, ComputeUnitId compute_unit)
    : launch(launch),
      compute_unit(compute_unit),
      group(launch.machine.registry(), launch.activity, index, launch.call.block.volume(),
            launch.start),
      live_(group.waves()) {
  abi.id = to_array(launch.call.grid.coordinates(index));
  abi.size = to_array(launch.call.block);
  abi.count = to_array(launch.call.grid);
  abi.variables = launch.stream.context.variables(*launch.call.kernel.module).data();
  abi.compute_unit = raw(compute_unit);
  create_lds();
  offer_to_screen();
  screen_lds();
  for (uint32_t wave = 0; wave < group.waves(); ++wave) {
    wavefronts_.push_back(std::make_unique<Wavefront>(launch.machine, *this, wave));
    launch.machine.scheduler().ready(*wavefronts_.back());
  }
}

Workgroup::~Workgroup() {
  for (const Allocation& allocation : shared)
    launch.machine.memory().address_space.destroy_shared(allocation);
}

void Workgroup::create_lds() {
  const std::vector<SharedVariable>& variables = launch.call.kernel.info->shared_variables;
  if (variables.empty()) return;
  const auto size_of = [&](const SharedVariable& variable) {
    return variable.dynamic ? launch.call.dynamic_lds : variable.size;
  };
  abi.lds_span = variables.back().offset + size_of(variables.back()) + abi::kLdsGap;
  lds_.resize(abi.lds_span + kLdsAlignment);
  abi.lds_base = (reinterpret_cast<uintptr_t>(lds_.data()) / kLdsAlignment + 1) * kLdsAlignment;

  shared.reserve(variables.size());
  for (const SharedVariable& variable : variables) {
    launch.machine.memory().address_space.create_shared(shared.emplace_back(
        Region{.kind = RegionKind::kShared,
               .device = group.device,
               .base = abi.lds_base + variable.offset,
               .size = size_of(variable),
               .name = &variable.name,
               .type = {launch.call.kernel.module->manifest.types, variable.type}}));
  }
}

void Workgroup::offer_to_screen() {
  Screen& screen = launch.machine.memory().screen;
  if (screen.is_on() && !launch.screened.is_screened())
    screen.admit(launch.screened, group, launch.call.grid.volume() * group.size);
}

// Every access so far must come before all that follow.
void Workgroup::screen_lds() {
  const Screen& screen = launch.machine.memory().screen;
  if (lds_screen || lds_loads || shared.empty() || !launch.screened.is_screened() ||
      !screen.is_on() || screen.skips(SiteId{launch.call.kernel.info->first_site}))
    return;
  for (size_t i = 0; i < shared.size(); ++i) shared[i].is_screened = launch.screens_variable[i];
  lds_screen.emplace(shared, group.slots(), launch.machine.port().lds);
}

void Workgroup::doubt_lds() const {
  const KernelInfo& kernel = *launch.call.kernel.info;
  bool may_be_no_race = kernel.has_atomics || !group.states.empty();
  for (uint32_t i = 0; i < kernel.sites; ++i)
    may_be_no_race |= launch.machine.sites()[SiteId{kernel.first_site + i}].redundant;
  using enum ScreenDoubt::Kind;
  launch.machine.memory().screen.stop_for(
      {SiteId{kernel.first_site}, may_be_no_race ? kClaims : kRacingClaims});
}

// A thread that has returned releases nothing to later barriers.
void Workgroup::settle_screen() {
  if (std::ranges::any_of(wavefronts_, &Wavefront::has_left_unsettled_lds))
    launch.machine.memory().screen.stop_for({SiteId{launch.call.kernel.info->first_site}});
  lds_screen->settle();
}

Allocation& Workgroup::shared_near(uintptr_t address) {
  for (Allocation& allocation : shared) {
    if (address < allocation.base + allocation.size + abi::kLdsGap / 2) return allocation;
  }
  return shared.back();
}

// Every access to LDS has been waited for, so even a barrier without fences orders them.
void Workgroup::settle_lds() {
  if (lds_screen) lds_screen->settle();
  screen_lds();
  for (Allocation& allocation : shared) {
    launch.machine.observer().on_region_settled(allocation);
    if (!allocation.signalling_if_any) continue;
    for (auto& [offset, word] : allocation.signalling().words) word.history.forget_older();
  }
}

void Workgroup::arrive() {
  ++arrived_;
  check_barrier();
}

void Workgroup::wavefront_returned() {
  launch.machine.strategy().touch(
      {Resource::Kind::kLaunch, raw(launch.activity), Resource::Use::kSignal});
  if (--live_ == 0) return launch.retire(*this);
  check_barrier();
}

void Workgroup::check_barrier() {
  launch.machine.strategy().touch(barrier_resource(Resource::Use::kSignal));
  FENCELINE_DCHECK(arrived_ <= live_);
  if (arrived_ < live_) {
    for (const auto& wavefront : wavefronts_) wavefront->wake_if_polling_through_barrier();
    return;
  }
  const SiteTable& sites = launch.machine.sites();
  std::array<LanesAt, kMaxWavesPerGroup> places;
  std::array<BarrierArrival, kMaxWavesPerGroup> arrivals;
  Reduction reduction = Reduction::kNone;
  const size_t waves = wavefronts_.size();
  for (size_t wave = 0; wave < waves; ++wave) {
    places[wave] = wavefronts_[wave]->at_barrier();
    const Site& site = sites[places[wave].site];
    arrivals[wave] = {places[wave].lanes, wavefronts_[wave]->live(), site.fenced};
    reduction = std::max(reduction, site.reduction);
  }
  launch.machine.observer().on_barrier(group, std::span(places).first(waves));
  const Time barrier_before = group.last_barrier;
  barrier(group, std::span(arrivals).first(waves));
  const bool is_full = group.last_barrier != barrier_before;
  if (!is_full) ++group.now;  // Even a bare one parts what comes before it from what follows.
  if (lds_screen && is_full) settle_screen();
  if (is_full && !launch.machine.registry()[group.id].left_at) screen_lds();
  const bool has_bare =
      std::ranges::any_of(std::span(arrivals).first(waves),
                          [](const BarrierArrival& one) { return one.lanes != 0 && !one.fenced; });
  if (has_bare && std::ranges::none_of(wavefronts_, &Wavefront::has_pending_lds)) settle_lds();
  for (uint32_t wave = 0; wave < waves; ++wave)
    launch.machine.memory().in_flight.tell(wave_of(group.id, wave));

  const uint64_t result = reduction == Reduction::kNone ? 0 : reduce(reduction, wavefronts_);
  arrived_ = 0;
  ++barriers_;
  for (const auto& wavefront : wavefronts_) wavefront->leave_barrier(result, is_full);
}

}  // namespace fenceline
