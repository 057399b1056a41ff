// A region, with what the engine keeps about its atomics and about those who wait on it.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "sim/engine/memory/atomic_words.h"
#include "sim/model/region.h"
#include "sim/model/written_bytes.h"
#include "sim/schedule/task.h"

namespace fenceline {

inline void* to_pointer(uintptr_t address) { return std::bit_cast<void*>(address); }

struct Allocation : Region {
  struct Watcher {
    Task* task = nullptr;
    uint32_t size = 0;
  };
  using Watchers = std::map<std::pair<uint64_t, TaskId>, Watcher>;
  struct Signalling {
    // Both by offset.
    AtomicWords words;
    Watchers watchers;
  };

  explicit Allocation(const Region& region) : Region(region), written_(size, initialized) {}

  WrittenBytes& written() { return backing ? backing->written_ : written_; }
  const WrittenBytes& written() const { return backing ? backing->written_ : written_; }

  Signalling& signalling() {
    if (!signalling_if_any) signalling_if_any = std::make_shared<Signalling>();
    return *signalling_if_any;
  }

  // Whether a plain write may have to end a word's history, or wake a task.
  bool has_signals() const {
    return signalling_if_any &&
           !(signalling_if_any->words.empty() && signalling_if_any->watchers.empty());
  }

  uint64_t value_at(uint64_t offset, uint32_t bytes) const {
    uint64_t value = 0;
    std::memcpy(&value, to_pointer(base + offset), bytes);
    return value;
  }

  // The same from any process, which cannot read the ordinary memory of another.
  std::optional<uint64_t> last_known_value(uint64_t offset, uint32_t bytes) {
    if (!is_ordinary) return value_at(offset, bytes);
    const auto word = signalling().words.find(offset);
    if (word == signalling().words.end() || word->second.size != bytes) return std::nullopt;
    return word->second.history.newest().value;
  }

  // As a HIP call sees it. A graph that has been launched again has allocated it anew, even if its
  // stream has yet to get there.
  bool is_allocated() const { return !freed || pending_allocations != 0; }
  // A kernel is given a pointer to such an object at the offset. Memory that is carved up into
  // objects of several types has none.
  void note_type(uint64_t offset, TypeRef pointee) {
    if (name || is_mixed || (type && type.has_at(offset, pointee))) return;
    const bool fills = offset == 0 && size % pointee->size == 0;
    is_mixed = type && !(fills && pointee.has_at(0, type));
    type = fills && !is_mixed ? pointee : TypeRef{};
  }

  // As HIP's calls see it.
  uint64_t extent() const { return size + padding; }

  bool is_open_to(DeviceId gpu) const { return (opening ? opening : this)->open_to.contains(gpu); }

  // A mapping shares the id, the pages and the state of this allocation, at an address of its own.
  Allocation* backing = nullptr;
  const Allocation* opening = nullptr;  // Of a heap, if this is one of its parts as seen there.
  std::shared_ptr<Signalling> signalling_if_any;
  std::multiset<DeviceId> open_to;  // GPUs that reach it by an IPC handle, its pool or a grant.
  std::set<DeviceId> readable_by;   // Those that may only read it.
  uint64_t padding = 0;             // Bytes behind it that belong to it, and that are not for use.
  uint64_t room = 0;   // The addresses that it has for its bytes, and for each guard zone.
  uint32_t flags = 0;  // As given to the HIP call that made it.
  std::map<uintptr_t, Allocation*> parts;  // Of a symmetric heap or a reservation, by address.
  uint32_t pending_allocations = 0;        // Those of it that are enqueued and have not run.
  std::vector<Allocation*> openings;       // Its addresses in other processes, which end with it.
  bool is_mixed = false;
  bool from_graph = false;      // Each launch of a graph allocates it anew.
  bool counted = false;         // It takes up its GPU's memory.
  bool is_divided = false;      // Its parts hide it.
  bool is_reservation = false;  // It is only addresses, at which mappings can be made.
  bool is_shareable = false;    // Mappings can be made of it.
  bool has_synchronous_copies = false;
  bool is_screened = false;  // It is LDS, and observers see none of its accesses.

 private:
  WrittenBytes written_;
};

}  // namespace fenceline
