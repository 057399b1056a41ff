// Atomics on any rank's heap, the caller's included. Unless told otherwise they acquire and release
// at system scope. All but the store return the value from before.
#pragma once

#include "direct.h"

namespace fenceline::device {

template <class T>
concept AtomicInteger = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

template <class T>
concept AtomicNumber = AtomicInteger<T> || std::same_as<T, Half> || std::same_as<T, Bfloat16> ||
                       std::same_as<T, float> || std::same_as<T, double>;

namespace detail {

template <class T>
__device__ Bits<T> to_bits(T value) {
  return __builtin_bit_cast(Bits<T>, value);
}

template <class T>
__device__ Bits<T>* word_of(const Heap& heap, const T* symmetric, Rank on) {
  return reinterpret_cast<Bits<T>*>(translate(heap, const_cast<T*>(symmetric), on));
}

}  // namespace detail

template <Order O = Order::kAcquire, Scope S = Scope::kSystem, AtomicNumber T>
__device__ T atomic_load(const Heap& heap, const T* symmetric, Rank on) {
  static_assert(O != Order::kRelease && O != Order::kAcqRel, "a load cannot release");
  return __builtin_bit_cast(T, detail::backend::load<O, S>(detail::word_of(heap, symmetric, on)));
}

template <Order O = Order::kRelease, Scope S = Scope::kSystem, AtomicNumber T>
__device__ void atomic_store(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  static_assert(O != Order::kAcquire && O != Order::kAcqRel, "a store cannot acquire");
  detail::backend::store<O, S>(detail::word_of(heap, symmetric, on), detail::to_bits(value));
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicNumber T>
__device__ T atomic_exchange(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return __builtin_bit_cast(T, detail::backend::exchange<O, S>(detail::word_of(heap, symmetric, on),
                                                               detail::to_bits(value)));
}

// Compares bits, and never fails spuriously. A failure is a load, and so releases nothing.
template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicNumber T>
__device__ T atomic_cas(const Heap& heap, T* symmetric, detail::Same<T> expected,
                        detail::Same<T> value, Rank on) {
  constexpr Order kOnFailure = O == Order::kRelease  ? Order::kRelaxed
                               : O == Order::kAcqRel ? Order::kAcquire
                                                     : O;
  return __builtin_bit_cast(T, detail::backend::compare_and_swap<O, kOnFailure, S>(
                                   detail::word_of(heap, symmetric, on), detail::to_bits(expected),
                                   detail::to_bits(value)));
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicNumber T>
__device__ T atomic_add(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return detail::backend::update<detail::Update::kAdd, O, S>(translate(heap, symmetric, on), value);
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicNumber T>
__device__ T atomic_sub(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return detail::backend::update<detail::Update::kSub, O, S>(translate(heap, symmetric, on), value);
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicNumber T>
__device__ T atomic_min(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return detail::backend::update<detail::Update::kMin, O, S>(translate(heap, symmetric, on), value);
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicNumber T>
__device__ T atomic_max(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return detail::backend::update<detail::Update::kMax, O, S>(translate(heap, symmetric, on), value);
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicInteger T>
__device__ T atomic_and(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return detail::backend::update<detail::Update::kAnd, O, S>(translate(heap, symmetric, on), value);
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicInteger T>
__device__ T atomic_or(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return detail::backend::update<detail::Update::kOr, O, S>(translate(heap, symmetric, on), value);
}

template <Order O = Order::kAcqRel, Scope S = Scope::kSystem, AtomicInteger T>
__device__ T atomic_xor(const Heap& heap, T* symmetric, detail::Same<T> value, Rank on) {
  return detail::backend::update<detail::Update::kXor, O, S>(translate(heap, symmetric, on), value);
}

// Adds a tile into a rank's, one relaxed atomic for each element in the mask. The team shares the
// work and is not synchronised.
template <Scope S = Scope::kSystem, Team Members, AtomicNumber T, class Mask = detail::Unmasked>
__device__ void atomic_add(const Heap& heap, Members team, detail::Same<Tile<const T>> source,
                           Tile<T> destination, Rank to, Mask mask = {}) {
  detail::require_same_shape(source, destination);
  const Tile<T> target = translate(heap, destination, to);
  for (int64_t i = team.index(); i < int64_t{target.rows} * target.columns; i += team.size()) {
    const auto row = static_cast<int>(i / target.columns);
    const auto column = static_cast<int>(i % target.columns);
    if (!mask(row, column)) continue;
    detail::backend::update<detail::Update::kAdd, Order::kRelaxed, S>(target.at(row, column),
                                                                      *source.at(row, column));
  }
}

}  // namespace fenceline::device
