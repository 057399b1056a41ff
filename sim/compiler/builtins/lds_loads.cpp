#include "sim/compiler/builtins/lds_loads.h"

#include <llvm/IR/InlineAsm.h>

#include "sim/compiler/device/foreign_ir.h"
#include "sim/compiler/device/suspension.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kFromAssembly = "fenceline.assembly";

}  // namespace

bool loads_to_lds(Function& function) {
  return any_of(instructions_of(function), [](const Instruction* one) {
    const auto* call = dyn_cast<CallInst>(one);
    if (call && call->isInlineAsm())
      return cast<InlineAsm>(call->getCalledOperand())->getAsmString().contains("lds");
    const StringRef name = callee_name(*one);
    return name.starts_with("llvm.amdgcn.") &&
           (name.contains("load.lds") || name.contains("load.to.lds"));
  });
}

void mark_as_assembly(CallInst& load) {
  load.setMetadata(kFromAssembly, MDNode::get(load.getContext(), {}));
}

// A byte or two become a whole word.
void emit_load_to_lds(BuiltinCall& c, const HardwareAccess& source, Value* offset) {
  Value* bits = c.CreateZExt(emit_access(c.unit, c, source), c.getInt128Ty());
  Site site{.op = Op::kLoadToLds,
            .size = static_cast<uint8_t>(std::max<uint64_t>(c.constant(2), 4))};
  if (!c.call.hasMetadata(kFromAssembly))
    site.compiler_wait =
        is_from_triton(module_of(c)) ? CompilerWait::kAtRelease : CompilerWait::kAtAccess;
  emit_suspension(
      c.unit, c, site,
      {to_bits(c, c.CreatePtrAdd(to_flat(c, c[1]), offset)), c.CreateTrunc(bits, c.getInt64Ty()),
       c.CreateTrunc(c.CreateLShr(bits, 64), c.getInt64Ty())});
}

void emit_counted(Unit& unit, Builder& builder) {
  emit_suspension(unit, builder, {.op = Op::kLoadToLds});
}

void emit_compiler_wait(Unit& unit, Builder& builder, CompilerWait place) {
  emit_suspension(unit, builder, {.op = Op::kWaitForLoads, .compiler_wait = place});
}

}  // namespace fenceline::compiler
