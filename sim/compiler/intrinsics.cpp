#include "sim/compiler/intrinsics.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "sim/compiler/atomics.h"
#include "sim/compiler/builtin.h"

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
  while (name.starts_with("llvm.") && is_type_suffix(name.rsplit('.').second)) {
    name = name.rsplit('.').first;
  }
  for (const auto table :
       {execution_builtins(), wave_builtins(), math_builtins(), library_builtins()}) {
    for (const Builtin& builtin : table) {
      if (name == builtin.name) return &builtin;
    }
  }
  return nullptr;
}

// __atomic_work_item_fence(flags, order, scope). Every such fence covers all address spaces.
void lower_fence_call(BuiltinCall& call) {
  const auto* order = dyn_cast<ConstantInt>(call[1]);
  const auto* scope = dyn_cast<ConstantInt>(call[2]);
  constexpr std::array kScopes{"singlethread", "workgroup", "agent", "", "wavefront"};
  constexpr std::array kOrders{AtomicOrdering::Acquire, AtomicOrdering::Acquire,
                               AtomicOrdering::Release, AtomicOrdering::AcquireRelease,
                               AtomicOrdering::SequentiallyConsistent};
  if (!order || !scope || order->getZExtValue() > kOrders.size() ||
      scope->getZExtValue() >= kScopes.size()) {
    call.refuse("a fence whose order or scope is not a constant");
  } else if (!order->isZero()) {
    call.CreateFence(kOrders[order->getZExtValue() - 1],
                     call.getContext().getOrInsertSyncScopeID(kScopes[scope->getZExtValue()]));
  }
  call.call.eraseFromParent();
}

std::vector<StringRef> mnemonics_of(StringRef text) {
  SmallVector<StringRef> lines;
  text.split(lines, '\n');
  std::vector<StringRef> mnemonics;
  for (StringRef line : lines) {
    line = line.split(';').first.split("//").first.trim();
    if (!line.empty()) mnemonics.push_back(line.take_until(isSpace));
  }
  return mnemonics;
}

// Assembly without instructions hands each output the input that is tied to it.
Value* tied_outputs(BuiltinCall& call, const InlineAsm& assembly) {
  Value* result = call.type()->isVoidTy() ? nullptr : PoisonValue::get(call.type());
  unsigned argument = 0;
  for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    if (!constraint.hasArg()) continue;
    Value* input = call[argument++];
    unsigned output = 0;
    if (constraint.Codes.empty() || StringRef(constraint.Codes[0]).getAsInteger(10, output))
      continue;
    result = call.type()->isStructTy() ? call.CreateInsertValue(result, input, output)
                                       : from_bits(call, to_integer(call, input), call.type());
  }
  return result;
}

void lower_assembly(BuiltinCall& call) {
  const auto& assembly = *cast<InlineAsm>(call.call.getCalledOperand());
  for (const StringRef mnemonic : mnemonics_of(assembly.getAsmString())) {
    if (mnemonic == "s_barrier") {
      call.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {}, {});
    } else if (!is_contained({"s_nop", "s_sleep", "s_setprio", "s_wakeup", "s_waitcnt"},
                             mnemonic)) {
      // Those five only affect timing: the model gives s_waitcnt no ordering.
      return replace(call.call, call.refuse("the assembly instruction " + mnemonic.str()));
    }
  }
  replace(call.call, tied_outputs(call, assembly));
}

FenceInst* workgroup_fence(Instruction* instruction, AtomicOrdering ordering) {
  auto* fence = dyn_cast_or_null<FenceInst>(instruction);
  const bool matches = fence && fence->getOrdering() == ordering &&
                       scope_of(*fence, fence->getSyncScopeID()) == Scope::kWorkgroup &&
                       !fence->hasMetadata(LLVMContext::MD_mmra);
  return matches ? fence : nullptr;
}

}  // namespace

bool is_builtin(StringRef name) { return !name.starts_with("llvm.") && find_builtin(name); }

void lower_assembly_and_fences(Unit& unit, Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* plain = dyn_cast<CallInst>(instruction);
    if (!plain) continue;
    BuiltinCall call(unit, *plain);
    if (plain->isInlineAsm()) {
      lower_assembly(call);
    } else if (callee_name(*plain) == "__atomic_work_item_fence") {
      lower_fence_call(call);
    }
  }
}

void lower_barriers(Unit& unit, Function& function) {
  std::vector<Instruction*> barriers = instructions_of(function);
  std::erase_if(barriers,
                [](Instruction* one) { return callee_name(*one) != "llvm.amdgcn.s.barrier"; });
  for (Instruction* barrier : barriers) {
    FenceInst* before =
        workgroup_fence(barrier->getPrevNonDebugInstruction(), AtomicOrdering::Release);
    FenceInst* after =
        workgroup_fence(barrier->getNextNonDebugInstruction(), AtomicOrdering::Acquire);
    const bool fenced = before && after;
    Builder builder(barrier);
    emit_suspension(unit, builder, {.op = Op::kBarrier, .fenced = fenced});
    barrier->eraseFromParent();
    if (!fenced) continue;
    before->eraseFromParent();
    after->eraseFromParent();
  }
}

bool lower_builtin(Unit& unit, CallInst& call) {
  const Builtin* builtin = find_builtin(callee_name(call));
  if (!builtin) return false;
  BuiltinCall translation(unit, call);
  replace(call, builtin->lower(translation));
  return true;
}

}  // namespace fenceline::compiler
