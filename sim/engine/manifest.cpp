// A program has tens of thousands of sites and frames, and every worker reads them all as it
// starts. As JSON or CBOR, that would take longer than a short check.
#include "sim/engine/manifest.h"

#include <cstring>

namespace fenceline {
namespace {

template <class T, class Visit>
void for_each_field(T& x, const Visit& visit) {
  using Type = std::remove_const_t<T>;
  const auto all = [&](auto&... fields) { (visit(fields), ...); };
  if constexpr (std::is_same_v<Type, Frame>) {
    all(x.file, x.function, x.text, x.line, x.column, x.system, x.library);
  } else if constexpr (std::is_same_v<Type, Site>) {
    all(x.op, x.order, x.failure_order, x.scope, x.rmw, x.float_type, x.size, x.is_volatile,
        x.fenced, x.reduction, x.typed, x.polls, x.signal_follows, x.result_ignored, x.in_transfer,
        x.shared_variable, x.position, x.region_begin, x.text, x.stack);
  } else if constexpr (std::is_same_v<Type, SharedVariable>) {
    all(x.name, x.offset, x.size, x.dynamic);
  } else if constexpr (std::is_same_v<Type, Argument>) {
    all(x.offset, x.size);
  } else if constexpr (std::is_same_v<Type, KernelInfo>) {
    all(x.symbol, x.name, x.arguments, x.shared_variables, x.static_lds, x.max_threads,
        x.vector_registers, x.scalar_registers, x.has_atomics, x.signals, x.first_site, x.sites);
  } else if constexpr (std::is_same_v<Type, Relocation>) {
    all(x.offset, x.target);
  } else if constexpr (std::is_same_v<Type, VariableInfo>) {
    all(x.symbol, x.name, x.size, x.relocations);
  } else {
    all(x.frames, x.sites, x.kernels, x.variables, x.constant_sizes);
  }
}

// A list is its length and then its items. `bytes` reads or writes plain memory.
template <class T, class Bytes>
void transfer(T& value, const Bytes& bytes) {
  if constexpr (std::is_scalar_v<T>) {
    bytes(&value, sizeof value);
  } else if constexpr (std::ranges::range<T>) {
    auto count = static_cast<uint32_t>(value.size());
    bytes(&count, sizeof count);
    if constexpr (!std::is_const_v<T>) value.resize(count);
    if constexpr (std::is_scalar_v<typename T::value_type>) {
      if (count != 0) bytes(value.data(), count * sizeof value[0]);
    } else {
      for (auto& item : value) transfer(item, bytes);
    }
  } else {
    for_each_field(value, [&](auto& field) { transfer(field, bytes); });
  }
}

}  // namespace

std::vector<uint8_t> encode_manifest(const Manifest& manifest) {
  std::vector<uint8_t> encoded;
  transfer(manifest, [&](const void* from, size_t size) {
    const auto* first = static_cast<const uint8_t*>(from);
    encoded.insert(encoded.end(), first, first + size);
  });
  return encoded;
}

Manifest decode_manifest(std::span<const uint8_t> bytes) {
  Manifest manifest;
  transfer(manifest, [&](void* to, size_t size) {
    std::memcpy(to, bytes.data(), size);
    bytes = bytes.subspan(size);
  });
  return manifest;
}

}  // namespace fenceline
