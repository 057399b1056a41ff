#include "sim/compiler/ir.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace fenceline::compiler {

using namespace llvm;

Module& module_of(Builder& builder) { return *builder.GetInsertBlock()->getModule(); }

bool is_kernel(const Function& function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
}

StringRef callee_name(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const auto* callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  return callee ? callee->getName() : StringRef();
}

void leave_unoptimised(Function& function) {
  for (const auto kind : {Attribute::AlwaysInline, Attribute::OptimizeForSize, Attribute::MinSize,
                          Attribute::OptimizeForDebugging})
    function.removeFnAttr(kind);
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::OptimizeNone);
}

unsigned element_count(const Type* aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements()
                                 : aggregate->getArrayNumElements();
}

uint64_t element_offset(const DataLayout& layout, Type* aggregate, unsigned index) {
  if (auto* record = dyn_cast<StructType>(aggregate)) {
    return layout.getStructLayout(record)->getElementOffset(index);
  }
  return index * layout.getTypeAllocSize(GetElementPtrInst::getTypeAtIndex(aggregate, uint64_t{0}));
}

Value* to_integer(Builder& builder, Value* value) {
  const DataLayout& layout = module_of(builder).getDataLayout();
  if (value->getType()->isPtrOrPtrVectorTy()) {
    value = builder.CreatePtrToInt(value, layout.getIntPtrType(value->getType()));
  }
  return builder.CreateBitCast(value,
                               builder.getIntNTy(layout.getTypeSizeInBits(value->getType())));
}

Value* to_bits(Builder& builder, Value* value) {
  return builder.CreateZExtOrTrunc(to_integer(builder, value), builder.getInt64Ty());
}

Value* from_bits(Builder& builder, Value* bits, Type* type) {
  const DataLayout& layout = module_of(builder).getDataLayout();
  bits = builder.CreateZExtOrTrunc(bits, builder.getIntNTy(layout.getTypeSizeInBits(type)));
  if (!type->isPtrOrPtrVectorTy()) return builder.CreateBitCast(bits, type);
  return builder.CreateIntToPtr(builder.CreateBitCast(bits, layout.getIntPtrType(type)), type);
}

Value* to_flat(Builder& builder, Value* pointer) {
  return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy());
}

void replace(Instruction& instruction, Value* value) {
  if (!instruction.use_empty()) {
    instruction.replaceAllUsesWith(value ? value : PoisonValue::get(instruction.getType()));
  }
  instruction.eraseFromParent();
}

void enter_rare_branch(Builder& builder, Value* condition) {
  const DebugLoc location = builder.getCurrentDebugLocation();
  MDNode* weights = MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  BasicBlock* before = builder.GetInsertBlock();
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, weights));
  before->getTerminator()->setNoSanitizeMetadata();
  builder.SetCurrentDebugLocation(location);
}

Value* emit_if(Builder& builder, Value* condition, function_ref<Value*()> emit) {
  const DebugLoc location = builder.getCurrentDebugLocation();
  const auto move_to = [&](Instruction* place) {
    builder.SetInsertPoint(place);
    builder.SetCurrentDebugLocation(location);
  };
  Instruction* rest = &*builder.GetInsertPoint();
  BasicBlock* before = builder.GetInsertBlock();
  Instruction* end = SplitBlockAndInsertIfThen(condition, rest, false);
  move_to(end);
  Value* value = emit();
  move_to(rest);
  if (!value) return nullptr;
  PHINode* result = builder.CreatePHI(value->getType(), 2);
  result->addIncoming(value, end->getParent());
  result->addIncoming(Constant::getNullValue(value->getType()), before);
  return result;
}

BasicBlock::iterator gather_locals(Function& function) {
  BasicBlock& entry = function.front();
  for (Instruction& instruction : make_early_inc_range(entry)) {
    const auto* local = dyn_cast<AllocaInst>(&instruction);
    if (local && local->isStaticAlloca() && local != &entry.front())
      instruction.moveBefore(entry.begin());
  }
  return entry.getFirstNonPHIOrDbgOrAlloca();
}

std::optional<unsigned> most_threads_of(const Function& kernel) {
  const StringRef bounds = kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  unsigned threads = 0;
  return bounds.split(',').second.getAsInteger(10, threads) ? std::nullopt : std::optional(threads);
}

std::vector<Instruction*> instructions_of(Function& function) {
  std::vector<Instruction*> all;
  for (Instruction& instruction : instructions(function)) all.push_back(&instruction);
  return all;
}

std::vector<Function*> definitions_in(Module& module) {
  std::vector<Function*> functions;
  for (Function& function : module) {
    if (!function.isDeclaration()) functions.push_back(&function);
  }
  return functions;
}

std::string readable_name(StringRef symbol) {
  std::string name = demangle(symbol.str());
  const std::string own = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(own.c_str())) return name;
  if (!demangler.isFunction()) {
    const size_t scope = name.rfind("::");
    return scope == std::string::npos ? name : name.substr(scope + 2);
  }
  const std::unique_ptr<char, decltype(&std::free)> base(
      demangler.getFunctionBaseName(nullptr, nullptr), &std::free);
  return base ? base.get() : name;
}

}  // namespace fenceline::compiler
