#include "sim/compiler/taints/notes.h"

#include <llvm/IR/IntrinsicInst.h>

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kTaintNote = "fenceline.taint";

bool is_auto_init(const Instruction& instruction) {
  const MDNode* annotations = instruction.getMetadata(LLVMContext::MD_annotation);
  return annotations && any_of(annotations->operands(),
                               [](const MDOperand& one) { return one.equalsStr("auto-init"); });
}

// A program that asks for -ftrivial-auto-var-init=zero does have its locals set.
std::vector<Instruction*> pattern_stores(Module& module) {
  std::vector<Instruction*> stores;
  for (Function& function : module) {
    copy_if(instructions_of(function), std::back_inserter(stores), [](const Instruction* one) {
      if (!is_auto_init(*one) || !isa<StoreInst, MemIntrinsic>(one)) return false;
      const auto* value = dyn_cast<Constant>(one->getOperand(isa<StoreInst>(one) ? 0 : 1));
      return !value || !value->isNullValue();
    });
  }
  return stores;
}

}  // namespace

Instruction* emit_note(Builder& builder, TaintNote note, Value* operand) {
  Instruction* freeze = builder.Insert(new FreezeInst(operand));
  freeze->setMetadata(
      kTaintNote,
      MDNode::get(builder.getContext(),
                  ConstantAsMetadata::get(builder.getInt8(static_cast<uint8_t>(note)))));
  return freeze;
}

std::optional<TaintNote> note_of(const Value& value) {
  const auto* freeze = dyn_cast<FreezeInst>(&value);
  const MDNode* note = freeze ? freeze->getMetadata(kTaintNote) : nullptr;
  if (!note) return std::nullopt;
  return static_cast<TaintNote>(mdconst::extract<ConstantInt>(note->getOperand(0))->getZExtValue());
}

void note_unset_locals(Module& module) {
  for (Instruction* pattern : pattern_stores(module)) {
    Builder builder(pattern);
    const auto unset = [&](Type* type) {
      return emit_note(builder, TaintNote::kUnsetLocal, PoisonValue::get(type));
    };
    if (auto* store = dyn_cast<StoreInst>(pattern)) {
      builder.CreateAlignedStore(unset(store->getValueOperand()->getType()),
                                 store->getPointerOperand(), store->getAlign());
    } else {
      auto* bulk = cast<MemIntrinsic>(pattern);
      builder.CreateMemSet(bulk->getRawDest(), unset(builder.getInt8Ty()), bulk->getLength(),
                           bulk->getDestAlign());
    }
    pattern->eraseFromParent();
  }
}

void remove_local_patterns(Module& module) {
  for (Instruction* pattern : pattern_stores(module)) pattern->eraseFromParent();
}

}  // namespace fenceline::compiler
