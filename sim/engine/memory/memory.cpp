#include "sim/engine/memory/memory.h"

#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/gpu/workgroup.h"
#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"

namespace fenceline {
namespace {

constexpr size_t kFewWatchers = 16;

}  // namespace

// In a run that tracks, Unwritten::copy does this and more.
void Memory::carry_unwritten(Allocation& allocation, uintptr_t to, uint64_t size,
                             const Allocation& source, uintptr_t from) {
  if (unwritten.tracks) return;
  if (source.written().all(from - source.base, size))
    return allocation.written().set(to - allocation.base, size, true);
  // Shortcuts last only while no byte becomes unwritten.
  ++machine_.port().lds.key;
  flush_lanes();
  if (allocation.kind != RegionKind::kShared) screen.close_windows();
  allocation.written().copy(to - allocation.base, size, source.written(), from - source.base);
}

void Memory::settle(const Access& access, uint64_t begin, uint64_t end) {
  auto& allocation = const_cast<Allocation&>(static_cast<const Allocation&>(*access.region));
  Wavefront& wavefront = *machine_.wavefront();
  if (wavefront.accessor(access.site).poller->recording() || repetition ||
      !screen.is_left_out(allocation) || (access.writes && allocation.has_signals()) ||
      (allocation.kind == RegionKind::kShared && wavefront.workgroup().lds_loads) ||
      !wavefront.workgroup().launch.stream.context.may_access(allocation))
    return;
  settled.open(access, {&allocation, begin, std::min(end, allocation.size)});
}

void Memory::note_write(Accessor by, Allocation& allocation, uintptr_t address, uint64_t size,
                        const void* data) {
  const uint64_t offset = address - allocation.base;
  const bool changes = !data || std::memcmp(data, to_pointer(address), size) != 0;
  if (by.poller && by.poller->recording() && changes) by.poller->invalidate();
  if (!allocation.signalling_if_any) return;

  // A plain write ends the history, and the release sequences, of the words that it touches.
  auto& words = allocation.signalling().words;
  auto word = words.from_word_at(offset);
  while (word != words.end() && word->first < offset + size) {
    word = word->first + word->second.size > offset ? words.erase(word) : std::next(word);
  }
  if (changes) wake_watchers(by, allocation, offset, size);
}

void Memory::show_read(Allocation* allocation, uintptr_t address, uint64_t size,
                       SiteId site) const {
  if (!sites_[site].observes() || sites_[site].is_relative) return;
  const bool is_mapped = allocation && allocation->backing && !allocation->is_ordinary;
  repetition->note_read(is_mapped ? allocation->backing : allocation,
                        address_space.first_address_of(address), size, site);
}

void Memory::show_write(uintptr_t address, uint64_t size) const {
  repetition->note_write(address_space.first_address_of(address), size);
}

void Memory::wake_watchers(const Accessor& by, Allocation& allocation, uint64_t offset,
                           uint64_t size) {
  auto& watchers = allocation.signalling().watchers;
  auto watcher = watchers.lower_bound({offset - offset % kWordBytes, TaskId{0}});
  for (size_t woken = 0; watcher != watchers.end() && watcher->first.first < offset + size;) {
    const auto [key, watch] = *watcher;
    if (key.first + watch.size <= offset) {
      ++watcher;
      continue;
    }
    machine_.stalls().note_wake(*watch.task, {by.thread.id(), by.site});
    // Waking it removes all of its watches.
    if (++woken <= kFewWatchers) {
      watch.task->wake();
    } else {
      machine_.scheduler().wake_in_crowd(*watch.task);
    }
    watcher = watchers.upper_bound(key);
  }
}

void Memory::forge(Allocation& allocation, uintptr_t address, uint32_t size, uint64_t value) {
  note_write({machine_.host().thread()}, allocation, address, size, &value);
  std::memcpy(to_pointer(address), &value, size);
}

void Memory::wait(const Lanes& lanes, SiteId site) {
  const WaveId wave = wave_of(lanes.group.id, lanes.wave);
  observer_.on_wait(lanes.group, {wave, lanes.mask, site});
  in_flight.wait(wave);
  ++lanes.group.now;
}

void Memory::fence(const Lanes& lanes, SiteId site) {
  const Site& info = sites_[site];
  observer_.on_fence(lanes.group, {wave_of(lanes.group.id, lanes.wave), lanes.mask, site});
  in_flight.wait_if_release(wave_of(lanes.group.id, lanes.wave), info.order, info.scope);
  if (info.order == Order::kSeqCst) {
    strategy_.touch({Resource::Kind::kSeqCstOrder});
    seq_cst.seq_cst_fence(lanes, info.scope);
  } else {
    fenceline::fence(lanes, info.order, info.scope);
  }
}

}  // namespace fenceline
