// The addresses of one instruction in wave code. All of it is inlined into hooks that are built for
// the processor's vector instructions.
#pragma once

#include <cstring>

#include "sim/engine/memory/allocation.h"

namespace fenceline {

class WaveAddresses {
 public:
  using Indices = std::array<int32_t, kWaveSize>;
  // Neighbouring lanes, each with the bytes after those of the one before.
  struct Run {
    LaneMask mask() const { return first_lanes(lanes) << first; }

    uint32_t first;
    uint32_t lanes;
    uintptr_t address;
  };

  // A lane's address is `base` plus its index times `scale`, which is not negative.
  [[gnu::always_inline]] WaveAddresses(LaneMask lanes, uintptr_t base, const Indices& indices,
                                       int64_t scale, uint64_t size)
      : lanes(lanes), size(size), base_(base), scale_(scale), indices_(indices) {}

  // Makes indices for those of the lanes that are near the first, and returns which they are.
  [[gnu::always_inline]] static LaneMask narrow(LaneMask lanes, const abi::Wave::Row& addresses,
                                                Indices& indices) {
    using Whole = uint64_t __attribute__((ext_vector_type(kWaveSize)));
    Whole ways;
    std::memcpy(&ways, &addresses, sizeof ways);
    ways -= addresses.room[first_lane(lanes)];
    const Words low = __builtin_convertvector(ways, Words);
    std::memcpy(indices.data(), &low, sizeof low);
    const Truths is_near = __builtin_convertvector((ways + (1U << 31)) >> 32 == 0, Truths);
    return lanes & __builtin_bit_cast(LaneMask, is_near);
  }

  uintptr_t at(uint32_t lane) const { return base_ + indices_[lane] * scale_; }
  bool is_one_address() const { return scale_ == 0; }

  // The lanes of runs, other than their first.
  [[gnu::always_inline]] LaneMask followers() const {
    return followers(std::make_index_sequence<kWaveSize>());
  }
  // Those of two lanes or more.
  template <class Visit>
  [[gnu::always_inline]] void for_each_run(LaneMask follows, const Visit& visit) const {
    for (LaneMask firsts = follows >> 1 & ~follows; firsts != 0; firsts &= firsts - 1) {
      const uint32_t first = first_lane(firsts);
      visit(Run{first, 1U + std::countr_one(follows >> first >> 1), at(first)});
    }
  }

  // Whether all lie among those bytes, also when they have moved by `way`.
  [[gnu::always_inline]] bool are_within(uintptr_t start, uint64_t bytes, int64_t way) const {
    Words all;
    std::memcpy(&all, indices_.data(), sizeof all);
    if (lanes != ~LaneMask{0}) {
      const Words is_active = __builtin_convertvector(__builtin_bit_cast(Truths, lanes), Words);
      all = is_active != 0 ? all : Words(indices_[first_lane(lanes)]);
    }
    const int64_t least = __builtin_reduce_min(all);
    const uint64_t offset = base_ + least * scale_ + std::min<int64_t>(way, 0) - start;
    const uint64_t span = (__builtin_reduce_max(all) - least) * scale_ + std::abs(way) + size;
    return offset < bytes && span <= bytes - offset;
  }

  // Between memory and the row, in the order of lanes.
  template <bool kWrites>
  [[gnu::always_inline]] void move(abi::Wave::Row& row) const {
    auto* values = reinterpret_cast<std::byte*>(&row);
    switch (size) {
      case 1: return move<kWrites, uint8_t>(values);
      case 2: return move<kWrites, uint16_t>(values);
      case 4: return move<kWrites, uint32_t>(values);
      default: return move<kWrites, uint64_t>(values);
    }
  }

  LaneMask lanes;
  const uint64_t size;

 private:
  using Words = int32_t __attribute__((ext_vector_type(kWaveSize)));
  using Unsigned = uint32_t __attribute__((ext_vector_type(kWaveSize)));
  using Truths = bool __attribute__((ext_vector_type(kWaveSize)));

  // What the index grows by in a run, or 0 if there can be none.
  uint32_t step() const {
    return scale_ == 1 ? size : uint32_t{static_cast<uint64_t>(scale_) == size};
  }

  template <size_t... kLanes>
  [[gnu::always_inline]] LaneMask followers(std::index_sequence<kLanes...> /*all*/) const {
    if (step() == 0 || std::has_single_bit(lanes)) return 0;
    Words own;
    std::memcpy(&own, indices_.data(), sizeof own);
    const Words before = __builtin_shufflevector(own, own, (kLanes == 0 ? 0 : kLanes - 1)...);
    const Unsigned ways =
        __builtin_convertvector(own, Unsigned) - __builtin_convertvector(before, Unsigned);
    const Truths goes_on = __builtin_convertvector((own > before) & (ways == step()), Truths);
    return __builtin_bit_cast(LaneMask, goes_on) & lanes & lanes << 1;
  }

  template <bool kWrites, class Value>
  [[gnu::always_inline]] void move(std::byte* values) const {
    constexpr size_t kSize = sizeof(Value);
    constexpr uint32_t kEight = 8;
    using Eight = uint32_t __attribute__((ext_vector_type(kEight)));
    const int32_t* const indices = indices_.data();
    const auto copy = [=, base = base_, scale = scale_](uint32_t lane, size_t bytes)
                          __attribute__((always_inline)) {
                            void* memory = to_pointer(base + indices[lane] * scale);
                            void* value = values + lane * kSize;
                            std::memcpy(kWrites ? memory : value, kWrites ? value : memory, bytes);
                            if (bytes > kSize)
                              __builtin_prefetch(static_cast<char*>(memory) + kWaveSize * kSize);
                          };
    const LaneMask active = lanes;
    if (std::popcount(active) <= int{kEight})
      return for_each_lane(active, [&](uint32_t lane) { copy(lane, kSize); });
    const bool has_runs = step() != 0;
    const Eight run = Eight{0, 1, 2, 3, 4, 5, 6, 7} * step();
#pragma clang loop unroll(full)
    for (uint32_t first = 0; first < kWaveSize; first += kEight) {
      Eight ways;
      std::memcpy(&ways, indices + first, sizeof ways);
      ways -= static_cast<uint32_t>(indices[first]);
      if ((~active >> first & 0xff) != 0) {
        for_each_lane(active & LaneMask{0xff} << first, [&](uint32_t lane) { copy(lane, kSize); });
      } else if (has_runs && __builtin_reduce_or(ways ^ run) == 0 &&
                 indices[first] < indices[first + kEight - 1]) {
        copy(first, kEight * kSize);
      } else if (!kWrites && __builtin_reduce_or(ways) == 0) {
        Value one;
        std::memcpy(&one, to_pointer(at(first)), kSize);
        const Value __attribute__((ext_vector_type(kEight))) same = one;
        std::memcpy(values + first * kSize, &same, sizeof same);
      } else {
#pragma clang loop unroll(full)
        for (uint32_t i = 0; i < kEight; ++i) copy(first + i, kSize);
      }
    }
  }

  uintptr_t base_;
  int64_t scale_;
  const Indices& indices_;
};

}  // namespace fenceline
