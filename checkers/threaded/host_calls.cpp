// What host threads call.
#include <cstring>

#include "checkers/threaded/stream.h"

namespace fenceline::threaded {

struct Event {
  std::shared_ptr<Completion> recorded;
};

namespace {

struct HostThread final : Participant {
  HostThread(Monitor& monitor, uint32_t ordinal)
      : group(monitor.roster,
              monitor.roster.add_activity(
                  {.timeline = monitor.roster.add_timeline(), .ordinal = ordinal}),
              0, 1, {}) {}

  bool is_stalled(Stall& stall) const override {
    if (!waits_until || waits_until()) return false;
    stall.hosts.push_back({{{wave_of(group.id, 0), 0}, site}, waits_in});
    return true;
  }

  Thread thread() { return {group, 0}; }

  Group group;
  int gpu = 0;
  SiteId site = kNoSite;
  std::string waits_in;
  std::function<bool()> waits_until;
  uint64_t meetings = 0;
};

struct Host {
  std::array<Gpu, kGpus> gpus;
  std::deque<HostThread> threads;  // The first starts worlds, and the others are ranks.
  std::set<const HostThread*> ranks;
  Clock ended_ranks;
  std::map<uint64_t, Clock> brought;  // To each meeting of the current world.
  uint64_t meetings_over = 0;
  std::map<std::string, KernelInfo> kernels;
};

thread_local HostThread* own_thread = nullptr;

// Holds the lock for as long as a call lasts.
class Call {
 public:
  explicit Call(bool starts_rank = false) {
    if (!own_thread) {
      const bool first = host.threads.empty();
      own_thread = &host.threads.emplace_back(monitor, host.threads.size());
      if (!first && !starts_rank) {
        monitor.stop({.kind = Incident::Kind::kUnsupported,
                      .what = "a HIP call by a thread that is not a rank, on HIP-CPU",
                      .where = where()});
      }
    }
    if (&self() == &host.threads.front() && host.ranks.empty())
      acquire(self().thread(), std::exchange(host.ended_ranks, {}));
  }

  static HostThread& self() { return *own_thread; }
  ThreadAt where() { return {self().thread().id(), monitor.sites.here()}; }

  Gpu& gpu() {
    Gpu& own = host.gpus[self().gpu];
    own.id = static_cast<DeviceId>(self().gpu);
    if (own.streams.empty()) new Stream(own);
    return own;
  }
  Stream& stream(Stream* given) { return given ? *given : *gpu().streams.front(); }

  void enqueue(Stream& stream, Command command, std::optional<Activity> activity = {}) {
    if (activity) {
      activity->timeline = stream.timeline;
      activity->device = stream.gpu.id;
      activity->site = where().site;
      activity->issuer = self().group.timeline;
      command.activity = monitor.roster.add_activity(*activity);
    }
    command.known = release(self().thread());
    stream.enqueue(std::move(command));
  }

  void wait_for(std::shared_ptr<Completion> completion, const char* name) {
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

  void drain(const Gpu& gpu, const char* name) {
    std::vector<std::shared_ptr<Completion>> work;
    for (const Stream* stream : gpu.streams) work.push_back(stream->last);
    acquire(self().thread(), gpu.destroyed);
    for (const auto& completion : work) wait_for(completion, name);
  }

  Monitor& monitor = Monitor::get();
  Lock lock{monitor.mutex};
  Host& host = the_host();

 private:
  static Host& the_host() {
    // Work that nobody waited for is checked too. This runs before the monitor's report.
    static Host& host = (std::atexit([] {
                           Call call;
                           for (const Gpu& gpu : call.host.gpus)
                             call.drain(gpu, "the end of the program");
                         }),
                         *new Host);
    return host;
  }
};

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

void touch(Thread by, SiteId site, const void* start, size_t bytes, bool writes) {
  if (!Monitor::get().memory.access(by, site, address_of(start), bytes, writes))
    Monitor::get().stop();
}

}  // namespace

int current_gpu() { return Call().self().gpu; }
void set_gpu(int gpu) { Call().self().gpu = gpu; }

void* allocate(size_t bytes) {
  Call call;
  return call.monitor.memory.allocate(call.gpu().id, bytes, call.where().site);
}

void deallocate(void* memory) {
  if (!memory) return;
  Call call;
  if (!call.monitor.memory.is_allocation(address_of(memory)))
    call.monitor.stop({.kind = Incident::Kind::kApiMisuse,
                       .what = "hipFree of what is not a live allocation",
                       .where = call.where()});
  call.drain(call.host.gpus[raw(call.monitor.memory.owner_of(address_of(memory)))], "hipFree");
  call.monitor.memory.free(address_of(memory), false, call.self().thread(), call.where().site);
}

Stream* make_stream() {
  Call call;
  std::vector<Stream*>& spare = call.gpu().spare;
  const auto idle =
      std::ranges::find_if(spare, [](const Stream* one) { return !one->last || one->last->done; });
  if (idle == spare.end()) return new Stream(call.gpu());
  Stream* stream = *idle;
  spare.erase(idle);
  stream->renew();
  return stream;
}

// Its thread serves a later stream.
void retire_stream(Stream* stream) {
  const Call call;
  stream->gpu.spare.push_back(stream);
}

Event* make_event() { return new Event; }

void destroy(Event* event) {
  const Call call;
  delete event;
}

void record(Event* event, Stream* stream) {
  Call call;
  call.enqueue(call.stream(stream), {});
  event->recorded = call.stream(stream).last;
}

void wait_in(Stream* stream, const Event* event) {
  Call call;
  call.enqueue(call.stream(stream), {.after = event->recorded});
}

void synchronize(Stream* stream) {
  Call call;
  call.wait_for(call.stream(stream).last, "hipStreamSynchronize");
}

void synchronize(const Event* event) {
  Call call;
  call.wait_for(event->recorded, "hipEventSynchronize");
}

void synchronize_gpu() {
  Call call;
  call.drain(call.gpu(), "hipDeviceSynchronize");
}

void copy(void* to, const void* from, size_t bytes, Stream* stream) {
  Call call;
  const Command::Transfer transfer = [=](Thread by, SiteId site) {
    touch(by, site, from, bytes, false);
    touch(by, site, to, bytes, true);
    std::memmove(to, from, bytes);
  };
  call.enqueue(call.stream(stream), {transfer}, Activity{ActivityKind::kCopy});
  const Memory& memory = call.monitor.memory;
  if (!memory.holds(address_of(to)) || !memory.holds(address_of(from)))
    call.wait_for(call.stream(stream).last, "hipMemcpy");
}

void fill(void* to, size_t pitch, int byte, size_t width, size_t height, Stream* stream) {
  Call call;
  const Command::Transfer transfer = [=](Thread by, SiteId site) {
    for (size_t row = 0; row < height; ++row) {
      char* start = static_cast<char*>(to) + row * pitch;
      touch(by, site, start, width, true);
      std::memset(start, byte, width);
    }
  };
  call.enqueue(call.stream(stream), {transfer}, Activity{ActivityKind::kFill});
}

void launch(Launch launch, Stream* stream) {
  Call call;
  const Dim3 grid{launch.grid[0], launch.grid[1], launch.grid[2]};
  const Dim3 block{launch.block[0], launch.block[1], launch.block[2]};
  if (grid.volume() == 0 || block.volume() == 0 ||
      block.volume() > uint64_t{kWaveSize} * kMaxWavesPerGroup)
    call.monitor.stop({.kind = Incident::Kind::kApiMisuse,
                       .what = "the grid is empty, or a block has not 1 to 1024 threads",
                       .where = call.where()});
  const KernelInfo& kernel = call.host.kernels
                                 .try_emplace(launch.name, KernelInfo{.symbol = launch.name,
                                                                      .name = launch.name,
                                                                      .has_atomics = true,
                                                                      .signals = true})
                                 .first->second;
  Stream& own = call.stream(stream);
  call.enqueue(own, {std::move(launch)},
               Activity{.kind = ActivityKind::kKernel,
                        .ordinal = own.gpu.launches++,
                        .kernel = &kernel,
                        .grid = grid,
                        .block = block});
}

void carve(void* start, size_t bytes) {
  Call call;
  call.monitor.memory.carve(address_of(start), bytes, call.where().site);
}

void uncarve(void* start) {
  Call call;
  call.monitor.memory.free(address_of(start), true, call.self().thread(), call.where().site);
}

void begin_rank() {
  Call call(true);
  if (call.host.ranks.empty()) call.host.meetings_over = 0;
  call.host.ranks.insert(&call.self());
  call.monitor.participants.insert(&call.self());
  acquire(call.self().thread(), release(call.host.threads.front().thread()));
}

void end_rank() {
  Call call;
  call.host.ended_ranks.join(release(call.self().thread()));
  call.host.ranks.erase(&call.self());
  call.monitor.participants.erase(&call.self());
  call.monitor.note_progress();
}

void begin_meeting() {
  Call call;
  HostThread& self = call.self();
  call.host.brought[++self.meetings].join(release(self.thread()));
  self.site = call.where().site;
  self.waits_in = "a collective call";
  self.waits_until = [&host = call.host, number = self.meetings] {
    return host.meetings_over >= number ||
           std::ranges::all_of(host.ranks,
                               [&](const HostThread* rank) { return rank->meetings >= number; });
  };
  call.monitor.note_progress();
}

void end_meeting() {
  Call call;
  HostThread& self = call.self();
  acquire(self.thread(), call.host.brought[self.meetings]);
  call.host.meetings_over = std::max(call.host.meetings_over, self.meetings);
  self.waits_until = nullptr;
}

void quiet_on_host() {
  Call call;
  complete_transfers(call.self().thread(), call.gpu().id);
}

void fail(const char* cause, const char* what) {
  Call call;
  if (!call.monitor.failure)
    call.monitor.failure = {.kind = Incident::Kind::kProgramFailed,
                            .what = what,
                            .where = call.where(),
                            .cause = cause};
}

}  // namespace fenceline::threaded
