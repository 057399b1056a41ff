#include "sim/engine/memory.h"

#include "sim/engine/machine.h"

namespace fenceline {

// In a run that tracks, Unwritten::copy does this and more.
void Memory::carry_unwritten(Block& block, uintptr_t to, uint64_t size, const Block& source,
                             uintptr_t from) const {
  if (unwritten.tracks) return;
  if (source.written.all(from - source.base, size))
    return block.written.set(to - block.base, size, true);
  block.written.copy(to - block.base, size, source.written, from - source.base);
}

void Memory::note_write(Accessor by, Block& block, uintptr_t address, uint64_t size,
                        const void* data) {
  const uint64_t offset = address - block.base;
  const bool changes = !data || std::memcmp(data, to_pointer(address), size) != 0;
  if (by.poller && by.poller->recording() && changes) by.poller->spoil();
  if (!block.signalling_if_any) return;

  // A plain write ends the history, and the release sequences, of the words that it touches.
  auto& words = block.signalling().words;
  auto word = words.lower_bound(offset - offset % kWordBytes);
  while (word != words.end() && word->first < offset + size) {
    word = word->first + word->second.size > offset ? words.erase(word) : std::next(word);
  }
  if (changes) wake_watchers(by, block, offset, size);
}

void Memory::wake_watchers(const Accessor& by, Block& block, uint64_t offset, uint64_t size) {
  auto& watchers = block.signalling().watchers;
  auto watcher = watchers.lower_bound({offset - offset % kWordBytes, TaskId{0}});
  while (watcher != watchers.end() && watcher->first.first < offset + size) {
    const auto [key, watch] = *watcher;
    if (key.first + watch.size > offset) {
      machine_.stalls.note_wake(*watch.task, {by.thread.id(), by.site});
      watch.task->wake();  // This removes all of its watches.
    }
    watcher = watchers.upper_bound(key);
  }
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
