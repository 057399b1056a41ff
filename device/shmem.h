// Puts, gets and signals with the SHMEM contract. Each comment says all that may be relied on;
// Fenceline reports a program that relies on more, although this implementation may give it.
//
// Every call begins by synchronising its team, and holds for each member once that member returns.
// As in direct.h, the source comes first.
#pragma once

#include "atomics.h"

namespace fenceline::device::shmem {

enum class Signal { kSet, kAdd };
enum class Compare { kEqual, kNotEqual, kGreater, kGreaterOrEqual, kLess, kLessOrEqual };

namespace detail {

using namespace device::detail;

template <Team Members, class T>
__device__ void copy_range(Members team, const T* source, T* destination, size_t count) {
  agree(team, "source or its rank,destination or its rank,count,", source,
        reinterpret_cast<uintptr_t>(destination), count);
  size_t done = 0;
  if constexpr (kChunkBytes % sizeof(T) == 0) {
    if (Chunk<T>::is_whole(source, ~0U) && Chunk<T>::is_whole(destination, ~0U)) {
      const size_t chunks = count / Chunk<T>::kSize;
      for (size_t i = team.index(); i < chunks; i += team.size()) {
        reinterpret_cast<Chunk<T>*>(destination)[i] = reinterpret_cast<const Chunk<T>*>(source)[i];
      }
      done = chunks * Chunk<T>::kSize;
    }
  }
  for (size_t i = done + team.index(); i < count; i += team.size()) destination[i] = source[i];
}

struct Terms {
  bool is_put;
  bool blocking;
  bool signalled;
};

// Fenceline knows this function by name: its accesses are the transfer, not uses of the buffers.
template <Team Members, class T>
__device__ void fenceline_carry(Members team, const T* source, T* destination, size_t count,
                                Terms terms) {
  gather(team);
  copy_range(team, source, destination, count);
  if (team.index() == 0) {
    fenceline_note_transfer(source, destination, count * sizeof(T), terms.is_put, terms.blocking,
                            terms.signalled);
  }
  team.sync();
}

// Pairs with the acquire in poll().
template <Team Members, AtomicInteger T>
__device__ void send(const Heap& heap, Members team, T* flag, T value, Signal how, Rank to) {
  agree(team, "flag,value,kind of signal,rank,", flag, value, static_cast<uint64_t>(how),
        to.index());
  if (team.index() == 0) {
    if (how == Signal::kSet) {
      atomic_store<Order::kRelease>(heap, flag, value, to);
    } else {
      atomic_add<Order::kRelease>(heap, flag, value, to);
    }
  }
  team.sync();  // So that any member's later fence or quiet covers the signal.
}

template <Team Members, class T>
__device__ void put_then_signal(const Heap& heap, Members team, const T* source, T* destination,
                                size_t count, uint64_t* flag, uint64_t value, Signal how, Rank to,
                                bool blocking) {
  const uintptr_t start = offset_in(heap, destination);
  const uintptr_t word = offset_in(heap, flag);
  if (count != 0 && word < start + count * sizeof(T) && start < word + sizeof(uint64_t)) {
    misuse("signal-overlaps-data", "the flag of a put_signal lies in its destination", flag);
  }
  fenceline_carry(team, source, translate(heap, destination, to), count,
                  {.is_put = true, .blocking = blocking, .signalled = true});
  send(heap, team, flag, value, how, to);
}

template <class T>
__device__ bool holds(T seen, Compare compare, T value) {
  switch (compare) {
    case Compare::kEqual: return seen == value;
    case Compare::kNotEqual: return seen != value;
    case Compare::kGreater: return seen > value;
    case Compare::kGreaterOrEqual: return seen >= value;
    case Compare::kLess: return seen < value;
    default: return seen <= value;
  }
}

// An acquire empties the caches of its compute unit, so only the last poll has one.
template <AtomicInteger T, class Suits>
__device__ T poll(const Heap& heap, const T* flag, Suits suits) {
  offset_in(heap, flag);
  T seen;
  while (!suits(seen = backend::load<Order::kRelaxed, Scope::kSystem>(flag))) backend::pause();
  backend::acquire_from_system();  // Pairs with the release in send().
  return seen;
}

template <AtomicInteger T>
__device__ T poll(const Heap& heap, const T* flag, Compare compare, T value) {
  return poll(heap, flag, [=](T seen) { return holds(seen, compare, value); });
}

}  // namespace detail

// On return the source may be used again. The data arrives at some time, in any order.
template <Team Members, class T>
__device__ void put(const Heap& heap, Members team, const T* source, T* destination, size_t count,
                    Rank to) {
  detail::fenceline_carry(team, source, translate(heap, destination, to), count,
                          {.is_put = true, .blocking = true, .signalled = false});
}

// As put, but the source must not be written until a quiet.
template <Team Members, class T>
__device__ void put_nbi(const Heap& heap, Members team, const T* source, T* destination,
                        size_t count, Rank to) {
  detail::fenceline_carry(team, source, translate(heap, destination, to), count,
                          {.is_put = true, .blocking = false, .signalled = false});
}

// On return the data is there, for every member of the team.
template <Team Members, class T>
__device__ void get(const Heap& heap, Members team, const T* source, T* destination, size_t count,
                    Rank from) {
  detail::gather(team);
  detail::copy_range(team, translate(heap, source, from), destination, count);
  team.sync();
}

// Until a quiet, the destination must not be used and the source must not be written.
template <Team Members, class T>
__device__ void get_nbi(const Heap& heap, Members team, const T* source, T* destination,
                        size_t count, Rank from) {
  detail::fenceline_carry(team, translate(heap, source, from), destination, count,
                          {.is_put = false, .blocking = false, .signalled = false});
}

// Sets or adds to a flag on `to`. It releases the team's ordinary loads and stores, but implies a
// put only if a fence or a quiet came between.
template <Team Members, AtomicInteger T>
__device__ void signal_op(const Heap& heap, Members team, T* flag, detail::Same<T> value,
                          Signal how, Rank to) {
  detail::gather(team);
  detail::send(heap, team, flag, value, how, to);
}

// A put, and then a signal_op that implies this put's data and no other's.
template <Team Members, class T>
__device__ void put_signal(const Heap& heap, Members team, const T* source, T* destination,
                           size_t count, uint64_t* flag, uint64_t value, Signal how, Rank to) {
  detail::put_then_signal(heap, team, source, destination, count, flag, value, how, to, true);
}

// As put_signal, but the source must not be written until a quiet.
template <Team Members, class T>
__device__ void put_signal_nbi(const Heap& heap, Members team, const T* source, T* destination,
                               size_t count, uint64_t* flag, uint64_t value, Signal how, Rank to) {
  detail::put_then_signal(heap, team, source, destination, count, flag, value, how, to, false);
}

// Waits until the caller's own flag compares so with `value`, and acquires for the whole team.
// Only signals and atomics may write the flag meanwhile.
template <Team Members, AtomicInteger T>
__device__ void wait_until(const Heap& heap, Members team, const T* flag, Compare compare,
                           detail::Same<T> value) {
  detail::gather(team);
  detail::agree(team, "flag,comparison,value,", flag, static_cast<uint64_t>(compare), value);
  if (team.index() == 0) detail::poll(heap, flag, compare, value);
  team.sync();
}

// The same, and gives every member the value that ended the wait.
template <Team Members>
__device__ uint64_t signal_wait_until(const Heap& heap, Members team, const uint64_t* flag,
                                      Compare compare, uint64_t value) {
  detail::gather(team);
  detail::agree(team, "flag,comparison,value,", flag, static_cast<uint64_t>(compare), value);
  return detail::from_leader(team,
                             team.index() == 0 ? detail::poll(heap, flag, compare, value) : 0);
}

// This GPU's puts that happen before the call reach their rank before any put, store, signal or
// atomic to the same rank that happens after it. It completes nothing, and does not cover gets.
template <Team Members>
__device__ void fence(Members team) {
  detail::gather(team);
  fenceline_note_fence();
  // By every member, since any of them may go on to a relaxed atomic without waiting for the rest.
  detail::backend::release_to_system();
}

// Completes this GPU's puts and gets that happen before the call, whatever their rank.
template <Team Members>
__device__ void quiet(Members team) {
  detail::gather(team);
  fenceline_note_quiet();
  detail::backend::complete_to_system();
}

}  // namespace fenceline::device::shmem
