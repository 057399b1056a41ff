// The values that can pass between processes.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

namespace fenceline::device::detail {

template <class T>
constexpr bool kIsRange = std::is_same_v<T, std::string>;
template <class T>
constexpr bool kIsRange<std::vector<T>> =
    std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
    !std::is_same_v<T, bool>;

template <class T>
concept Portable = std::is_trivially_copyable_v<T> || kIsRange<T>;

template <Portable T>
std::string to_bytes(const T& value) {
  if constexpr (kIsRange<T>) {
    return {reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]};
  } else {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
  }
}

template <Portable T>
T from_bytes(const std::string& bytes) {
  if constexpr (kIsRange<T>) {
    T values;
    values.resize(bytes.size() / sizeof(typename T::value_type));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    return values;
  } else {
    std::array<char, sizeof(T)> copy{};
    bytes.copy(copy.data(), copy.size());
    return std::bit_cast<T>(copy);
  }
}

}  // namespace fenceline::device::detail
