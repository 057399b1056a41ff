// Which lanes run next, and when a wavefront waits.
#include "sim/engine/gpu/wavefront.h"

#include "sim/engine/gpu/lane_ops.h"
#include "sim/engine/gpu/launch.h"
#include "sim/engine/machine.h"
#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

constexpr uint32_t kIterationsPerTurn = abi::kFuel;
// Of the back edges that lanes may skip, they still suspend at one in this many.
constexpr uint32_t kIterationsPerLook = 64;
constexpr Nanoseconds kClockTick = 100;
constexpr Nanoseconds kTurnTime = 10'000;

constexpr bool is_lane_op(Op op) { return op >= Op::kBallot && op <= Op::kFirstLane; }

// Whether another task can tell, by the values that it reads, when this instruction ran.
bool is_visible(const Site& site) {
  return is_atomic(site.op) || (site.op == Op::kFence && site.order == Order::kSeqCst);
}

// Mostly all of a whole wavefront are, which is quicker to tell.
LaneMask lanes_at(std::span<const abi::Lane> all, LaneMask some, SiteId site) {
  if (some == ~LaneMask{0}) {
    uint32_t differences = 0;
#pragma clang loop unroll(full)
    for (uint32_t lane = 0; lane < kWaveSize; ++lane) differences |= all[lane].site ^ raw(site);
    if (differences == 0) return some;
  }
  LaneMask there = 0;
  for_each_lane(some,
                [&](uint32_t lane) { there |= all[lane].site == raw(site) ? lane_bit(lane) : 0; });
  return there;
}

}  // namespace

Wavefront::Wavefront(Machine& machine, Workgroup& workgroup, uint32_t index)
    : Task(machine.scheduler().new_task_id(), TaskKind::kWavefront, workgroup.group.device,
           workgroup.group.timeline, workgroup.group.id),
      machine_(machine),
      port_(machine.port()),
      workgroup_(workgroup),
      group_(workgroup.group),
      index_(index),
      live_(workgroup.group.lanes_of(index)) {}

const KernelCall& Wavefront::call() const { return workgroup_.launch.call; }

uint64_t& Wavefront::taken_slots() const {
  return workgroup_.launch.stream.gpu.wave_slots[workgroup_.compute_unit];
}

uint32_t Wavefront::slot() {
  machine_.note_order_observed();
  if (!slot_) slot_ = std::countr_one(taken_slots()) % 64;  // A probe may take more.

  taken_slots() |= uint64_t{1} << *slot_;
  return *slot_;
}

Lanes Wavefront::together(LaneMask mask) const { return {group_, index_, mask}; }

template <class Run>
void Wavefront::run_lanes(LaneMask mask, const Run& run) {
  if (mask == 0) return;
  prepare_port();
  abi::Port& port = port_;
  port.lanes = lanes_.data();
  port.fuel = kIterationsPerTurn;
  for (port.later_lanes = mask; port.later_lanes != 0;) {
    port.lane = port.lanes + first_lane(port.later_lanes);
    port.later_lanes &= port.later_lanes - 1;
    run(*port.lane);
    if (port.fuel != kIterationsPerTurn || port.used_fuel != 0) refuel();
  }
  if (port.skipped_back_edges != 0) ++iterations_;
  after_running();
  note_places(mask);
}

void Wavefront::after_running() {
  machine_.memory().flush_lanes();
  if (auto& stale = machine_.memory().stale) stale->restore();
  if (std::exchange(port_.private_change, 0) != 0) poller_.invalidate();
  machine_.budget().count_accesses(std::exchange(port_.shortcuts, 0));
  machine_.budget().count_iterations(port_.skipped_back_edges);
  own_iterations_ += std::exchange(port_.skipped_back_edges, 0);
}

void Wavefront::note_places(LaneMask moved) {
  std::erase_if(places_, [&](const Place& one) { return (one.lanes & ~moved) == 0; });
  for (Place& one : places_) one.lanes &= ~moved;
  while (moved != 0) {
    const SiteId site{lanes_[first_lane(moved)].site};
    const LaneMask there = lanes_at(lanes_, moved, site);
    moved &= ~there;
    const auto known = std::ranges::find(places_, site, &Place::site);
    if (site == kNoSite) {
      live_ &= ~there;
    } else if (known != places_.end()) {
      known->lanes |= there;
    } else {
      places_.push_back({there, site, machine_.sites()[site].position});
    }
  }
}

void Wavefront::refuel() {
  const uint64_t latest = kIterationsPerTurn - port_.fuel;
  count_fuel(latest + std::exchange(port_.used_fuel, 0), port_.fuel <= 0 ? latest : 0);
  port_.fuel = kIterationsPerTurn;
}

void Wavefront::count_fuel(uint64_t all, uint64_t unfinished) {
  machine_.budget().count_iterations(all);
  machine_.budget().excuse_iterations(all - unfinished);
  own_iterations_ += unfinished;
  if (unfinished != 0) spins = kSpinsPerTurn;
}

void Wavefront::prepare_port() {
  Memory& memory = machine_.memory();
  const bool is_quick = !poller_.recording() && !memory.repetition;
  memory.screen.enter(workgroup_.launch.screened, group_, index_, is_quick);
  const bool has_quick_lds = is_quick && workgroup_.lds_screen && !workgroup_.lds_loads;
  machine_.quick_lds_ = {has_quick_lds ? &*workgroup_.lds_screen : nullptr, index_ * kWaveSize};
  // The port and the sites are the process's own, so this key is new to them.
  ++port_.lds.key;
  if (has_quick_lds)
    port_.lds.first_lanes_claim =
        workgroup_.lds_screen->first_claim() + Claimant::claims_for(uint64_t{index_} * kWaveSize);
  port_.wave.free_back_edges = is_quick && port_.watching == 0 && parked_ == 0
                                   ? kIterationsPerLook - 1 - iterations_ % kIterationsPerLook
                                   : 0;
  port_.skips_back_edges = port_.wave.free_back_edges != 0 ? 1 : 0;
}

// Adds those that it lacks of the first so many.
void Wavefront::make_lanes(uint32_t count) {
  const auto first = workgroup_.launch.first_lanes.begin() + ptrdiff_t{index_} * group_.wave_size;
  if (lanes_.size() < count) lanes_.insert(lanes_.end(), first + std::ssize(lanes_), first + count);
}

void Wavefront::start() {
  if (workgroup_.launch.suits_wave_code(std::popcount(live_))) return start_wave_code();
  make_lanes(std::popcount(live_));
  if (machine_.memory().unwritten.tracks) taints_.resize(lanes_.size());
  const abi::KernelEntry entry = call().kernel.entry;
  const void* arguments = call().arguments.data();
  run_lanes(live_, [=](const abi::Lane& /*lane*/) { entry(arguments); });
}

void Wavefront::resume(LaneMask mask) {
  if (wave_code_) return resume_wave_code(mask);
  run_lanes(mask, [](const abi::Lane& lane) {
    (*static_cast<void (**)(void*)>(lane.frame))(lane.frame);
  });
}

void Wavefront::step() {
  FENCELINE_DCHECK(!running_ && live_ != 0 && (parked_ & resumable_) == 0 &&
                   ((parked_ | resumable_) & ~live_) == 0);
  const uint64_t work_before = machine_.budget().work();
  machine_.wavefront_ = this;
  port_.workgroup = &workgroup_.abi;
  stack_top_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  running_ = true;
  machine_.strategy().touch(workgroup_.barrier_resource(Resource::Use::kAwait));
  machine_.strategy().touch({Resource::Kind::kMappings, 0, Resource::Use::kShared});
  machine_.in_kernel_code_ = true;
  workgroup_.offer_to_screen();
  if (wave_code_ && machine_.livelocks().is_in_charge()) leave_wave_code();
  if (!wave_code_ && lanes_.empty()) start();

  bool acted = false;
  Next next = Next::kGoOn;
  while (next == Next::kGoOn) {
    machine_.in_kernel_code_ = true;
    resume(std::exchange(resumable_, 0));
    machine_.in_kernel_code_ = false;
    if (port_.unwritten_local != 0) machine_.memory().unwritten.notice();
    next = live_ == 0 ? Next::kWait : advance(acted);
  }
  running_ = false;
  machine_.wavefront_ = nullptr;
  machine_.device(workgroup_.launch.stream.device).work += machine_.budget().work() - work_before;

  if (next == Next::kYield) return machine_.scheduler().ready(*this);
  if (live_ != 0) return;
  machine_.livelocks().note_progress();
  machine_.budget().excuse_iterations(own_iterations_);
  frames_.reset();
  if (slot_) taken_slots() &= ~(uint64_t{1} << *slot_);

  workgroup_.wavefront_returned();
}

LanesAt Wavefront::earliest(LaneMask candidates) const {
  LanesAt first{wave_of(group, index_), 0, kNoSite};
  std::pair least{UINT32_MAX, uint8_t{0}};
  for (const Place& place : places_) {
    const LaneMask lanes = place.lanes & candidates;
    const std::pair rank{place.position, first_lane(lanes)};
    if (lanes == 0 || rank >= least) continue;
    least = rank;
    first.lanes = lanes;
    first.site = place.site;
  }
  return first;
}

Wavefront::Next Wavefront::advance(bool& acted) {
  const LaneMask candidates = live_ & ~parked_;
  if (candidates == 0 || (wave_code_ && parked_ != 0)) return Next::kWait;
  LanesAt lanes = earliest(candidates);
  machine_.latest_lanes_ = {lanes.first_thread(), lanes.site};
  if (parked_ != 0 && !may_run_ahead(machine_.sites()[lanes.site].op)) return Next::kWait;

  if (machine_.sites()[lanes.site].op == Op::kBarrier) {
    const std::optional<LanesAt> first = before_barrier(lanes, candidates & ~lanes.lanes);
    if (!first) {
      if (parked_ != 0) return Next::kWait;
      poller_.leave_loops_before(machine_.sites()[lanes.site].position);
      poller_.note_needs({.barrier = true});
      if (workgroup_.lds_loads) wait_for_loads(lanes);
      at_barrier_ = lanes;
      workgroup_.arrive();
      return at_barrier_.lanes == 0 ? Next::kYield : Next::kWait;
    }
    lanes = *first;
  }

  const Site& site = machine_.sites()[lanes.site];
  if (site.op == Op::kBackEdge) return back_edge(lanes);
  if (site.op == Op::kLeaveWait) {
    resumable_ |= lanes.lanes;
    return machine_.scheduler().time_outs.leave_wait(*this) ? Next::kYield : Next::kGoOn;
  }
  if (is_visible(site)) {
    about_to_poll = site.op != Op::kStore && site.op != Op::kFence;
    if (std::exchange(acted, true)) return Next::kYield;
  }
  poller_.leave_loops_before(site.position);
  execute(lanes);
  resumable_ |= lanes.lanes;
  return Next::kGoOn;
}

bool Wavefront::may_run_ahead(Op op) const {
  if (op == Op::kFence) return lockstep_ >= Lockstep::kUpToLaneOps;
  if (op == Op::kWaveBarrier || is_lane_op(op)) return lockstep_ == Lockstep::kOff;
  return lockstep_ != Lockstep::kStrict;
}

// Lanes that are elsewhere may yet return, so they run first. They have diverged once they reach
// another barrier, or the place where they would meet the waiting lanes again.
std::optional<LanesAt> Wavefront::before_barrier(const LanesAt& waiting, LaneMask others) {
  if (others == 0) return std::nullopt;
  const LanesAt first = earliest(others);
  const Site& site = machine_.sites()[first.site];
  const bool rejoins = (site.op == Op::kJoin || site.op == Op::kBackEdge) &&
                       site.region_begin <= machine_.sites()[waiting.site].position;
  if (site.op != Op::kBarrier && !rejoins) return first;
  if (parked_ == 0) machine_.observer().on_barrier_bypassed(waiting, first);
  return std::nullopt;
}

Wavefront::Next Wavefront::back_edge(const LanesAt& lanes) {
  const Site& site = machine_.sites()[lanes.site];
  machine_.budget().spend_iterations(std::popcount(lanes.lanes),
                                     {lanes.first_thread(), lanes.site});

  own_iterations_ += std::popcount(lanes.lanes);
  bool unchanged = true;
  uint64_t budget = abi::kNoBudget;
  for_each_lane(lanes.lanes, [&](uint32_t lane) {
    unchanged &= std::exchange(lanes_[lane].value, 0) != 0;
    if (site.counted) budget = std::min(budget, lanes_[lane].address);
  });
  Scheduler& scheduler = machine_.scheduler();
  const Thread first = together(lanes.lanes).thread(first_lane(lanes.lanes));
  if (site.counted) poller_.note_iteration(scheduler.now() - time_held);
  if (Repetition* repetition = machine_.livelocks().repetition())
    repetition->note_back_edge(lanes.site, lanes_[first_lane(lanes.lanes)].compare);
  if (poller_.idle(site.position, unchanged, lanes.lanes)) {
    const Poller::Needs needs = poller_.needs();
    if (budget > 1 && (!needs.barrier || !workgroup_.barrier_in_progress())) {
      if (poller_.watch(*this, scheduler, budget) && site.awaits)
        scheduler.time_outs.begin_wait(first, lanes.site);
      if (site.counted) counting_ = lanes.lanes;
      poller_.restart(lanes.lanes);
      parked_ |= lanes.lanes;
      polls_through_barrier_ |= needs.barrier;
      return Next::kGoOn;
    }
    poller_.restart(lanes.lanes);
  }

  resumable_ |= lanes.lanes;
  if (site.polls) ++spins;
  if (++iterations_ % kIterationsPerTurn == 0) spins = kSpinsPerTurn;
  if (spins < kSpinsPerTurn) return Next::kGoOn;
  clock_lead_ += kTurnTime;
  // It may count or tell the time in a way that the compiler has not made out.
  if (site.awaits) scheduler.time_outs.begin_wait(first, lanes.site);
  if (site.polls) scheduler.note_busy_turn(*this);
  return Next::kYield;
}

void Wavefront::execute(const LanesAt& lanes) {
  const Op op = machine_.sites()[lanes.site].op;
  if (workgroup_.lds_loads) wait_for_loads(lanes);
  if (is_atomic(op)) return execute_atomic(lanes);
  if (op == Op::kLoadToLds) return load_to_lds(lanes);
  if (op == Op::kWaitForLoads) return;
  if (op == Op::kWaitForStores) return machine_.memory().wait(together(lanes.lanes), lanes.site);
  if (is_lane_op(op)) return execute_lane_op(machine_, lanes, lanes_, taints_, group_.wave_size);
  if (op == Op::kFence || op == Op::kWaveBarrier) {
    return machine_.memory().fence(together(lanes.lanes), lanes.site);
  }
  if (op == Op::kClock) {
    machine_.note_order_observed();
    const uint64_t time = read_clock(lanes.site);
    for_each_lane(lanes.lanes, [&](uint32_t lane) { lanes_[lane].value = time; });
  }
}

// The clock stands still for a loop that keeps reading it, so that the loop is seen to wait.
uint64_t Wavefront::read_clock(SiteId site) {
  if (std::exchange(clock_site_, site) != site) {
    clock_lead_ += kClockTick;
    if (!poller_.recording()) poller_.shorten_naps();
  }
  poller_.note_needs({.clock = true});
  if (Repetition* repetition = machine_.livelocks().repetition()) repetition->note_clock();
  return machine_.scheduler().now() + clock_lead_;
}

WaveId Wavefront::freeze(LaneMask lanes, std::span<const Poller::Read> reads) {
  if (wave_code_) leave_wave_code();
  lanes &= live_ & ~parked_;
  frozen_ = lanes & ~resumable_;
  resumable_ &= ~lanes;
  parked_ |= lanes;
  poller_.watch_reads(*this, reads);
  return wave_of(group, index_);
}

void Wavefront::wake() {
  machine_.livelocks().thaw();
  poller_.unwatch(*this);
  machine_.scheduler().cancel_alarm(*this);
  if (counting_ != 0) {
    const uint64_t skipped = machine_.budget().skip_iterations(
        poller_.take_skipped(*this, machine_.scheduler().now() - time_held));
    for_each_lane(std::exchange(counting_, 0),
                  [&](uint32_t lane) { lanes_[lane].value = skipped; });
  }
  resumable_ |= std::exchange(parked_, 0) & ~std::exchange(frozen_, 0);
  polls_through_barrier_ = false;
  if (!running_) machine_.scheduler().ready_after_wait(*this);
}

void Wavefront::wake_if_polling_through_barrier() {
  if (polls_through_barrier_) wake();
}

bool Wavefront::has_pending_lds() const {
  const LaneMask fenced = machine_.sites()[at_barrier_.site].fenced ? at_barrier_.lanes : 0;
  if (wave_code_) return (wave_code_->lds_pending & ~fenced) != 0;
  return std::ranges::any_of(lanes_, [&](const abi::Lane& lane) {
    return lane.lds_pending != 0 && (fenced & lane_bit(lane.lane)) == 0;
  });
}

bool Wavefront::has_left_unsettled_lds() const {
  const LaneMask returned = group_.lanes_of(index_) & ~live_;
  if (wave_code_) return (wave_code_->lds_unsettled & returned) != 0;
  bool has = false;
  for_each_lane(returned, [&](uint32_t lane) { has |= lanes_[lane].lds_unsettled != 0; });
  return has;
}

void Wavefront::leave_barrier(uint64_t result, bool is_full) {
  const uint8_t stays_pending = machine_.sites()[at_barrier_.site].fenced ? 0 : 1;
  const LaneMask lanes = std::exchange(at_barrier_, {}).lanes;
  if (lanes == 0) return;
  if (wave_code_ && stays_pending == 0) wave_code_->lds_pending &= ~lanes;
  if (wave_code_ && is_full) wave_code_->lds_unsettled &= ~lanes;
  for_each_lane(wave_code_ && !wave_code_->wants_results ? 0 : lanes,
                [=, all = lanes_.data()](uint32_t lane) {
                  all[lane].value = result;
                  all[lane].lds_pending &= stays_pending;
                  if (is_full) all[lane].lds_unsettled = 0;
                });
  resumable_ |= lanes;
  if (!running_) machine_.scheduler().ready(*this);
}

bool Wavefront::set_lockstep(Lockstep lockstep) {
  lockstep_ = parked_ == 0 ? Lockstep::kStrict : lockstep;
  const LaneMask stalled = live_ & ~parked_;
  if (!out_of_lockstep() || stalled == 0) return false;
  if (wave_code_) leave_wave_code();
  const Op op = machine_.sites()[earliest(stalled).site].op;
  if (op == Op::kBarrier || !may_run_ahead(op)) return false;
  machine_.scheduler().ready(*this);
  return true;
}

ThreadAt Wavefront::waiting_lane() const {
  const LanesAt lanes = earliest(parked_);
  const auto watched = poller_.watched();
  return {lanes.first_thread(), watched.empty() ? lanes.site : watched.front().site};
}

void Wavefront::describe(Stall& stall) const {
  if (at_barrier_.lanes != 0) stall.at_barriers.push_back(at_barrier_);
  if (parked_ == 0) return;
  const LanesAt lanes = earliest(parked_);
  stall.polls.push_back(
      {lanes, describe_words(poller_.watched()), lanes_[first_lane(lanes.lanes)].compare});
}

}  // namespace fenceline
