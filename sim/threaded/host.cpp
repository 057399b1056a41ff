#include "sim/threaded/host.h"

namespace fenceline::threaded {
namespace {

thread_local HostThread* own_thread = nullptr;

// Work that nobody waited for is checked too.
void drain_all_gpus() {
  Call call;
  for (const Gpu& gpu : call.host.gpus) call.drain(gpu, "the end of the program");
}

// The monitor exists by now, so its report at exit comes after the draining.
Host& the_host() {
  static Host* const kHostState = [] {
    std::atexit(drain_all_gpus);
    return new Host;
  }();
  return *kHostState;
}

}  // namespace

bool HostThread::is_stalled(Stall& stall) const {
  if (!waits_until || waits_until()) return false;
  stall.hosts.push_back({{{wave_of(group.id, 0), 0}, site}, waits_in});
  return true;
}

Call::Call(bool starts_rank) : host(the_host()) {
  if (!own_thread) {
    const bool first = host.threads.empty();
    own_thread = &host.threads.emplace_back(monitor, host.threads.size());
    if (!first && !starts_rank) {
      monitor.stop({.kind = Diagnostic::Kind::kUnsupported,
                    .what = "a HIP call by a thread that is not a rank, on HIP-CPU",
                    .where = where()});
    }
  }
  if (&self() == &host.threads.front() && host.ranks.empty())
    acquire(self().thread(), std::exchange(host.ended_ranks, {}));
}

HostThread& Call::self() { return *own_thread; }

Gpu& Call::gpu() {
  Gpu& own = host.gpus[self().gpu];
  own.id = static_cast<DeviceId>(self().gpu);
  if (own.streams.empty()) new Stream(own);
  return own;
}

void Call::enqueue(Stream& stream, Command command, std::optional<Activity> activity) {
  if (activity) {
    activity->timeline = stream.timeline;
    activity->device = stream.gpu.id;
    activity->site = where().site;
    activity->issuer = self().group.timeline;
    command.activity = monitor.registry.add_activity(*activity);
  }
  command.known = release(self().thread());
  stream.enqueue(std::move(command));
}

void Call::wait_for(std::shared_ptr<Completion> completion, const char* name) {
  if (!completion) return;
  self().site = where().site;
  self().waits_in = name;
  self().waits_until = [&] { return completion->done; };
  const bool added = monitor.participants.insert(&self()).second;
  monitor.work_changed.wait(lock, self().waits_until);
  if (added) monitor.participants.erase(&self());
  self().waits_until = nullptr;
  acquire(self().thread(), completion->known);
}

void Call::drain(const Gpu& gpu, const char* name) {
  std::vector<std::shared_ptr<Completion>> work;
  for (const Stream* stream : gpu.streams) work.push_back(stream->last);
  acquire(self().thread(), gpu.destroyed);
  for (const auto& completion : work) wait_for(completion, name);
}

}  // namespace fenceline::threaded
