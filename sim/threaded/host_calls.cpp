// The HIP calls of host threads.
#include <cstring>

#include "sim/threaded/host.h"

namespace fenceline::threaded {

struct Event {
  std::shared_ptr<Completion> recorded;
};

namespace {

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
    call.monitor.stop({.kind = Diagnostic::Kind::kApiMisuse,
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
  const KernelInfo& kernel = call.host.kernels
                                 .try_emplace(launch.name, KernelInfo{.symbol = launch.name,
                                                                      .name = launch.name,
                                                                      .has_atomics = true,
                                                                      .signals = true})
                                 .first->second;
  if (grid.volume() == 0 || block.volume() == 0 || block.volume() > kernel.max_threads)
    call.monitor.stop({.kind = Diagnostic::Kind::kApiMisuse,
                       .what = "the grid is empty, or a block has not 1 to 1024 threads",
                       .where = call.where()});
  Stream& own = call.stream(stream);
  call.enqueue(own, {std::move(launch)},
               Activity{.kind = ActivityKind::kKernel,
                        .ordinal = own.gpu.launches++,
                        .kernel = &kernel,
                        .grid = grid,
                        .block = block});
}

}  // namespace fenceline::threaded
