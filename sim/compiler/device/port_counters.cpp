#include "sim/compiler/device/port_counters.h"

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// The engine looks at the counters when a lane suspends, and other device code changes them.
bool shares_counters(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return call && (!callee || !callee->isDeclaration() || suspension_site(instruction) ||
                  callee->getName() == "fenceline_refuel");
}

void keep_in_register(Function& function, size_t offset) {
  Builder builder(&function.front(), function.front().begin());
  Value* field = port_field(builder, offset);
  const std::vector<Instruction*> body = instructions_of(function);
  const auto uses_field = [&](const Instruction* one) {
    return getLoadStorePointerOperand(one) == field;
  };
  if (none_of(body, uses_field)) return;

  Type* type = builder.getInt64Ty();
  Value* local = builder.CreateAlloca(type, 0, nullptr);
  const auto copy_before = [&](Instruction* place, Value* from, Value* to) {
    builder.SetInsertPoint(place);
    store_own(builder, load_own(builder, type, from), to);
  };
  copy_before(body.front(), field, local);
  for (Instruction* instruction : body) {
    if (uses_field(instruction)) instruction->replaceUsesOfWith(field, local);
    if (shares_counters(*instruction) || isa<ReturnInst>(instruction))
      copy_before(instruction, local, field);
    if (shares_counters(*instruction)) copy_before(instruction->getNextNode(), field, local);
  }
}

}  // namespace

void keep_counters_in_registers(Function& function) {
  for (const size_t offset : {offsetof(abi::Port, fuel), offsetof(abi::Port, shortcuts)})
    keep_in_register(function, offset);
}

}  // namespace fenceline::compiler
