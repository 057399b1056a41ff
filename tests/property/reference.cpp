#include "tests/property/reference.h"

namespace fenceline::test {

void Reference::join(VectorClock& into, const VectorClock& other) {
  into.resize(std::max(into.size(), other.size()));
  for (size_t i = 0; i < other.size(); ++i) into[i] = std::max(into[i], other[i]);
}

bool Reference::includes(Scope scope, ThreadIndex a, ThreadIndex b) const {
  const Position& x = threads_[a].position;
  const Position& y = threads_[b].position;
  switch (scope) {
    case Scope::kThread: return a == b;
    case Scope::kWavefront: return x.workgroup == y.workgroup && x.wavefront == y.wavefront;
    case Scope::kWorkgroup: return x.workgroup == y.workgroup;
    case Scope::kAgent: return x.gpu == y.gpu;
    default: return true;
  }
}

Reference::ThreadIndex Reference::add_thread(Position position, const VectorClock& start,
                                             bool in_kernel) {
  const ThreadIndex index = threads_.size();
  Thread& thread = threads_.emplace_back(Thread{position, start});
  thread.clock.resize(index + 1);
  thread.clock[index] = 1;
  if (in_kernel) thread.fences.push_back({index, Scope::kAgent, start});
  return index;
}

Reference::VectorClock Reference::release(ThreadIndex thread) {
  VectorClock clock = threads_[thread].clock;
  ++threads_[thread].clock[thread];
  return clock;
}

void Reference::acquire(ThreadIndex thread, const VectorClock& clock) {
  join(threads_[thread].clock, clock);
}

Reference::VectorClock Reference::finish(ThreadIndex thread) {
  acquire_reads(thread, Scope::kAgent);
  return release(thread);
}

void Reference::acquire_reads(ThreadIndex thread, Scope scope) {
  if (scope >= Scope::kWorkgroup) acquire(thread, threads_[thread].from_barriers);
  for (const Release& head : threads_[thread].read) {
    if (includes(std::min(head.scope, scope), head.thread, thread)) acquire(thread, head.clock);
  }
}

void Reference::fence(const std::vector<ThreadIndex>& lanes, Order order, Scope scope) {
  if (scope == Scope::kThread) return;
  VectorClock together;
  for (const ThreadIndex lane : lanes) {
    if (acquires(order)) acquire_reads(lane, scope);
    join(together, release(lane));
  }
  for (const ThreadIndex lane : lanes) {
    acquire(lane, together);
    if (releases(order)) threads_[lane].fences.push_back({lane, scope, together});
  }
}

void Reference::bare_barrier(const std::vector<ThreadIndex>& threads) {
  VectorClock published;
  for (const ThreadIndex thread : threads) {
    for (const Release& fence : threads_[thread].fences) {
      if (fence.scope >= Scope::kWorkgroup) join(published, fence.clock);
    }
  }
  for (const ThreadIndex thread : threads) join(threads_[thread].from_barriers, published);
}

bool Reference::happens_before(const Event& event, ThreadIndex thread) const {
  const VectorClock& clock = threads_[thread].clock;
  return event.thread < clock.size() && event.time <= clock[event.thread];
}

bool Reference::has_seen(ThreadIndex thread, uint64_t store) const {
  return std::ranges::any_of(stores_.at(store).witnesses,
                             [&](const Event& event) { return happens_before(event, thread); });
}

std::vector<size_t> Reference::races_of(const Access& access) const {
  const ThreadIndex thread = access.event.thread;
  std::vector<size_t> races;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const Access& other = accesses_[i];
    const bool overlap =
        other.offset < access.offset + access.size && access.offset < other.offset + other.size;
    const bool inclusive = other.atomic && access.atomic &&
                           includes(other.scope, other.event.thread, thread) &&
                           includes(access.scope, thread, other.event.thread);
    if (overlap && (other.writes || access.writes) && !inclusive &&
        !happens_before(other.event, thread)) {
      races.push_back(i);
    }
  }
  return races;
}

std::vector<size_t> Reference::add(const Access& access) {
  std::vector<size_t> races = races_of(access);
  accesses_.push_back(access);
  return races;
}

std::vector<size_t> Reference::plain(ThreadIndex thread, uint64_t offset, uint64_t size,
                                     bool writes) {
  return add({{thread, threads_[thread].clock[thread]}, offset, size, writes});
}

std::vector<size_t> Reference::atomic(ThreadIndex thread, uint64_t offset, Order order, Scope scope,
                                      std::optional<uint64_t> from, std::optional<uint64_t> id) {
  const Event event{thread, threads_[thread].clock[thread]};
  Store* source = from.value_or(0) != 0 ? &stores_.at(*from) : nullptr;
  if (source) {
    source->witnesses.push_back(event);
    for (const Release& head : source->heads) {
      const Scope common = std::min(head.scope, scope);
      threads_[thread].read.push_back({head.thread, common, head.clock});
      if (acquires(order) && includes(common, head.thread, thread)) acquire(thread, head.clock);
    }
  }
  std::vector<size_t> races = add({event, offset, 4, id.has_value(), true, scope});
  const VectorClock now = release(thread);
  if (!id) return races;

  Store store{thread, scope, {}, {event}};
  if (source && includes(std::min(source->scope, scope), source->thread, thread))
    store.heads = source->heads;
  if (releases(order)) store.heads.push_back({thread, scope, now});
  for (const Release& fence : threads_[thread].fences) {
    store.heads.push_back({thread, std::min(fence.scope, scope), fence.clock});
  }
  stores_[*id] = std::move(store);
  return races;
}

}  // namespace fenceline::test
