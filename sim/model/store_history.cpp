#include "sim/model/store_history.h"
#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

constexpr size_t kMaxReaders = 32;
constexpr size_t kMaxLoose = 16;
// So that a store which is repeated in a loop arrives in the end.
constexpr uint8_t kMaxOvertaken = 2;

Witness witness_of(const AtomicAccess& access, SeqCstOrder& seq_cst) {
  return {access.thread.stamp(), access.site,
          access.order == Order::kSeqCst ? seq_cst.next_number() : 0, access.thread.place().device,
          access.scope};
}

// A thread's relaxed store after its own release synchronises nothing. Yet C++11 kept its reader
// from values older than that release, and so, judging by the code generated for it, does gfx942.
// They are not produced.
Releases limits_after(const Store& previous, const AtomicAccess& access) {
  Releases limits;
  if (releases(access.order) || !previous.is_release ||
      previous.writer.stamp.first_thread() != access.thread.id())
    return limits;
  previous.heads.for_each([&](uint64_t instance, const VectorClock& clock) {
    if (clock == access.thread.group().start) return;
    limits.add_to(instance, {{}, TimeMap::join(clock.before, clock.seen)});
  });
  return limits;
}

bool same_wave_and_site(const Witness& witness, const AtomicAccess& access) {
  return witness.site == access.site && witness.stamp.wave == access.thread.id().wave;
}

bool lists_reader(const Store& store, const AtomicAccess& access) {
  return std::ranges::any_of(store.readers, [&](const Witness& reader) {
    return same_wave_and_site(reader, access) &&
           (reader.stamp.lanes & access.thread.stamp().lanes) != 0;
  });
}

}  // namespace

StoreHistory::StoreHistory(uint64_t value, Releases heads) {
  stores_.push_back({.value = value, .heads = std::move(heads)});
}

size_t StoreHistory::oldest_readable(const AtomicAccess& access, const SeqCstOrder& seq_cst) const {
  const auto binds = [&](const Witness& witness) {
    return access.thread.unordered(witness.stamp) != witness.stamp.lanes ||
           seq_cst.binds(witness, access.thread, access.order, access.scope);
  };
  size_t index = stores_.size() - 1;
  for (; index > 0; --index) {
    const Store& store = stores_[index];
    if (store.crowded || binds(store.writer) || std::ranges::any_of(store.readers, binds)) break;
  }
  return index;
}

bool StoreHistory::polled(size_t index, const AtomicAccess& access) const {
  return stores_[index].crowded || lists_reader(stores_[index], access);
}

void StoreHistory::acquire(size_t index, const AtomicAccess& access) const {
  acquire_from(stores_[index].heads, access.thread, access.order, access.scope);
}

bool StoreHistory::has_read(size_t index, const AtomicAccess& access) const {
  return lists_reader(stores_[index], access);
}

void StoreHistory::note_read(size_t index, const AtomicAccess& access, SeqCstOrder& seq_cst) {
  if (polled(index, access)) return;  // The first read binds all that a later one would.
  Store& store = stores_[index];
  const Witness witness = witness_of(access, seq_cst);
  if (!store.readers.empty()) {
    Witness& last = store.readers.back();
    if (same_wave_and_site(last, access) && last.stamp.time == witness.stamp.time) {
      last.stamp.lanes |= witness.stamp.lanes;
      return;
    }
  }
  if (store.readers.size() < kMaxReaders) {
    store.readers.push_back(witness);
  } else {
    store.crowded = true;
    store.readers = {};
  }
}

void StoreHistory::append(uint64_t value, StoreId id, bool continues, const AtomicAccess& access,
                          SeqCstOrder& seq_cst) {
  const Store& read = newest();
  Releases heads;
  if (!continues) {
    heads = limits_after(read, access);
  } else if (read.id == kNoStore || inclusive(read.writer.place(), read.writer.scope,
                                              access.thread.place(), access.scope)) {
    heads = read.heads;
  }
  add(size(),
      {.value = value,
       .id = id,
       .heads = std::move(heads),
       .loose = overtake_signals(access),
       .step = access.adds.value_or(0),
       .follows_closely = continues || access.is_volatile},
      access, seq_cst);
}

// Signals that add the same amount, with no fence between them, may arrive in any order. Whoever
// sees the count without this one cannot tell which is missing, and learns of none of their
// payloads.
std::vector<Transfer> StoreHistory::overtake_signals(const AtomicAccess& access) {
  Store& previous = stores_.back();
  std::vector<Transfer> loose = std::move(previous.loose);
  if (access.adds != previous.step) return {};
  std::erase_if(loose, [&](const Transfer& signal) { return stays_ahead(signal, access.thread); });
  if (loose.size() == kMaxLoose) loose.erase(loose.begin());
  for (const Transfer& signal : loose) {
    // Other schedules try the other order of signals that happens-before leaves unordered.
    if (access.thread.unordered(signal.issued) == 0)
      previous.heads = without_payload(previous.heads, signal.payload);
  }
  return loose;
}

std::vector<size_t> StoreHistory::earlier_places(const AtomicAccess& access,
                                                 const SeqCstOrder& seq_cst) const {
  std::vector<size_t> places;
  if (access.is_volatile || newest().overtaken == kMaxOvertaken) return places;
  const size_t oldest = oldest_readable(access, seq_cst);
  for (size_t place = stores_.size() - 1; place > oldest; --place) {
    if (!stores_[place].follows_closely) places.push_back(place);
  }
  return places;
}

void StoreHistory::insert(size_t place, uint64_t value, StoreId id, const AtomicAccess& access,
                          SeqCstOrder& seq_cst) {
  ++stores_.back().overtaken;
  add(place, {.value = value, .id = id, .heads = limits_after(stores_[place - 1], access)}, access,
      seq_cst);
}

void StoreHistory::add(size_t place, Store store, const AtomicAccess& access,
                       SeqCstOrder& seq_cst) {
  FENCELINE_DCHECK(place >= 1 && place <= stores_.size() && stores_.size() <= kMaxStores);
  store.writer = witness_of(access, seq_cst);
  store.is_release = releases(access.order);
  release_into(store.heads, access.thread, access.order, access.scope);
  const PayloadId payload = deliver_into(store.heads, access.thread, access.scope, access.target);
  if (payload != kNoPayload && access.adds) {
    store.loose.push_back({store.writer.stamp, store.writer.device, access.target, payload});
  }
  if (stores_.size() == kMaxStores) {
    stores_.erase(stores_.begin());
    --place;
  }
  if (stores_.size() == stores_.capacity()) stores_.reserve(stores_.size() == 1 ? 2 : kMaxStores);
  stores_.insert(stores_.begin() + static_cast<ptrdiff_t>(place), std::move(store));
}

}  // namespace fenceline
