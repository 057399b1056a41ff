#include "sim/compiler/taints/twins.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kTwin = "fenceline.twin";
constexpr const char* kTwinSuffix = ".twin.";

// Metadata outlasts linking, which renames functions.
Function* twin_of(const Function& function) {
  const MDNode* pair = function.getMetadata(kTwin);
  return pair ? mdconst::extract_or_null<Function>(pair->getOperand(0)) : nullptr;
}

// Assembly that defines a label may be there only once.
bool can_be_copied(const Function& function) {
  const auto is_special = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return instruction.getParent()->hasAddressTaken() ||
           (call && (call->isMustTailCall() || isa<CallBrInst>(call) ||
                     (call->isInlineAsm() &&
                      cast<InlineAsm>(call->getCalledOperand())->getAsmString().find(':') !=
                          std::string::npos)));
  };
  const bool initializes_globals = function.getSection() == ".text.startup";
  return !initializes_globals && !function.isVarArg() && !function.isPresplitCoroutine() &&
         !function.hasFnAttribute(Attribute::Naked) && none_of(instructions(function), is_special);
}

void call_twins_from(Function& twin) {
  for (Instruction& instruction : instructions(twin)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (Function* other = callee && !callee->isInterposable() ? twin_of(*callee) : nullptr)
      call->setCalledFunction(other);
  }
}

void hand_over(Function& function, Function& twin) {
  Builder builder(&function.front(), gather_locals(function));
  if (DISubprogram* source = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), 0, 0, source));
  enter_rare_branch(
      builder, builder.CreateIsNotNull(load_own(builder, builder.getInt8Ty(),
                                                port_field(builder, offsetof(abi::Port, tracks)))));
  CallInst* call =
      builder.CreateCall(&twin, SmallVector<Value*>(make_pointer_range(function.args())));
  call->setCallingConv(twin.getCallingConv());
  call->setAttributes(twin.getAttributes().removeFnAttributes(function.getContext()));
  Instruction* goes_on = call->getNextNode();
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  goes_on->eraseFromParent();
}

}  // namespace

Function* make_twin(Function& function) {
  if (!can_be_copied(function)) return nullptr;
  ValueToValueMapTy copies;
  // Host and device code may each have a function of one name.
  const std::string suffix =
      kTwinSuffix + Triple(function.getParent()->getTargetTriple()).getArchName().str();
  Function* twin = CloneFunction(&function, copies);
  twin->setName(function.getName() + suffix);
  twin->setComdat(nullptr);
  twin->setLinkage(GlobalValue::ExternalLinkage);
  pair_up(function, *twin);
  return twin;
}

bool has_twin(const Function& function) { return twin_of(function) != nullptr; }

bool is_twin(const Function& function) { return function.getName().contains(kTwinSuffix); }

void pair_up(Function& function, Function& twin) {
  function.setMetadata(kTwin, MDNode::get(function.getContext(), ValueAsMetadata::get(&twin)));
}

Twins::Twins(Module& module) : module_(module) {
  SmallVector<GlobalValue*> kept;
  for (Function& function : module) {
    if (Function* twin = twin_of(function)) pairs_.emplace_back(&function, twin);
  }
  for (const auto& [function, twin] : pairs_) {
    call_twins_from(*twin);
    twin->setLinkage(GlobalValue::InternalLinkage);
    leave_unoptimised(*twin);
    kept.push_back(twin);
  }
  for (Function& function : module) function.setMetadata(kTwin, nullptr);
  appendToCompilerUsed(module, kept);
}

void Twins::connect() {
  SmallPtrSet<const Constant*, 32> twins;
  for (const auto& [handle, twin] : pairs_) {
    twins.insert(twin);
    auto* function = cast_or_null<Function>(static_cast<Value*>(handle));
    if (function && !function->isDeclaration() &&
        (!function->hasLocalLinkage() || function->hasAddressTaken()))
      hand_over(*function, *twin);
  }
  removeFromUsedLists(module_, [&](Constant* kept) { return twins.contains(kept); });
  remove_unused_globals(module_);
  // Each part of a coroutine starts as a copy of the whole, most of which it cannot reach.
  for (Function& function : module_) {
    if (!is_twin(function)) continue;
    function.removeFnAttr(Attribute::OptimizeNone);
    simplify_branches(function);
    function.addFnAttr(Attribute::OptimizeNone);
  }
}

}  // namespace fenceline::compiler
