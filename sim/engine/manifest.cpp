#include "sim/engine/manifest.h"

#include "sim/engine/frame_json.h"

namespace fenceline {

// A program has tens of thousands of sites, so they are arrays: keys would take longer to read
// than a short check takes to run.
template <class SomeSite>
static auto fields_of(SomeSite& s) {
  return std::tie(s.op, s.order, s.failure_order, s.scope, s.rmw, s.float_type, s.size,
                  s.is_volatile, s.fenced, s.reduction, s.typed, s.polls, s.signal_follows,
                  s.result_ignored, s.in_transfer, s.shared_variable, s.position, s.region_begin,
                  s.text, s.stack);
}

static void to_json(nlohmann::json& json, const Site& site) { json = fields_of(site); }

static void from_json(const nlohmann::json& json, Site& site) {
  size_t index = 0;
  std::apply([&](auto&... field) { (json.at(index++).get_to(field), ...); }, fields_of(site));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SharedVariable, name, offset, size, dynamic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelInfo, symbol, name, arguments, shared_variables,
                                   static_lds, max_threads, vector_registers, scalar_registers,
                                   has_atomics, signals)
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
