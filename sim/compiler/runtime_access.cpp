#include "sim/compiler/runtime_access.h"

#include <llvm/IR/Module.h>

namespace fenceline::compiler {

using namespace llvm;

namespace {

Value* field(Builder& builder, Value* base, size_t offset) {
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), base, offset);
}

constexpr const char* kCarries = "fenceline.carries";

void mark_carried(Instruction& access) {
  mark_own(access);
  access.setMetadata(kCarries, MDNode::get(access.getContext(), {}));
}

}  // namespace

CallInst* call_hook(Builder& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (Value* argument : arguments) types.push_back(argument->getType());
  FunctionCallee hook =
      module_of(builder).getOrInsertFunction(name, FunctionType::get(result, types, false));
  return builder.CreateCall(hook, arguments);
}

Constant* external_variable(Builder& builder, StringRef name, size_t size) {
  Module& module = module_of(builder);
  auto* type = ArrayType::get(builder.getInt8Ty(), size);
  return module.getOrInsertGlobal(name, type, [&] {
    return new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, name,
                              nullptr, GlobalValue::NotThreadLocal, 0);
  });
}

Value* port_field(Builder& builder, size_t offset) {
  return field(builder, external_variable(builder, "fenceline_port", sizeof(abi::Port)), offset);
}

Value* lane_field(Builder& builder, size_t offset) {
  Value* lane = port_field(builder, offsetof(abi::Port, lane));
  return field(builder, load_own(builder, builder.getPtrTy(), lane), offset);
}

Value* workgroup_field(Builder& builder, size_t offset) {
  Value* workgroup = port_field(builder, offsetof(abi::Port, workgroup));
  return field(builder, load_own(builder, builder.getPtrTy(), workgroup), offset);
}

std::optional<size_t> port_offset_of(const Value& address, const DataLayout& layout) {
  APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
  const Value* base = address.stripAndAccumulateConstantOffsets(layout, offset, true);
  return base->getName() == "fenceline_port" ? std::optional(offset.getZExtValue()) : std::nullopt;
}

Value* load_own(Builder& builder, Type* type, Value* address) {
  LoadInst* load = builder.CreateAlignedLoad(type, address, Align(1));
  mark_own(*load);
  return load;
}

StoreInst* store_own(Builder& builder, Value* value, Value* address) {
  StoreInst* store = builder.CreateAlignedStore(value, address, Align(1));
  mark_own(*store);
  return store;
}

void mark_own(Instruction& instruction) {
  instruction.setMetadata(LLVMContext::MD_nosanitize, MDNode::get(instruction.getContext(), {}));
}

Value* load_carried(Builder& builder, Type* type, Value* address) {
  LoadInst* load = builder.CreateAlignedLoad(type, address, Align(1));
  mark_carried(*load);
  return load;
}

void store_carried(Builder& builder, Value* value, Value* address) {
  mark_carried(*builder.CreateAlignedStore(value, address, Align(1)));
}

bool carries_values(const Instruction& instruction) { return instruction.hasMetadata(kCarries); }

bool is_own(const Instruction& instruction) {
  return instruction.hasMetadata(LLVMContext::MD_nosanitize);
}

}  // namespace fenceline::compiler
