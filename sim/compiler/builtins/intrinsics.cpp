#include "sim/compiler/builtins/intrinsics.h"

#include <llvm/IR/IntrinsicInst.h>

namespace fenceline::compiler {

using namespace llvm;

namespace {

const Builtin* find_builtin(StringRef name) {
  for (const BuiltinFamily& family : builtin_families()) {
    for (const Builtin& builtin : family.builtins) {
      if (name == builtin.name) return &builtin;
    }
  }
  return nullptr;
}

// Only LLVM knows which suffixes are types: fdot2.f16.f16 is no form of fdot2.
StringRef name_in_table(const Instruction& call) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  if (!intrinsic || intrinsic->getIntrinsicID() == Intrinsic::not_intrinsic)
    return callee_name(call);
  return Intrinsic::getBaseName(intrinsic->getIntrinsicID());
}

}  // namespace

std::span<const BuiltinFamily> builtin_families() {
  static const auto kFamilies = std::to_array<BuiltinFamily>({
      {"Identity, barriers, atomics, clocks and the heap", execution_builtins()},
      {"Hints", hint_builtins()},
      {"Cooperative groups", grid_builtins()},
      {"Hardware registers and launch data", register_builtins()},
      {"Buffers and caches", buffer_builtins()},
      {"Ballots and shuffles", wave_builtins()},
      {"Lane patterns and reductions", lane_pattern_builtins()},
      {"Matrix instructions", matrix_builtins()},
      {"Packed arithmetic", packed_builtins()},
      {"Floats of 8 and 4 bits", narrow_float_builtins()},
      {"Math", math_builtins()},
      {"", library_builtins()},
  });
  return kFamilies;
}

bool is_builtin(StringRef name) { return !name.starts_with("llvm.") && find_builtin(name); }

bool is_hint(const Instruction& instruction) {
  const StringRef name = name_in_table(instruction);
  return any_of(hint_builtins(), [&](const Builtin& hint) { return name == hint.name; });
}

bool lower_builtin(Unit& unit, CallInst& call) {
  const Builtin* builtin = find_builtin(name_in_table(call));
  if (!builtin) return false;
  BuiltinCall translation(unit, call);
  if (Value* result = builtin->lower(translation); result != &call) replace(call, result);
  return true;
}

}  // namespace fenceline::compiler
