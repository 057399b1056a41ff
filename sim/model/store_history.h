// The recent stores to one atomic location, and which of them a load may return.
#pragma once

#include <optional>
#include <vector>

#include "sim/model/seq_cst.h"
#include "sim/model/transfers.h"

namespace fenceline {

// An atomic access about to be made.
struct AtomicAccess {
  Thread thread;
  SiteId site = kNoSite;
  Order order = Order::kRelaxed;
  Scope scope = Scope::kSystem;
  bool is_volatile = false;
  DeviceId target = kHost;       // The GPU whose global memory it is, if any.
  std::optional<uint64_t> adds;  // The amount, for an add whose result is dropped.
};

struct Store {
  uint64_t value = 0;
  StoreId id = kNoStore;  // kNoStore for the value that plain writes left.
  Witness writer;
  Releases heads;
  std::vector<Witness> readers;
  // The put_signals, up to this store, after which every store has added `step` without being
  // ordered after them. So they might have been the last to arrive.
  std::vector<Transfer> loose;
  uint64_t step = 0;
  bool is_release = false;
  bool crowded = false;          // Has more readers than are listed.
  bool follows_closely = false;  // No store may come between it and the one before it.
  uint8_t overtaken = 0;         // How many later stores have been put before it.
};

// Stores are kept in modification order, oldest first. Forgetting one only takes a stale value
// out of reach, so the history is short.
class StoreHistory {
 public:
  static constexpr size_t kMaxStores = 6;

  explicit StoreHistory(uint64_t value, Releases heads = {});

  size_t size() const { return stores_.size(); }
  const Store& operator[](size_t index) const { return stores_[index]; }
  const Store& newest() const { return stores_.back(); }

  // The index of the oldest store that coherence and the seq_cst order let the access read.
  size_t oldest_readable(const AtomicAccess& access, const SeqCstOrder& seq_cst) const;

  // Whether the thread has read this store at the same site before. Passing over such a store
  // when there is a newer one is how a polled value arrives.
  bool polled(size_t index, const AtomicAccess& access) const;

  // The first half of a load or a read-modify-write: what the thread learns from a store.
  void acquire(size_t index, const AtomicAccess& access) const;

  // Whether it is certain that the thread has, at the same site, and so has learnt all that.
  bool has_read(size_t index, const AtomicAccess& access) const;

  // The second half of a load.
  void note_read(size_t index, const AtomicAccess& access, SeqCstOrder& seq_cst);

  // A store, or the second half of a read-modify-write, which `continues` release sequences.
  void append(uint64_t value, StoreId id, bool continues, const AtomicAccess& access,
              SeqCstOrder& seq_cst);

  // The indices at which a store may enter the history, besides the end: it need not be the
  // newest if nothing orders it after the newest.
  std::vector<size_t> earlier_places(const AtomicAccess& access, const SeqCstOrder& seq_cst) const;
  void insert(size_t place, uint64_t value, StoreId id, const AtomicAccess& access,
              SeqCstOrder& seq_cst);

  // No load can return any store but the newest from now on.
  void forget_older() { stores_.erase(stores_.begin(), stores_.end() - 1); }

 private:
  // Adds the access's own release to the store's heads, and forgets the oldest store if need be.
  void add(size_t place, Store store, const AtomicAccess& access, SeqCstOrder& seq_cst);

  std::vector<Transfer> overtake_signals(const AtomicAccess& access);

  std::vector<Store> stores_;
};

}  // namespace fenceline
