#include "sim/engine/host_thread.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include "sim/engine/host/syscall.h"
#include "sim/engine/machine.h"

namespace fenceline {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local int own_id = 0;
std::atomic<int> id_with_turn{0};

ActivityId register_thread(Machine& machine, TimelineId timeline, SiteId site) {
  return machine.roster.add_activity(
      {.timeline = timeline, .site = site, .ordinal = static_cast<uint32_t>(machine.hosts.size())});
}

}  // namespace

HostThread::HostThread(Machine& machine, SiteId created_at)
    : Task(machine.scheduler.new_task_id(), TaskKind::kHostThread, DeviceId{0},
           machine.roster.add_timeline(), GroupId{}),
      machine_(machine),
      clocks_(machine.roster, register_thread(machine, timeline, created_at), 0, 1, {}),
      call_site_(created_at) {
  group = clocks_.id;
}

ThreadAt HostThread::where() const {
  const SiteId call = &machine_.host() == this ? SiteId{fenceline_port.call_site} : call_site_;
  return {{wave_of(group, 0), 0}, parked() ? parked_at_ : call};
}

Accessor HostThread::accessor(SiteId site) {
  const bool in_library = site == kNoSite || (machine_.sites[site].op == Op::kAccess &&
                                              !machine_.sites.user_frame(site));
  return {thread(), in_library ? where().site : site, &poller};
}

void HostThread::pass_turn_to(HostThread& next) {
  machine_.set_host(next);
  fenceline_port.call_site = raw(next.call_site_);
  id_with_turn = 0;
  next.turn_ = 1;
  raw_syscall(SYS_futex, &next.turn_, FUTEX_WAKE_PRIVATE, 1);
}

void HostThread::await_turn() {
  while (turn_.exchange(0) == 0) raw_syscall(SYS_futex, &turn_, FUTEX_WAIT_PRIVATE, 0, nullptr);
  take_turn();
}

void HostThread::take_turn() {
  if (system_id_ == 0) system_id_ = own_id = static_cast<int>(raw_syscall(SYS_gettid));
  id_with_turn = system_id_;
}

bool HostThread::has_turn() { return own_id != 0 && own_id == id_with_turn; }

int HostThread::holder_of_turn() { return id_with_turn; }

void HostThread::give_way() {
  // It may have changed ordinary memory that another host thread polls.
  if (!poller.quiet()) machine_.note_progress();
  call_site_ = SiteId{fenceline_port.call_site};
  const uint8_t private_change = std::exchange(fenceline_port.private_change, 0);
  HostThread& next = machine_.scheduler.run_until_host();
  if (&next != this) {
    pass_turn_to(next);
    await_turn();
  }
  fenceline_port.private_change = private_change;
}

void HostThread::exit() {
  exited = true;
  machine_.note_progress();
  pass_turn_to(machine_.scheduler.run_until_host());
}

void HostThread::yield() {
  machine_.scheduler.ready(*this);
  give_way();
}

void HostThread::spin(SiteId loop) {
  machine_.spend_iterations(1, loop == kNoSite ? where() : ThreadAt{where().thread, loop});
  if (++spins >= kSpinsPerTurn) machine_.scheduler.note_busy_turn(*this);
  yield();
}

bool HostThread::wait_until(const Wait& wait, const std::function<bool()>& done) {
  for (bool has_waited = false; !done(); has_waited = true) {
    if (wait.deadline) {
      Scheduler& scheduler = machine_.scheduler;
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
    wait_ = &wait;
    give_way();
    wait_ = nullptr;
    if (wait.waiters) std::erase(*wait.waiters, this);
  }
  return true;
}

void HostThread::wait_for(std::string_view call, const Dependency& dependency) {
  wait_until({.call = call, .waiters = &dependency.on->waiters, .awaited = dependency.on->activity},
             [&] { return dependency.on->done; });
  if (machine_.strategy.needs_stable_steps()) yield();
  machine_.strategy.touch(dependency.on->resource(Resource::Use::kAwait));
  learn(dependency);
}

uint64_t HostThread::back_edge(SiteId site, uint64_t wanted, uint64_t budget) {
  Scheduler& scheduler = machine_.scheduler;
  if (std::exchange(fenceline_port.private_change, 0) != 0) poller.spoil();
  if (!poller.quiet()) {
    machine_.note_progress();
    poller.shorten_naps();
  }
  if (machine_.sites[site].counted) poller.note_iteration(scheduler.now());
  if (!poller.idle(machine_.sites[site].position, true, machine_.progress()) || budget <= 1) {
    spin(site);
    return 0;
  }
  if (poller.watch(*this, scheduler, budget)) scheduler.time_outs.begin_wait(thread(), site);
  parked_at_ = site;
  wanted_ = wanted;
  give_way();
  poller.restart(machine_.progress());
  return machine_.skip_iterations(poller.take_skipped(*this, scheduler.now()));
}

void HostThread::leave_wait() {
  has_timed_out = false;
  if (machine_.scheduler.time_outs.leave_wait(*this)) yield();
}

Knowledge HostThread::hand_over() { return {release(thread()), on_device_}; }

void HostThread::learn(const Dependency& dependency) {
  Knowledge known{{}, std::move(on_device_)};
  dependency.pass_on(known);
  on_device_ = std::move(known.on_device);
  acquire(thread(), known.everywhere);
  Clock& clock = thread().state().clock;
  clock.before = without_finished_groups(clock.before, clock.before);
}

void HostThread::wake() {
  poller.unwatch(*this);
  parked_at_ = kNoSite;
  machine_.scheduler.cancel_alarm(*this);
  machine_.scheduler.ready(*this);
}

void HostThread::describe(Stall& stall) const {
  const ThreadAt self = where();
  if (parked()) {
    stall.polls.push_back(
        {{self.thread.wave, 1, parked_at_}, describe_words(poller.watched()), wanted_});
  } else if (wait_ && !wait_->call.empty()) {
    std::optional<ThreadId> holder;
    if (wait_->holder && *wait_->holder) holder = (*wait_->holder)->where().thread;
    stall.hosts.push_back({self, std::string(wait_->call), holder, wait_->awaited});
  }
}

}  // namespace fenceline
