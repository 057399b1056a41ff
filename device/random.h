// Random numbers that are the same with every compiler and C++ library.
#pragma once

#include <cstdint>
#include <type_traits>

namespace fenceline::device {

// Element `index` of the sequence for `seed`: an integer from `low` to `high`, both included, or a
// real number between them, rounded to T.
template <class T>
T random_value(uint64_t seed, uint64_t index, T low, T high) {
  const auto mix = [](uint64_t bits) {  // SplitMix64's.
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  };
  const uint64_t bits = mix(mix(seed) + (index + 1) * 0x9e3779b97f4a7c15);
  if constexpr (std::is_integral_v<T>) {
    const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low) + 1;
    return static_cast<T>(static_cast<uint64_t>(low) + (span == 0 ? bits : bits % span));
  } else {
    const double fraction = static_cast<double>(bits >> 11) * 0x1p-53;
    return static_cast<T>((1 - fraction) * static_cast<double>(low) +
                          fraction * static_cast<double>(high));
  }
}

}  // namespace fenceline::device
