#include "sim/engine/host_thread.h"

#include "sim/engine/machine.h"
#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

ActivityId register_thread(Machine& machine, TimelineId timeline, SiteId site, uint32_t rank) {
  return machine.registry().add_activity(
      {.timeline = timeline, .site = site, .ordinal = machine.hosts_started(), .rank = rank});
}

}  // namespace

HostThread::HostThread(Machine& machine, HostProcess& process, SiteId created_at)
    : Task(machine.scheduler().new_task_id(), TaskKind::kHostThread, DeviceId{0},
           machine.registry().add_timeline(), GroupId{}),
      ordinal(machine.hosts_started()),
      process(&process),
      machine_(machine),
      clocks_(machine.registry(), register_thread(machine, timeline, created_at, process.rank), 0,
              1, {}),
      call_site_(created_at) {
  group = clocks_.id;
  name = thread().id();
}

ThreadAt HostThread::where() const {
  const SiteId call = &machine_.host() == this ? SiteId{machine_.port().call_site} : call_site_;
  return {name, parked() ? parked_at_ : call};
}

Accessor HostThread::accessor(SiteId site) {
  const bool in_library = site == kNoSite || (machine_.sites()[site].op == Op::kAccess &&
                                              !machine_.sites().user_frame(site));
  return {thread(), in_library ? where().site : site, &poller};
}

void HostThread::suspend() {
  // It may have changed ordinary memory that another host thread polls.
  if (!poller.quiet()) machine_.note_progress();
  FENCELINE_DCHECK(&machine_.host() == this && !exited);
  call_site_ = SiteId{machine_.port().call_site};
  const uint8_t private_change = std::exchange(machine_.port().private_change, 0);
  machine_.run_others(this);
  machine_.port().private_change = private_change;
}

void HostThread::exit() {
  exited = true;
  machine_.livelocks().note_progress();
  machine_.note_progress();
  machine_.run_others(nullptr);
}

void HostThread::abandon() {
  exited = true;
  blocked_.reset();
  wake();
}

void HostThread::yield() {
  machine_.scheduler().ready(*this);
  suspend();
}

void HostThread::spin(SiteId loop) {
  machine_.budget().spend_iterations(1, loop == kNoSite ? where() : ThreadAt{where().thread, loop});
  if (++spins >= kSpinsPerTurn) machine_.scheduler().note_busy_turn(*this);
  yield();
}

bool HostThread::wait_until(const Wait& wait, const std::function<bool()>& done) {
  for (bool has_waited = false; !done(); has_waited = true) {
    if (wait.deadline) {
      Scheduler& scheduler = machine_.scheduler();
      if (scheduler.now() >= *wait.deadline) {
        has_timed_out |= has_waited && !wait.is_sleep;
        return false;
      }
      const bool is_bound = !wait.is_sleep || poller.recording();
      scheduler.set_alarm(*this, *wait.deadline,
                          is_bound ? Scheduler::Alarm::kPatient : Scheduler::Alarm::kPrompt);
      scheduler.time_outs.begin_wait(thread(), where().site);
    }
    if (wait.waiters) wait.waiters->push_back(this);
    if (!wait.call.empty()) blocked_ = {.call = std::string(wait.call), .awaited = wait.awaited};
    note_ = wait.note;
    holder_ = wait.holder;
    suspend();
    blocked_.reset();
    if (wait.waiters) std::erase(*wait.waiters, this);
  }
  return true;
}

void HostThread::wait_for(std::string_view call, const Dependency& dependency) {
  wait_until({.call = call, .waiters = &dependency.on->waiters, .awaited = dependency.on->activity},
             [&] { return dependency.on->done; });
  if (machine_.strategy().needs_stable_steps()) yield();
  machine_.strategy().touch(dependency.on->resource(Resource::Use::kAwait));
  learn(dependency);
}

uint64_t HostThread::back_edge(SiteId site, uint64_t wanted, uint64_t budget) {
  Scheduler& scheduler = machine_.scheduler();
  if (Repetition* repetition = machine_.livelocks().repetition())
    repetition->note_back_edge(site, wanted);
  if (std::exchange(machine_.port().private_change, 0) != 0) poller.invalidate();
  if (!poller.quiet()) {
    machine_.note_progress();
    poller.shorten_naps();
  }
  if (machine_.sites()[site].counted) poller.note_iteration(scheduler.now() - time_held);
  if (!poller.idle(machine_.sites()[site].position, true, machine_.progress()) || budget <= 1) {
    spin(site);
    return 0;
  }
  if (poller.watch(*this, scheduler, budget)) scheduler.time_outs.begin_wait(thread(), site);
  parked_at_ = site;
  wanted_ = wanted;
  suspend();
  poller.restart(machine_.progress());
  return machine_.budget().skip_iterations(poller.take_skipped(*this, scheduler.now() - time_held));
}

void HostThread::leave_wait() {
  has_timed_out = false;
  if (machine_.scheduler().time_outs.leave_wait(*this)) yield();
}

StreamClock HostThread::hand_over() { return {release(thread()), on_device_}; }

void HostThread::learn(const Dependency& dependency) {
  StreamClock known{{}, std::move(on_device_)};
  dependency.pass_on(known);
  on_device_ = std::move(known.on_device);
  acquire(thread(), known.everywhere);
  VectorClock& clock = thread().state().clock;
  clock.before = without_finished_groups(clock.before, clock.before);
}

void HostThread::note_drained() {
  ++clocks_.now;
  machine_.observer().on_current_gpu_drained(thread(), where().site, device);
}

void HostThread::wake() {
  machine_.livelocks().thaw();
  poller.unwatch(*this);
  parked_at_ = kNoSite;
  machine_.scheduler().cancel_alarm(*this);
  if (!exited) machine_.scheduler().ready(*this);
}

void HostThread::describe(Stall& stall) const {
  const ThreadAt self = where();
  if (parked()) {
    stall.polls.push_back(
        {{self.thread.wave, 1, parked_at_}, describe_words(poller.watched()), wanted_});
  } else if (blocked_) {
    stall.hosts.emplace_back(*blocked_).who = self;
    if (note_) stall.hosts.back().note = (*note_)();
    if (holder_) stall.hosts.back().holder = *holder_;
  }
}

}  // namespace fenceline
