// What the device library needs on HIP-CPU, which has no scopes. The checkers carry each atomic
// out.
#pragma once

#include <hip/hip_runtime.h>

#include <cstring>

#include "../order.h"

inline void fenceline_note_transfer(const void* source, void* destination, uint64_t bytes,
                                    int is_put, int blocking, int signalled) {
  fenceline::threaded::note_transfer(source, destination, bytes, is_put != 0, blocking != 0,
                                     signalled != 0);
}
inline void fenceline_note_fence() { fenceline::threaded::note_fence(); }
inline void fenceline_note_quiet() { fenceline::threaded::note_quiet(); }
inline void fenceline_note_misuse(const char* cause, const char* what, const void* /*pointer*/,
                                  int a, int b, int c) {
  fenceline::threaded::misuse(cause, what, a, b, c);
}
inline void fenceline_note_arguments(const char* /*names*/, int /*member*/, int /*members*/,
                                     uint64_t /*a*/, uint64_t /*b*/, uint64_t /*c*/, uint64_t /*d*/,
                                     uint64_t /*e*/) {}
inline int fenceline_note_absence() { return fenceline::threaded::misses_threads() ? 1 : 0; }
[[clang::no_sanitize("thread")]] inline char* fenceline_heap_base(char* const* bases, int rank) {
  return bases[rank];
}

inline int min(int a, int b) { return b < a ? b : a; }
inline int max(int a, int b) { return b > a ? b : a; }

namespace fenceline::device {

using Half = __half;

struct Bfloat16 {
  Bfloat16() = default;
  // To nearest, and ties to even.
  explicit Bfloat16(float value) {
    const auto all = std::bit_cast<uint32_t>(value);
    bits = value != value ? (all >> 16) | 0x40 : (all + 0x7fff + (all >> 16 & 1)) >> 16;
  }
  operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }

  Bfloat16& operator+=(Bfloat16 other) { return *this = Bfloat16(*this + other); }

  uint16_t bits;
};

namespace detail::backend {

constexpr int kWavefrontSize = warpSize;

using AtomicKind = threaded::Atomic::Kind;

template <class T>
uint64_t widen(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T narrow(uint64_t bits) {
  return __builtin_bit_cast(T, static_cast<detail::Bits<T>>(bits));
}

// The model's orders have the same numbers, and its scopes begin with one more.
template <Order O, Scope S, class T>
T carry_out(threaded::Atomic operation, const T* word, T operand) {
  operation.order = static_cast<threaded::OrderCode>(O);
  operation.scope = static_cast<threaded::ScopeCode>(static_cast<int>(S) + 1);
  operation.address = const_cast<T*>(word);
  operation.size = sizeof(T);
  operation.operand = widen(operand);
  return narrow<T>(threaded::atomic(operation));
}

template <Order O, Scope S, class Bits>
Bits load(const Bits* word) {
  return carry_out<O, S>({AtomicKind::kLoad}, word, Bits{});
}

template <Order O, Scope S, class Bits>
void store(Bits* word, Bits value) {
  carry_out<O, S>({AtomicKind::kStore}, word, value);
}

template <Order O, Scope S, class Bits>
Bits exchange(Bits* word, Bits value) {
  const auto replace = [](uint64_t, uint64_t operand) { return operand; };
  return carry_out<O, S>({.kind = AtomicKind::kUpdate, .update = replace}, word, value);
}

template <Order O, Order OnFailure, Scope S, class Bits>
Bits compare_and_swap(Bits* word, Bits expected, Bits value) {
  return carry_out<O, S>({.kind = AtomicKind::kCompareAndSwap,
                          .expected = widen(expected),
                          .failure_order = static_cast<threaded::OrderCode>(OnFailure)},
                         word, value);
}

template <detail::Update U, Order O, Scope S, class T>
T update(T* object, T operand) {
  const auto apply = [](uint64_t old, uint64_t with) {
    return widen(detail::updated<U>(narrow<T>(old), narrow<T>(with)));
  };
  return carry_out<O, S>(
      {.kind = AtomicKind::kUpdate, .update = apply, .adds = U == detail::Update::kAdd}, object,
      operand);
}

inline void acquire_from_system() { threaded::fence(threaded::OrderCode::kAcquire); }
inline void release_to_system() { threaded::fence(threaded::OrderCode::kRelease); }
inline void relay_to_system() { threaded::fence(threaded::OrderCode::kAcqRel); }
inline void complete_to_system() { threaded::fence(threaded::OrderCode::kSeqCst); }
inline void sync_wavefront() { threaded::sync_wavefront(); }
inline int active_lanes() { return threaded::live_lanes(); }
inline uint64_t from_first_lane(uint64_t value) { return threaded::from_first_lane(value); }
inline void pause() {}  // A poll has let the others run already.

}  // namespace detail::backend
}  // namespace fenceline::device
