#include "sim/compiler/intrinsics.h"

#include <llvm/ADT/StringExtras.h>

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool is_type_suffix(StringRef suffix) {
  suffix.consume_front("v");
  suffix = suffix.ltrim("0123456789");
  return (suffix.consume_front("i") || suffix.consume_front("f") || suffix.consume_front("p") ||
          suffix.consume_front("bf")) &&
         !suffix.empty() && isDigit(suffix.front());
}

const Builtin* find_builtin(StringRef name) {
  for (const BuiltinFamily& family : builtin_families()) {
    for (const Builtin& builtin : family.builtins) {
      if (name == builtin.name) return &builtin;
    }
  }
  const auto [rest, suffix] = name.rsplit('.');
  return name.starts_with("llvm.") && is_type_suffix(suffix) ? find_builtin(rest) : nullptr;
}

}  // namespace

std::span<const BuiltinFamily> builtin_families() {
  static const auto kFamilies = std::to_array<BuiltinFamily>({
      {"Identity, barriers, atomics, clocks and hints", execution_builtins()},
      {"Cooperative groups", grid_builtins()},
      {"Hardware registers and launch data", register_builtins()},
      {"Buffers and caches", buffer_builtins()},
      {"Ballots and shuffles", wave_builtins()},
      {"Lane patterns and reductions", lane_pattern_builtins()},
      {"Matrix instructions", matrix_builtins()},
      {"Packed and 8-bit arithmetic", packed_builtins()},
      {"Math", math_builtins()},
      {"", library_builtins()},
  });
  return kFamilies;
}

bool is_builtin(StringRef name) { return !name.starts_with("llvm.") && find_builtin(name); }

bool lower_builtin(Unit& unit, CallInst& call) {
  const Builtin* builtin = find_builtin(callee_name(call));
  if (!builtin) return false;
  BuiltinCall translation(unit, call);
  if (Value* result = builtin->lower(translation); result != &call) replace(call, result);
  return true;
}

}  // namespace fenceline::compiler
