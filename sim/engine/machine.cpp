#include "sim/engine/machine.h"

#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/gpu/workgroup.h"
#include "sim/engine/streams/context.h"

namespace fenceline {

namespace {

MachineOptions sized_for(const GpuModel& model, MachineOptions options) {
  if (options.compute_units == 0) options.compute_units = model.compute_units;
  return options;
}

}  // namespace

Machine::Machine(Connections connections, MachineOptions options, AddressRange range)
    : to_(connections),
      options_(sized_for(to_.model, std::move(options))),
      scheduler_(*this, to_.strategy, options_.give_up),
      memory_(*this, to_.sites, to_.observer, to_.strategy, options_, range),
      range_(range) {
  for (uint32_t gpu = 0; gpu < options_.gpus; ++gpu)
    devices_.emplace_back(static_cast<DeviceId>(gpu), options_.compute_units, model().memory_bytes);
  set_reported_range();
}

void Machine::set_reported_range() {
  const bool all = adopts_host_memory_ || memory_.repetition;
  port().host_base = all ? 0 : range_.base;
  port().host_span = all ? ~uintptr_t{0} : range_.size;
}

void Machine::expect_adopted_memory() {
  adopts_host_memory_ = true;
  set_reported_range();
}

void Machine::watch_memory(Repetition* repetition) {
  memory_.repetition = repetition;
  set_reported_range();
}

void Machine::enter(HostProcess& process) {
  process_ = &process;
  memory_.address_space.use(process.memory);
}

void Machine::start(HostProcess& process) {
  enter(process);
  host_ = live_hosts_.emplace_back(&hosts_.emplace_back(*this, process, kNoSite));
  ++hosts_started_;
  port().tracks = options_.tracks_unwritten ? 1 : 0;
  port().unwritten_local = port().hurried = port().watching = 0;
  port().machine = this;
}

HostThread& Machine::add_host_thread(HostProcess& process) {
  budget_.require_registry_room();
  livelocks_.note_progress();
  HostThread& child = hosts_.emplace_back(*this, process, host().where().site);
  places_of_hosts_[child.id] = std::prev(hosts_.end());
  ++hosts_started_;
  std::erase_if(live_hosts_, [](const HostThread* one) { return one->exited; });
  live_hosts_.push_back(&child);
  acquire(child.thread(), release(host().thread()));
  scheduler_.ready(child);
  return child;
}

void Machine::remove_host_thread(const HostThread& thread) {
  std::erase(live_hosts_, &thread);
  hosts_.erase(places_of_hosts_.extract(thread.id).mapped());
}

void Machine::abandon_threads(const HostProcess& process, const HostThread& kept) {
  for (HostThread& thread : hosts_) {
    if (thread.process == &process && &thread != &kept) thread.abandon();
  }
}

HostProcess& process_of(const Task& task) {
  if (task.kind == TaskKind::kHostThread) return *static_cast<const HostThread&>(task).process;
  if (task.kind == TaskKind::kStream) return static_cast<const Stream&>(task).context.process;
  return static_cast<const Wavefront&>(task).workgroup().launch.stream.context.process;
}

// A kernel needs only its code, unless its process has ordinary memory that it may use. So ranks
// that run one program seldom have to pass the turn for it.
bool Machine::can_step(const Task& task) const {
  const HostProcess& owner = process_of(task);
  if (&owner == process_) return true;
  const Launch* launch = task.kind == TaskKind::kStream
                             ? static_cast<const Stream&>(task).launch()
                             : &static_cast<const Wavefront&>(task).workgroup().launch;
  return launch && owner.memory.adopted.empty() && owner.memory.orphans.empty() &&
         process_->has_loaded(*launch->call.kernel.module);
}

void Machine::run_others(const HostThread* self, Task* first) {
  memory_.screen.close_windows();
  Task& next = scheduler_.run_until_host(first);
  if (next.kind == TaskKind::kHostThread) {
    latest_lanes_.reset();
    if (&next == self && host_ == self) return;
    host_ = &static_cast<HostThread&>(next);
    port().call_site = raw(host_->call_site());
  }
  process_->pass_turn(self, next);
}

// The scheduler takes a task that is marked as queued to be with the strategy already.
void Machine::hold_hosts() {
  for (HostThread& thread : hosts_) thread.queued = true;
}

void Machine::release_hosts() {
  for (HostThread& thread : hosts_) thread.queued = false;
  for (HostThread& thread : hosts_) {
    if (!thread.exited) thread.wake();
  }
}

ThreadAt Machine::running(SiteId site) const {
  if (wavefront_) return {wavefront_->accessor(site).thread.id(), site};
  return {host().where().thread, site == kNoSite ? host().where().site : site};
}

void Machine::note_progress() {
  ++progress_;
  livelocks_.thaw();
  for (HostThread* thread : live_hosts_) {
    if (thread->parked()) thread->wake();
  }
}

// Such atomics pass on what their launches knew, and in two streams that goes either way.
void Machine::note_sums_in(TimelineId stream) {
  is_order_observed_ |= std::exchange(stream_with_sums_, stream).value_or(stream) != stream;
}

bool Machine::speaks_for_all() const {
  const auto is_idle = [](const Device& gpu) {
    return std::ranges::all_of(gpu.streams,
                               [](const Stream* one) { return !one->last() || one->last()->done; });
  };
  return !is_order_observed_ && hosts_started_ == 1 && !memory_.unwritten.tracks &&
         std::ranges::all_of(devices_, is_idle);
}

Allocation& Machine::allocate_or_stop(Region region, const HostProcess* owner) {
  // Libraries that are not instrumented may read it while a GPU writes.
  if (region.kind == RegionKind::kManaged) note_order_observed();
  region.process = (owner ? owner : process_)->id;
  Allocation* allocation = memory_.address_space.allocate(region);
  if (!allocation) stop_at({.which = LimitReached::Which::kAddressSpace, .amount = region.size});
  memory_.unwritten.overwrite(allocation->base, allocation->size);
  return *allocation;
}

void Machine::stop(const Incident& incident) {
  port().machine = nullptr;
  port().watching = 0;
  observer().on_incident(incident);
  if (std::holds_alternative<MisalignedCacheBits>(incident.fact))
    process_->on_refusal(incident.where.site);
  stop();
}

void Machine::stop() {
  port().machine = nullptr;
  port().watching = 0;
  memory_.flush_lanes();
  memory_.unwritten.noticed |= port().unwritten_local != 0;
  strategy().touch({Resource::Kind::kEnd});
  observer().on_run_ended();
  process_->end_run();
  __builtin_trap();
}

}  // namespace fenceline
