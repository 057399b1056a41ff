// A rank's calls.
#include <cmath>
#include <thread>

#include "../backend/host.h"
#include "state.h"

namespace fenceline::device {
namespace {

[[noreturn]] void refuse_range(Caller caller) {
  throw Error("arange at " + detail::place_of(caller) + " never reaches its end");
}

auto meet(World& world, detail::Rendezvous::Call call, Caller caller) {
  call.members = detail::first_ranks(world.size());
  call.place = detail::place_of(caller);
  auto meeting =
      detail::state_of(world).rendezvous.arrive_and_wait(world.rank().index(), std::move(call));
  world.dawdle();
  return meeting;
}

auto meet_to_broadcast(World& world, detail::Rendezvous::Call call, const std::type_info& type,
                       Rank root, Caller caller) {
  const std::string what = call.what =
      "broadcasts " + detail::name_of(type) + " from rank " + std::to_string(root.index());
  auto meeting = meet(world, std::move(call), caller);
  if (root.index() >= 0 && root.index() < world.size()) return meeting;
  throw Error("the world " + what + " at " + detail::place_of(caller) + ", but has only " +
              std::to_string(world.size()) + " ranks");
}

}  // namespace

detail::WorldState& detail::state_of(World& world) { return world.state_; }

// Another rank's kernel on the same GPU may be waiting for what this rank has yet to launch.
void detail::WorldState::synchronize(Caller caller) const {
  if (!shares_gpu) return check(hipDeviceSynchronize(), caller);
  streams.synchronize(caller);
}

void detail::WorldState::drain(Caller caller) const {
  synchronize(caller);
  detail::backend::note_quiet();
}

// Every order of magnitude up to a millisecond is as likely as any other. Delays below a
// microsecond are left out, because a sleep takes longer than that.
void World::dawdle() {
  constexpr int kMostBits = 20;
  if (state_.stress_seed == 0) return;
  const uint64_t seed = state_.stress_seed * kMaxRanks + rank().index();
  const int bits = random_value(seed, state_.delays++, 0, kMostBits);
  const int nanoseconds = random_value(seed, state_.delays++, 0, 1 << bits);
  if (bits > kMostBits / 2) std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
}

hipStream_t World::stream(int index) {
  dawdle();
  return state_.streams.at(index);
}

void World::barrier(Caller caller) {
  state_.drain(caller);
  agree("calls barrier", caller);
}

void World::agree(const std::string& what, Caller caller) { meet(*this, {.what = what}, caller); }

std::string World::share_bytes(std::string bytes, const std::type_info& type, Rank root,
                               Caller caller) {
  return meet_to_broadcast(*this, {.bytes = std::move(bytes)}, type, root, caller)
      ->bytes[root.index()];
}

std::shared_ptr<const void> World::share_object(std::shared_ptr<const void> object,
                                                const std::type_info& type, Rank root,
                                                Caller caller) {
  if (state_.rendezvous.spans_processes()) {
    throw Error(
        "broadcast at " + detail::place_of(caller) + " cannot send " + detail::name_of(type) +
        " to other processes; it takes trivially copyable types, vectors of those, and strings");
  }
  return meet_to_broadcast(*this, {.object = std::move(object)}, type, root, caller)->object;
}

std::vector<std::string> World::gather_bytes(std::string bytes, const std::type_info& type,
                                             Caller caller) {
  return meet(*this, {.what = "gathers " + detail::name_of(type), .bytes = std::move(bytes)},
              caller)
      ->bytes;
}

// Each rank fills its copy before the meeting, so that no peer's first signal can be wiped out.
void* World::allocate(const Request& request, const std::function<void(void*)>& fill,
                      Caller caller) {
  detail::Allocator& allocator = state_.allocator;
  const bool countable = request.count <= SIZE_MAX / request.element_bytes;
  const size_t bytes = countable ? request.count * request.element_bytes : SIZE_MAX;
  const std::string what = std::to_string(request.count) + " x " + detail::name_of(request.type);
  const std::optional<size_t> offset = allocator.allocate(bytes);
  if (!offset) {
    agree("allocates " + what, caller);
    throw Error("the symmetric heap has no room for " + what + " at " + detail::place_of(caller) +
                ": the largest free stretch is " + std::to_string(allocator.largest_free()) +
                " of its " + std::to_string(allocator.bytes()) +
                " bytes; free something, or raise WorldOptions::heap_bytes");
  }

  void* const start = reinterpret_cast<void*>(heap_.layout.own + *offset * state_.spread);
  detail::backend::note_allocation(start, bytes);
  try {
    if (fill) fill(start);
    // A GPU's fresh memory often holds the right results of the run before.
    constexpr int kGarbage = 0xa5;
    if ((request.zeroed || (!fill && state_.stress_seed != 0)) && bytes != 0) {
      check(hipMemsetAsync(start, request.zeroed ? 0 : kGarbage, bytes, nullptr), caller);
      check(hipStreamSynchronize(nullptr), caller);
    }
    agree("allocates " + what, caller);
  } catch (...) {
    detail::backend::note_free(start);
    allocator.free(*offset);
    throw;
  }
  return start;
}

void World::free(const void* allocation, Caller caller) {
  const uintptr_t distance = reinterpret_cast<uintptr_t>(allocation) - heap_.layout.own;
  const size_t offset = distance / state_.spread;
  const bool valid = distance % state_.spread == 0 && state_.allocator.holds(offset);
  std::string what = allocation ? "frees what is not a live symmetric allocation" : "frees null";
  if (valid) what = "frees the allocation at offset " + std::to_string(offset);

  state_.drain(caller);
  agree(what, caller);
  if (!allocation) return;
  if (!valid) throw Error("the world " + what + " at " + detail::place_of(caller));
  detail::backend::note_free(const_cast<void*>(allocation));
  state_.allocator.free(offset);
}

size_t World::count_steps(int64_t start, int64_t end, int64_t step, Caller caller) {
  if (step == 0) refuse_range(caller);
  if (step > 0 ? end <= start : start <= end) return 0;
  const uint64_t distance = static_cast<uint64_t>(std::max(start, end)) - std::min(start, end);
  return (distance - 1) / (step > 0 ? step : -static_cast<uint64_t>(step)) + 1;
}

size_t World::count_steps(double start, double end, double step, Caller caller) {
  const double steps = std::ceil((end - start) / step);
  if (step == 0 || !(steps < 0x1p63)) refuse_range(caller);
  return steps > 0 ? static_cast<size_t>(steps) : 0;
}

// The null stream waits for none of the world's, so kernels in those may run on meanwhile.
void World::copy_now(void* to, const void* from, size_t bytes, Caller caller) {
  if (bytes == 0) return;
  check(hipMemcpy(to, from, bytes, hipMemcpyDefault), caller);
  check(hipStreamSynchronize(nullptr), caller);
}

void World::synchronize_and_copy(void* to, const void* from, size_t bytes, Caller caller) {
  state_.synchronize(caller);
  copy_now(to, from, bytes, caller);
}

}  // namespace fenceline::device
