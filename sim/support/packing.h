// Structures as bytes, for two programs of the same build. JSON would take longer to read than a
// short schedule takes to run.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

namespace fenceline {
namespace packing {

template <class T>
constexpr bool kIsPlain = std::is_scalar_v<T> || std::has_unique_object_representations_v<T>;

// It can initialise a field of any type.
struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

// Whether these are all the fields of the aggregate T, in order: they initialise it, and one more
// would be too many.
template <class T, class... Fields>
concept AllFieldsOf = requires { T{std::declval<Fields>()...}; } &&
                      !requires { T{std::declval<Fields>()..., AnyField()}; };

// A list is its length and then its items. `bytes` reads or writes plain memory, and its `need` is
// told of each length.
template <class Fields, class T, class Bytes>
void transfer(T& value, Bytes& bytes) {
  const auto all = [&](auto&... fields) { (transfer<Fields>(fields, bytes), ...); };
  if constexpr (kIsPlain<T>) {
    bytes(&value, sizeof value);
  } else if constexpr (requires { typename T::mapped_type; }) {
    std::vector<std::pair<typename T::key_type, typename T::mapped_type>> items(value.begin(),
                                                                                value.end());
    all(items);
    if constexpr (!std::is_const_v<T>) value = {items.begin(), items.end()};
  } else if constexpr (std::ranges::range<T>) {
    auto count = static_cast<uint32_t>(value.size());
    all(count);
    bytes.need(count);
    if constexpr (!std::is_const_v<T>) value.resize(count);
    if constexpr (kIsPlain<typename T::value_type>) {
      if (count != 0) bytes(value.data(), count * sizeof value[0]);
    } else {
      for (auto& item : value) all(item);
    }
  } else if constexpr (requires { value.has_value(); }) {
    bool present = value.has_value();
    all(present);
    if constexpr (!std::is_const_v<T>) value = present ? T(std::in_place) : T();
    if (present) all(*value);
  } else if constexpr (requires { typename T::second_type; }) {
    all(value.first, value.second);
  } else {
    Fields::list(value, [&]<class... Listed>(Listed&... fields) {
      static_assert(AllFieldsOf<T, Listed...>, "the list must name every field, in order");
      all(fields...);
    });
  }
}

struct Writer {
  void need(size_t /*size*/) const {}
  void operator()(const void* from, size_t size) {
    const auto* first = static_cast<const uint8_t*>(from);
    bytes.insert(bytes.end(), first, first + size);
  }

  std::vector<uint8_t> bytes;
};

struct Reader {
  void need(size_t size) const {
    if (size > rest.size()) throw std::length_error("packed data ends early");
  }
  void operator()(void* to, size_t size) {
    need(size);
    std::memcpy(to, rest.data(), size);
    rest = rest.subspan(size);
  }

  std::span<const uint8_t> rest;
};

}  // namespace packing

template <class T, class Named>
constexpr bool kIs = std::is_same_v<std::remove_const_t<T>, Named>;

// `Fields::list(x, all)` calls `all` with the fields of each structure x that is not plain bytes.
// A list that leaves one out does not compile.
template <class Fields, class T>
std::vector<uint8_t> pack(const T& value) {
  packing::Writer writer;
  packing::transfer<Fields>(value, writer);
  return std::move(writer.bytes);
}

// Throws std::length_error unless the bytes are exactly one T.
template <class Fields, class T>
T unpack(std::span<const uint8_t> bytes) {
  T value;
  packing::Reader reader{bytes};
  packing::transfer<Fields>(value, reader);
  if (!reader.rest.empty()) throw std::length_error("packed data is too long");
  return value;
}

}  // namespace fenceline
