#include "sim/abi/manifest.h"

#include "sim/support/packing.h"

namespace fenceline {
namespace {

struct ManifestFields {
  template <class T>
  static void list(T& x, const auto& all) {
    if constexpr (kIs<T, Frame>) {
      all(x.file, x.function, x.text, x.line, x.column, x.system, x.library, x.indent);
    } else if constexpr (kIs<T, Site>) {
      all(x.op, x.order, x.failure_order, x.scope, x.rmw, x.float_type, x.size, x.is_volatile,
          x.cache_bits, x.role, x.update, x.fenced, x.reduction, x.nontemporal, x.redundant,
          x.polls, x.ends_poll, x.is_voted_on, x.awaits, x.counted, x.signal_follows,
          x.result_ignored, x.in_transfer, x.compiler_wait, x.tallies, x.is_relative, x.is_tested,
          x.steers_barrier, x.test, x.reading, x.writing, x.shared_variable, x.position,
          x.region_begin, x.text, x.stack);
    } else if constexpr (kIs<T, RealCode>) {
      all(x.form, x.place, x.nontemporal, x.is_whole, x.is_repeated, x.is_awaited,
          x.is_awaited_before_stores, x.is_awaited_at_once);
    } else if constexpr (kIs<T, ExitTest>) {
      all(x.relation, x.bits, x.read_bits, x.is_signed, x.read_is_signed, x.wraps, x.float_zero);
    } else if constexpr (kIs<T, SharedVariable>) {
      all(x.name, x.offset, x.size, x.dynamic, x.type);
    } else if constexpr (kIs<T, Argument>) {
      all(x.offset, x.size, x.packed_offset, x.written_words);
    } else if constexpr (kIs<T, DataType>) {
      all(x.kind, x.size, x.members);
    } else if constexpr (kIs<T, DataType::Member>) {
      all(x.name, x.offset, x.type);
    } else if constexpr (kIs<T, KernelInfo>) {
      all(x.symbol, x.name, x.arguments, x.shared_variables, x.static_lds, x.max_threads,
          x.wave_size, x.vector_registers, x.scalar_registers, x.has_atomics, x.signals,
          x.first_site, x.sites, x.pointers);
    } else if constexpr (kIs<T, Relocation>) {
      all(x.offset, x.target);
    } else if constexpr (kIs<T, VariableInfo>) {
      all(x.symbol, x.name, x.size, x.relocations, x.type);
    } else {
      all(x.frames, x.sites, x.kernels, x.variables, x.constant_sizes, x.functions, x.named_kernels,
          x.target, x.wave_size, x.hip_version, x.per_thread_stream, x.types, x.code_digest);
    }
  }
};

}  // namespace

std::vector<uint8_t> encode_manifest(const Manifest& manifest) {
  return pack<ManifestFields>(manifest);
}

Manifest decode_manifest(std::span<const uint8_t> bytes) {
  return unpack<ManifestFields, Manifest>(bytes);
}

}  // namespace fenceline
