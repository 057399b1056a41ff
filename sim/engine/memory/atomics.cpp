// The atomic and volatile half of Memory.
#include "sim/engine/machine.h"
#include "sim/engine/memory/rmw.h"

namespace fenceline {
namespace {

using Words = AtomicWords;

// The word that holds the access. Narrower words inside it are merged, keeping their releases.
Words::iterator word_for(Allocation& allocation, uint64_t offset, uint32_t size,
                         const Unwritten& unwritten) {
  Words& words = allocation.signalling().words;
  const uint64_t unwritten_bits = unwritten.scramble(allocation, offset, size);
  // Host code that is not instrumented may have overwritten it.
  const auto is_current = [&](Words::iterator one) {
    return one->second.history.newest().value == allocation.value_at(one->first, one->second.size);
  };
  auto word = words.at(offset);
  if (word != words.end() && word->second.size >= size && is_current(word)) return word;
  Releases heads;
  word = words.from_word_at(offset);
  while (word != words.end() && word->first < offset + size) {
    const auto& [start, found] = *word;
    if (start + found.size <= offset) {
      ++word;
      continue;
    }
    if (is_current(word)) {
      if (found.size >= size) return word;
      found.history.newest().heads.for_each(
          [&](uint64_t instance, const VectorClock& clock) { heads.add_to(instance, clock); });
    }
    word = words.erase(word);
  }
  return words.insert(
      word, offset,
      AtomicWord{size, StoreHistory(allocation.value_at(offset, size), std::move(heads)),
                 unwritten_bits});
}

std::optional<uint64_t> value_to_write(const Site& site, uint64_t old, AtomicOperands operands) {
  switch (site.op) {
    case Op::kLoad: return std::nullopt;
    case Op::kRmw: return apply_rmw(site, old, operands.value);
    case Op::kCas: return old == operands.compare ? std::optional(operands.value) : std::nullopt;
    default: return operands.value;
  }
}

// Takes the taint of what was read. A load or an exchange only hands that on, and a volatile store
// its own operand's; any other operation uses them. Returns the taint of what is stored.
abi::Taint exchange_taints(Unwritten& unwritten, const Accessor& by, const Site& site,
                           ThreadTaints& taints, abi::Taint read) {
  const auto [value, compare] = std::exchange(taints.operands, {read});
  if (site.op == Op::kStore && (site.is_volatile || site.cache_bits)) return value;
  const bool computes = site.op == Op::kCas || (site.op == Op::kRmw && site.rmw != Rmw::kExchange);
  unwritten.use({by.thread.id(), by.site}, abi::Use::kAtomic,
                std::max({value.origin, compare.origin, computes ? read.origin : 0}));
  if (computes) taints.operands = {};
  return {};
}

}  // namespace

class Memory::Operation {
 public:
  Operation(Memory& memory, const Accessor& by, Allocation& allocation, uint64_t offset)
      : memory_(memory),
        by_(by),
        site_(memory.sites_[by.site]),
        allocation_(allocation),
        offset_(offset),
        word_(word_for(allocation, offset, site_.size, memory.unwritten)),
        history_(word_->second.history),
        shift_(8 * (offset - word_->first)),
        access_{by.thread, by.site, site_.order, site_.scope,
                site_.is_volatile || site_.cache_bits} {
    // Nobody outside the workgroup can reach its LDS.
    if (allocation.kind == RegionKind::kShared) {
      access_.scope = std::min(access_.scope, Scope::kWorkgroup);
    }
    if (allocation.kind == RegionKind::kDevice) access_.target = allocation.device;
  }

  uint64_t run(AtomicOperands operands, SharedLoad& shared) {
    const size_t index = choose_store(operands, shared);
    const uint64_t old = value_of(index);
    const std::optional<uint64_t> written = value_to_write(site_, old, operands);
    if (site_.op == Op::kCas && !written) access_.order = site_.failure_order;

    if (site_.op == Op::kRmw && site_.rmw == Rmw::kAdd && site_.result_ignored)
      access_.adds = operands.value;

    AtomicDetail detail{.order = access_.order,
                        .scope = access_.scope,
                        .operand = operands.value,
                        .lanes = operands.lanes};
    if (site_.op != Op::kStore) read(index, detail);
    if (written) {
      detail.wrote = StoreId{++memory_.stores_};
      detail.value_written = *written;
    }
    report(detail);
    const abi::Taint stored = follow_taints(index, operands.taints);
    if (memory_.sites_.has_cache_bits()) track_stores_in_flight(written.has_value());
    if (written) {
      write(*written, detail.wrote, stored);
    } else {
      history_.note_read(index, access_, memory_.seq_cst);
    }
    return old;
  }

 private:
  size_t newest() const { return history_.size() - 1; }
  bool in_host_memory() const { return allocation_.device == kHost; }
  uint64_t value_of(size_t index) const {
    return low_bytes(history_[index].value >> shift_, site_.size);
  }

  ThreadAt where() const { return {by_.thread.id(), by_.site}; }

  // Returns the taint of what is stored.
  abi::Taint follow_taints(size_t index, ThreadTaints* taints) const {
    Unwritten& unwritten = memory_.unwritten;
    const bool looks =
        site_.op != Op::kStore &&
        !(site_.op == Op::kRmw && site_.rmw == Rmw::kExchange && site_.result_ignored);
    const uint64_t stale_bits = looks && index != newest() && history_[index].id == kNoStore
                                    ? low_bytes(word_->second.unwritten_bits >> shift_, site_.size)
                                    : 0;
    if (!taints) {
      if (stale_bits != 0) unwritten.notice();
      if (looks) unwritten.notice(allocation_, offset_, site_.size);
      return {};
    }
    abi::Taint read;
    if (stale_bits != 0) {
      read = {stale_bits, unwritten.origin_in(where(), allocation_, offset_, site_.size)};
    } else if (looks && index == newest()) {
      read = unwritten.load(where(), &allocation_, allocation_.base + offset_, site_.size);
    }
    return exchange_taints(unwritten, by_, site_, *taints, read);
  }

  size_t newest_arrived() const {
    size_t index = newest();
    while (index > 0 && can_be_in_flight(memory_.sites_[history_[index].writer.site]) &&
           memory_.in_flight.contains(history_[index].writer.stamp))
      --index;
    return index;
  }

  static bool can_be_in_flight(const Site& site) {
    return site.op == Op::kStore && !site.is_volatile;
  }

  // A volatile access has an s_waitcnt after it.
  void track_stores_in_flight(bool writes) const {
    StoresInFlight& stores = memory_.in_flight;
    const Stamp own = by_.thread.stamp();
    stores.wait_if_release(own.wave, access_.order, site_.scope);
    if (writes) stores.tell(own.wave);
    if (can_be_in_flight(site_) && by_.thread.group().device != kHost) stores.add(own);
    if (site_.is_volatile) stores.wait(own.wave);
  }

  // Only a load, or a compare-and-swap that thereby fails, can read a stale value.
  size_t choose_store(AtomicOperands operands, SharedLoad& shared) {
    const bool may_be_stale = site_.op == Op::kLoad || site_.op == Op::kCas;
    if (!may_be_stale || site_.is_volatile || in_host_memory() || newest() == 0 ||
        memory_.machine_.livelocks().is_in_charge())
      return newest();

    AtomicAccess load = access_;
    if (site_.op == Op::kCas) load.order = site_.failure_order;
    size_t oldest = history_.oldest_readable(load, memory_.seq_cst);
    if (site_.cache_bits) oldest = std::max(oldest, newest_arrived());
    if (oldest < newest() && history_.polled(oldest, load)) ++oldest;
    const uintptr_t address = allocation_.base + offset_;
    if (const auto chosen = shared.find(address)) return std::max(*chosen, oldest);

    std::array<size_t, StoreHistory::kMaxStores> choices{newest()};
    size_t count = 1;
    for (size_t index = newest(); index-- > oldest;) {
      if (site_.op == Op::kLoad || value_of(index) != operands.compare) choices[count++] = index;
    }
    const size_t chosen = choices[count == 1 ? 0 : memory_.strategy_.choose(count)];
    if (site_.op == Op::kLoad) shared.add(address, chosen);
    return chosen;
  }

  void read(size_t index, AtomicDetail& detail) {
    const Store& store = history_[index];
    detail.reads = true;
    detail.read_from = store.id;
    detail.value_read = value_of(index);
    if (allocation_.coarse && store.id != kNoStore &&
        store.writer.device != by_.thread.place().device &&
        by_.thread.unordered(store.writer.stamp) != 0) {
      detail.foreign_writer = {store.writer.stamp.first_thread(), store.writer.site};
    }
    if (store.id != kNoStore && !site_.result_ignored) {
      memory_.machine_.stalls().note_read({by_.thread.id(), by_.site},
                                          store.writer.stamp.first_thread());
    }
    if (site_.op != Op::kLoad || !history_.has_read(index, access_))
      history_.acquire(index, access_);
    if (index != newest()) by_.poller->invalidate();
    by_.poller->note_read(allocation_, offset_, site_.size, by_.site);
    if (memory_.repetition)
      memory_.show_read(&allocation_, allocation_.base + offset_, site_.size, by_.site);
  }

  // Names the word in units of four bytes, and LDS by its workgroup, as in every other schedule.
  void touch(bool writes) const {
    const uint64_t base = allocation_.kind == RegionKind::kShared
                              ? ~uint64_t{raw(by_.thread.group().id)} << 20
                              : allocation_.origin();
    for (uint64_t unit = word_->first / 4; 4 * unit < word_->first + word_->second.size; ++unit) {
      memory_.strategy_.touch({Resource::Kind::kWord, base + 4 * unit,
                               writes ? Resource::Use::kExclusive : Resource::Use::kShared});
    }
    if (access_.order == Order::kSeqCst) memory_.strategy_.touch({Resource::Kind::kSeqCstOrder});
  }

  void report(const AtomicDetail& detail) {
    const bool writes = detail.wrote != kNoStore;
    touch(writes);
    const Access access{by_.thread,
                        by_.site,
                        writes,
                        &allocation_,
                        offset_,
                        site_.size,
                        writes ? &detail.value_written : nullptr,
                        &detail,
                        memory_.sites_.has_cache_bits() && newest_arrived() != newest()};
    if (in_host_memory()) return memory_.observer_.on_host_atomic(access);
    memory_.report(access);
  }

  // Returns whether the store went in before the newest, and so leaves memory as it is.
  bool write_overtaken(uint64_t value, StoreId id) {
    if (site_.op != Op::kStore || site_.size < word_->second.size || in_host_memory() ||
        memory_.machine_.livelocks().is_in_charge())
      return false;
    const std::vector<size_t> places = history_.earlier_places(access_, memory_.seq_cst);
    const size_t choice = places.empty() ? 0 : memory_.strategy_.choose(places.size() + 1);
    if (choice == 0) return false;
    history_.insert(places[choice - 1], value, id, access_, memory_.seq_cst);
    by_.poller->invalidate();
    return true;
  }

  void write(uint64_t value, StoreId id, abi::Taint taint) {
    if (write_overtaken(value, id)) return;
    const uint64_t before = history_.newest().value;
    const uint64_t after =
        (before & ~(low_bytes(~uint64_t{0}, site_.size) << shift_)) | value << shift_;
    // A store to part of a word must not end the release sequences of the rest.
    const bool continues = site_.op != Op::kStore || site_.size < word_->second.size;
    history_.append(after, id, continues, access_, memory_.seq_cst);
    if (memory_.repetition) memory_.show_write(allocation_.base + offset_, site_.size);
    std::memcpy(to_pointer(allocation_.base + offset_), &value, site_.size);
    memory_.unwritten.store(where(), in_host_memory() ? nullptr : &allocation_,
                            allocation_.base + offset_, site_.size, taint);
    if (after == before) return;
    by_.poller->invalidate();
    memory_.wake_watchers(by_, allocation_, offset_, site_.size);
  }

  Memory& memory_;
  const Accessor& by_;
  const Site& site_;
  Allocation& allocation_;
  uint64_t offset_;
  Words::iterator word_;
  StoreHistory& history_;
  uint64_t shift_;  // Of the access within its word, in bits.
  AtomicAccess access_;
};

uint64_t Memory::atomic(const Accessor& by, Allocation& allocation, uintptr_t address,
                        AtomicOperands operands, SharedLoad& shared) {
  return Operation(*this, by, allocation, address - allocation.base).run(operands, shared);
}

uint64_t Memory::count(const Accessor& by, Allocation& allocation, uintptr_t address,
                       uint64_t operand) {
  const Site& site = sites_[by.site];
  read(by, allocation, address, site.size, true);
  const uint64_t old = allocation.value_at(address - allocation.base, site.size);
  const uint64_t value = apply_rmw(site, old, operand);
  write(by, allocation, address, site.size, &value, nullptr, true);
  std::memcpy(to_pointer(address), &value, site.size);
  if (value != old) by.poller->invalidate();
  return old;
}

uint64_t Memory::private_atomic(const Accessor& by, uintptr_t address, AtomicOperands operands) {
  const Site& site = sites_[by.site];
  uint64_t old = 0;
  std::memcpy(&old, to_pointer(address), site.size);
  const ThreadAt where{by.thread.id(), by.site};
  abi::Taint stored;
  if (operands.taints) {
    stored = exchange_taints(unwritten, by, site, *operands.taints,
                             unwritten.load(where, nullptr, address, site.size));
  }
  const std::optional<uint64_t> written = value_to_write(site, old, operands);
  if (repetition && site.op != Op::kStore) show_read(nullptr, address, site.size, by.site);
  if (repetition && written) show_write(address, site.size);
  if (written && *written != old) {
    std::memcpy(to_pointer(address), &*written, site.size);
    by.poller->invalidate();
  }
  if (written) unwritten.store(where, nullptr, address, site.size, stored);
  return old;
}

}  // namespace fenceline
