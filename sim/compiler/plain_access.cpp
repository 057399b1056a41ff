#include "sim/compiler/plain_access.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

Value* size_of(const Instruction& instruction, Type* type) {
  return ConstantInt::get(Type::getInt64Ty(type->getContext()),
                          instruction.getDataLayout().getTypeStoreSize(type));
}

bool is_private_object(const Value* object) {
  if (const auto* global = dyn_cast<GlobalVariable>(object)) {
    return global->isConstant() && !global->isExternallyInitialized();
  }
  if (const auto* argument = dyn_cast<llvm::Argument>(object)) {
    return argument->hasByRefAttr() && is_kernel(*argument->getParent());
  }
  return isa<AllocaInst>(object);
}

// Nothing has merged equal computations of an address yet.
bool is_same_place(const Value* a, const Value* b, int depth = 6) {
  const auto* first = dyn_cast<Instruction>(a);
  const auto* second = dyn_cast<Instruction>(b);
  if (a == b || !first || !second || depth == 0) return a == b;
  return isa<GetElementPtrInst, CastInst, BinaryOperator>(first) &&
         first->isSameOperationAs(second) &&
         all_of(zip(first->operand_values(), second->operand_values()), [&](const auto& pair) {
           return is_same_place(std::get<0>(pair), std::get<1>(pair), depth - 1);
         });
}

// Where the runtime finds the value being stored, or null.
Value* stage(Builder& builder, Value* value) {
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  if (!value || value->getType()->isAggregateType() ||
      layout.getTypeStoreSize(value->getType()) > abi::kStagingBytes) {
    return ConstantPointerNull::get(builder.getPtrTy());
  }
  Value* staging = port_field(builder, offsetof(abi::Port, staging));
  store_own(builder, value, staging);
  return staging;
}

}  // namespace

std::optional<PlainAccess> plain_access(Instruction& instruction) {
  if (is_own(instruction)) return std::nullopt;
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return PlainAccess{.from = load->getPointerOperand(),
                       .size = size_of(instruction, load->getType()),
                       .nontemporal = load->hasMetadata(LLVMContext::MD_nontemporal)};
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    return PlainAccess{.to = store->getPointerOperand(),
                       .size = size_of(instruction, store->getValueOperand()->getType()),
                       .value = store->getValueOperand(),
                       .nontemporal = store->hasMetadata(LLVMContext::MD_nontemporal)};
  }
  auto* bulk = dyn_cast<MemIntrinsic>(&instruction);
  if (!bulk) return std::nullopt;
  auto* copy = dyn_cast<MemTransferInst>(bulk);
  return PlainAccess{copy ? copy->getRawSource() : nullptr, bulk->getRawDest(), bulk->getLength()};
}

bool is_private(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return all_of(objects, is_private_object);
}

bool is_tally(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  const auto* sum =
      load && load->hasOneUse() ? dyn_cast<BinaryOperator>(load->user_back()) : nullptr;
  if (!sum ||
      !is_contained({Instruction::Add, Instruction::Sub, Instruction::FAdd}, sum->getOpcode()))
    return false;
  return all_of(sum->users(), [&](const User* user) {
    const auto* store = dyn_cast<StoreInst>(user);
    return store ? is_same_place(store->getPointerOperand(), load->getPointerOperand())
                 : callee_name(*cast<Instruction>(user)) == kMark;
  });
}

LoadInst* load_after(Instruction& check) {
  Instruction* next = check.getNextNode();
  while (isa<AddrSpaceCastInst, GetElementPtrInst>(next)) next = next->getNextNode();
  auto* load = dyn_cast<LoadInst>(next);
  return load && !is_own(*load) ? load : nullptr;
}

void emit_check(Builder& builder, StringRef prefix, Value* site, const PlainAccess& access) {
  Value* size = builder.CreateZExtOrTrunc(access.size, builder.getInt64Ty());
  const auto call = [&](StringRef name, ArrayRef<Value*> arguments) {
    call_hook(builder, (prefix + name).str(), builder.getVoidTy(), arguments);
  };
  if (!access.to) return call("read", {site, to_flat(builder, access.from), size});
  Value* to = to_flat(builder, access.to);
  if (access.from) return call("copy", {site, to, size, to_flat(builder, access.from)});
  call("write", {site, to, size, stage(builder, access.value)});
}

std::optional<LocalSite> checked_site(const Instruction& instruction) {
  if (!is_contained({"fenceline_read", "fenceline_write", "fenceline_copy"},
                    callee_name(instruction))) {
    return std::nullopt;
  }
  return local_site_of(*instruction.getOperand(0));
}

}  // namespace fenceline::compiler
