#include "sim/engine/machine.h"

#include <fmt/core.h>

#include "sim/engine/host/process.h"
#include "sim/engine/host/uncontrolled.h"
#include "sim/engine/unsupported.h"

fenceline::abi::Port fenceline_port{};

namespace fenceline {

Machine::Machine(Image& image, Roster& roster, MachineOptions machine_options, Strategy& strategy,
                 Observer& observer, std::function<void()> finish)
    : image(image),
      sites(image.sites),
      roster(roster),
      options(std::move(machine_options)),
      strategy(strategy),
      observer(observer),
      scheduler(*this, strategy, options.give_up),
      memory(*this, image.sites, observer, strategy, options),
      stalls(*this),
      finish_(std::move(finish)) {
  image.override_sites(options.overrides);
  host_ = &hosts.emplace_back(*this, kNoSite);
  for (uint32_t gpu = 0; gpu < options.gpus; ++gpu) {
    devices.emplace_back(*this, static_cast<DeviceId>(gpu));
  }
  for (const ManagedVariable& variable : image.managed) create_managed(variable);
  fenceline_port.host_base = abi::kHeapBase;
  fenceline_port.host_span = abi::kHeapSize;
  fenceline_port.tracks = options.tracks_unwritten ? 1 : 0;
  fenceline_port.unwritten_local = fenceline_port.hurried = 0;
  host_->take_turn();
  watch_process();
  fenceline_port.machine = this;
}

HostThread& Machine::add_host_thread() {
  require_roster_room();
  HostThread& child = hosts.emplace_back(*this, host().where().site);
  acquire(child.thread(), release(host().thread()));
  scheduler.ready(child);
  return child;
}

void Machine::note_progress() {
  ++progress_;
  for (HostThread& thread : hosts) {
    if (thread.parked()) thread.wake();
  }
}

void Machine::spend_iterations(uint64_t count, const ThreadAt& where) {
  iterations += count;
  if (iterations <= options.max_iterations) return;
  stop({.kind = Incident::Kind::kLimit,
        .what = fmt::format("this loop was still running after {} loop iterations in one schedule;"
                            " --max-iterations raises the limit",
                            options.max_iterations),
        .where = where});
}

void Machine::spend_threads(const Dim3& grid, const Dim3& block) {
  const __uint128_t all = threads_ + __uint128_t{grid.x} * grid.y * grid.z * block.volume();
  threads_ = static_cast<uint64_t>(all);
  if (options.max_threads == 0 || all <= options.max_threads) return;
  stop({.kind = Incident::Kind::kLimit,
        .what = fmt::format("this launch brings one schedule to {} threads, which is more than {};"
                            " --max-threads raises the limit",
                            all, options.max_threads),
        .where = running()});
}

void Machine::require_roster_room() {
  if (!roster.full()) return;
  stop({.kind = Incident::Kind::kLimit,
        .what = "one schedule can hold 2^27 workgroups and 2^22 streams and host threads",
        .where = running()});
}

Block& Machine::allocate_or_stop(const Region& region) {
  if (Block* block = memory.heap.allocate(region)) return *block;
  stop({.kind = Incident::Kind::kLimit,
        .what = fmt::format("this computer refused the address space for an allocation of {} bytes",
                            region.size),
        .where = running()});
}

void Machine::create_managed(const ManagedVariable& variable) {
  const auto& [module, index] = variable.on_device;
  const Block& block = allocate_or_stop({.kind = RegionKind::kManaged,
                                         .initialized = true,
                                         .size = variable.size,
                                         .name = &module->manifest.variables[index].name});
  *variable.on_host = to_pointer(block.base);
  if (variable.initial_value) std::memcpy(*variable.on_host, variable.initial_value, variable.size);
}

void Machine::drain(Device& device, std::string_view call) {
  strategy.touch({Resource::Kind::kStreams, raw(device.id), Resource::Use::kShared});
  std::vector<Dependency> work;
  for (const Stream& stream : device.streams) {
    if (stream.last()) work.push_back({stream.last()});
  }
  HostThread& self = host();
  for (const Dependency& dependency : work) self.wait_for(call, dependency);
}

ThreadAt Machine::running(SiteId site) {
  if (wavefront) return {wavefront->accessor(site).thread.id(), site};
  return {host().where().thread, site == kNoSite ? host().where().site : site};
}

void Machine::exit_program(int status) {
  if ((status & 0xff) != 0) {
    reached_exit = true;
    if (failure) stop(*failure);
    stop({.kind = Incident::Kind::kProgramFailed,
          .what = fmt::format("the program exited with status {}", status & 0xff),
          .where = running()});
  }
  // Work that nobody waited for is checked too.
  for (Device& device : devices) drain(device, "the end of the program");
  require_control(*this);
  reached_exit = true;
  stop();
}

void Machine::stop_on_request() {
  fenceline_port.machine = nullptr;
  stop({.kind = Incident::Kind::kLimit,
        .what = "the check was stopped here",
        .where = running(),
        .cause = "stopped"});
}

void Machine::refuse(std::string what, SiteId site) {
  stop({.kind = Incident::Kind::kUnsupported, .what = std::move(what), .where = running(site)});
}

void Machine::stop(const Incident& incident) {
  fenceline_port.machine = nullptr;
  failed_ = incident.kind == Incident::Kind::kProgramFailed;
  observer.on_incident(incident);
  if (incident.kind == Incident::Kind::kUnsupported) list_unsupported(*this, incident);
  stop();
}

void Machine::stop() {
  fenceline_port.machine = nullptr;
  memory.unwritten.noticed |= fenceline_port.unwritten_local != 0;
  strategy.touch({Resource::Kind::kEnd});
  observer.on_run_ended();
  for (const auto& callback : at_end_) callback(failed_);
  finish_();
  __builtin_trap();
}

}  // namespace fenceline
