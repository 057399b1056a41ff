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
      : lanes(lanes), size(size), base_(base), scale_(scale), indices_(indices) {
    if (scale != 1 && static_cast<uint64_t>(scale) != size) return;
    Words own;
    std::memcpy(&own, indices.data(), sizeof own);
    find_runs(own, scale == 1 ? size : 1, std::make_index_sequence<kWaveSize>());
  }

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

  void keep(LaneMask some) {
    lanes = some;
    follows_ &= some & some << 1;
  }

  uintptr_t at(uint32_t lane) const { return base_ + indices_[lane] * scale_; }
  bool is_one_address() const { return scale_ == 0; }
  uint32_t runs() const { return std::popcount(lanes & ~follows_); }

  template <class Visit>
  [[gnu::always_inline]] void for_each_run(const Visit& visit) const {
    for (LaneMask firsts = lanes & ~follows_; firsts != 0; firsts &= firsts - 1) {
      const uint32_t first = first_lane(firsts);
      visit(Run{first, 1U + std::countr_one(follows_ >> first >> 1), at(first)});
    }
  }

  // The lowest address, and the bytes from there to the end of the highest access.
  [[gnu::always_inline]] std::pair<uintptr_t, uint64_t> span() const {
    const uint32_t first = first_lane(lanes);
    if (is_one_address()) return {base_, size};
    if (runs() == 1) return {at(first), size * std::popcount(lanes)};
    Words all;
    std::memcpy(&all, indices_.data(), sizeof all);
    if (lanes != ~LaneMask{0}) {
      const Words is_active = __builtin_convertvector(__builtin_bit_cast(Truths, lanes), Words);
      all = is_active != 0 ? all : Words(indices_[first]);
    }
    const int64_t least = __builtin_reduce_min(all);
    return {base_ + least * scale_, (__builtin_reduce_max(all) - least) * scale_ + size};
  }

  // Between memory and the row, in the order of lanes.
  template <bool kWrites>
  [[gnu::always_inline]] void move(abi::Wave::Row& row) const {
    auto* values = reinterpret_cast<std::byte*>(&row);
    switch (size) {
      case 1: return move<kWrites, 1>(values);
      case 2: return move<kWrites, 2>(values);
      case 4: return move<kWrites, 4>(values);
      default: return move<kWrites, 8>(values);
    }
  }

  LaneMask lanes;
  const uint64_t size;

 private:
  using Words = int32_t __attribute__((ext_vector_type(kWaveSize)));
  using Unsigned = uint32_t __attribute__((ext_vector_type(kWaveSize)));
  using Truths = bool __attribute__((ext_vector_type(kWaveSize)));

  template <size_t... kLanes>
  [[gnu::always_inline]] void find_runs(const Words& own, uint32_t step,
                                        std::index_sequence<kLanes...> /*all*/) {
    const Words before = __builtin_shufflevector(own, own, (kLanes == 0 ? 0 : kLanes - 1)...);
    const Unsigned ways =
        __builtin_convertvector(own, Unsigned) - __builtin_convertvector(before, Unsigned);
    const Truths goes_on = __builtin_convertvector((own > before) & (ways == step), Truths);
    follows_ = __builtin_bit_cast(LaneMask, goes_on) & lanes & lanes << 1;
  }

  template <bool kWrites, size_t kSize>
  [[gnu::always_inline]] void move(std::byte* values) const {
    constexpr uint32_t kEight = 8;
    const auto copy = [values, base = base_, scale = scale_, indices = indices_.data()](
                          uint32_t lane, size_t bytes) __attribute__((always_inline)) {
      void* memory = to_pointer(base + indices[lane] * scale);
      void* value = values + lane * kSize;
      std::memcpy(kWrites ? memory : value, kWrites ? value : memory, bytes);
    };
    if (follows_ == ~LaneMask{1}) {
      prefetch_after(to_pointer(at(0) + kWaveSize * kSize), kWaveSize * kSize);
      return copy(0, kWaveSize * kSize);
    }
    if (std::popcount(lanes) <= int{kEight})
      return for_each_lane(lanes, [&](uint32_t lane) { copy(lane, kSize); });
    const LaneMask follows = follows_;
    const LaneMask active = lanes;
    for (uint32_t first = 0; first < kWaveSize; first += kEight) {
      if ((~follows >> first & 0xfe) == 0) {
        copy(first, kEight * kSize);
      } else if ((~active >> first & 0xff) == 0) {
#pragma clang loop unroll(full)
        for (uint32_t i = 0; i < kEight; ++i) copy(first + i, kSize);
      } else {
        for_each_lane(active & LaneMask{0xff} << first, [&](uint32_t lane) { copy(lane, kSize); });
      }
    }
  }

  uintptr_t base_;
  int64_t scale_;
  const Indices& indices_;
  LaneMask follows_ = 0;  // The lanes of runs, other than their first.
};

}  // namespace fenceline
