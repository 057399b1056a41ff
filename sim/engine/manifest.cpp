#include "sim/engine/manifest.h"

#include <utility>

#include "sim/engine/frame_json.h"

namespace fenceline {

namespace {

using Bytes = std::vector<uint8_t>;

template <class SomeSite, class Visit>
void for_each_field(SomeSite& s, const Visit& visit) {
  const auto visit_all = [&](auto&... fields) { (visit(fields), ...); };
  visit_all(s.op, s.order, s.failure_order, s.scope, s.rmw, s.float_type, s.size, s.is_volatile,
            s.fenced, s.reduction, s.typed, s.polls, s.signal_follows, s.result_ignored,
            s.in_transfer, s.shared_variable, s.position, s.region_begin, s.text, s.stack);
}

}  // namespace

// A program has tens of thousands of sites. As JSON values they would take longer to read than a
// short check takes to run, so they are one string of bytes.
static void to_json(nlohmann::json& json, const std::vector<Site>& sites) {
  Bytes bytes;
  const auto write = [&](const auto* first, size_t count) {
    const auto* start = reinterpret_cast<const uint8_t*>(first);
    bytes.insert(bytes.end(), start, start + count * sizeof *first);
  };
  for (const Site& site : sites) {
    for_each_field(site, [&](const auto& field) {
      if constexpr (requires { field.size(); }) {
        const auto count = static_cast<uint32_t>(field.size());
        write(&count, 1);
        write(field.data(), count);
      } else {
        write(&field, 1);
      }
    });
  }
  json = nlohmann::json::binary(std::move(bytes));
}

static void from_json(const nlohmann::json& json, std::vector<Site>& sites) {
  const Bytes& bytes = json.get_binary();
  auto next = bytes.begin();
  const auto read = [&](auto* first, size_t count) {
    const size_t size = count * sizeof *first;
    std::copy_n(std::exchange(next, next + size), size, reinterpret_cast<uint8_t*>(first));
  };
  while (next != bytes.end()) {
    for_each_field(sites.emplace_back(), [&](auto& field) {
      if constexpr (requires { field.size(); }) {
        uint32_t count = 0;
        read(&count, 1);
        field.resize(count);
        read(field.data(), count);
      } else {
        read(&field, 1);
      }
    });
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SharedVariable, name, offset, size, dynamic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelInfo, symbol, name, arguments, shared_variables,
                                   static_lds, max_threads, vector_registers, scalar_registers,
                                   has_atomics, signals, first_site, sites)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Relocation, offset, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariableInfo, symbol, name, size, relocations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, frames, sites, kernels, variables, constant_sizes)

// CBOR carries source lines in any encoding unchanged.
std::vector<uint8_t> encode_manifest(const Manifest& manifest) {
  return nlohmann::json::to_cbor(manifest);
}

Manifest decode_manifest(std::span<const uint8_t> bytes) {
  return nlohmann::json::from_cbor(bytes.begin(), bytes.end()).get<Manifest>();
}

}  // namespace fenceline
