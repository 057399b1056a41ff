// One row of the table of builtins.
#pragma once

#include <span>

#include "sim/compiler/device/suspension.h"

namespace fenceline::compiler {

// A call being translated, with a builder just before it.
struct BuiltinCall : Builder {
  BuiltinCall(Unit& unit, llvm::CallInst& call) : Builder(&call), unit(unit), call(call) {}

  llvm::Value* operator[](unsigned index) const { return call.getArgOperand(index); }
  // An operand that must be a literal.
  uint64_t constant(unsigned index) const {
    return llvm::cast<llvm::ConstantInt>((*this)[index])->getZExtValue();
  }
  llvm::Type* type() const { return call.getType(); }
  llvm::Value* refuse(const std::string& what) {
    unit.emit_unsupported(*this, what);
    return nullptr;
  }

  Unit& unit;
  llvm::CallInst& call;
};

struct Builtin {
  // That of an overloaded intrinsic is without its types.
  const char* name;
  // Returns the call's result, null if it has none, or the call itself to keep it for now.
  llvm::Value* (*lower)(BuiltinCall& call);
};

std::span<const Builtin> execution_builtins();
std::span<const Builtin> hint_builtins();
std::span<const Builtin> wave_builtins();
std::span<const Builtin> math_builtins();
std::span<const Builtin> library_builtins();

std::span<const Builtin> buffer_builtins();
std::span<const Builtin> grid_builtins();
std::span<const Builtin> lane_pattern_builtins();
std::span<const Builtin> matrix_builtins();
std::span<const Builtin> narrow_float_builtins();
std::span<const Builtin> packed_builtins();
std::span<const Builtin> register_builtins();

// Which 8-bit floats an instruction means depends on the GPU. Other elements stay as they are.
abi::Element as_on_target(const Unit& unit, abi::Element element);

llvm::Value* emit_lane_index(Builder& builder);
// `offset` is that of an array of three in abi::Workgroup.
llvm::Value* emit_workgroup_extent(Builder& builder, size_t offset, unsigned dimension);

// Once their accesses are translated, removes the 128-bit pointers that stood for buffers.
void remove_buffer_resources(llvm::Function& function);
}  // namespace fenceline::compiler
