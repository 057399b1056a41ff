// One row of the table of builtins.
#pragma once

#include <span>

#include "sim/compiler/suspension.h"

namespace fenceline::compiler {

// A call being translated, with a builder just before it.
struct BuiltinCall : Builder {
  BuiltinCall(Unit& unit, llvm::CallInst& call) : Builder(&call), unit(unit), call(call) {}

  llvm::Value* operator[](unsigned index) const { return call.getArgOperand(index); }
  llvm::Type* type() const { return call.getType(); }
  llvm::Value* refuse(const std::string& what) {
    unit.emit_unsupported(*this, what);
    return nullptr;
  }

  Unit& unit;
  llvm::CallInst& call;
};

struct Builtin {
  // An intrinsic matches with any type suffixes.
  const char* name;
  // Returns the call's result, or null if it has none.
  llvm::Value* (*lower)(BuiltinCall& call);
};

std::span<const Builtin> execution_builtins();
std::span<const Builtin> wave_builtins();
std::span<const Builtin> math_builtins();
std::span<const Builtin> library_builtins();

llvm::Value* emit_lane_index(Builder& builder);

}  // namespace fenceline::compiler
