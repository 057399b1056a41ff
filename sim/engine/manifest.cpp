#include "sim/engine/manifest.h"

#include "sim/engine/frame_json.h"

namespace fenceline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, op, order, failure_order, scope, rmw, float_type, size,
                                   is_volatile, fenced, reduction, typed, polls, signal_follows,
                                   result_ignored, in_transfer, shared_variable, position,
                                   region_begin, text, stack)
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
