#include "sim/compiler/unit.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace fenceline::compiler {

using namespace llvm;

namespace {

Module& module_of(Builder& builder) { return *builder.GetInsertBlock()->getModule(); }

Value* field(Builder& builder, Value* base, size_t offset) {
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), base, offset);
}

Constant* external_variable(Builder& builder, StringRef name, size_t size) {
  Module& module = module_of(builder);
  auto* type = ArrayType::get(builder.getInt8Ty(), size);
  return module.getOrInsertGlobal(name, type, [&] {
    return new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, name,
                              nullptr, GlobalValue::NotThreadLocal, 0);
  });
}

void mark_own(Instruction& instruction) {
  instruction.setMetadata(LLVMContext::MD_nosanitize, MDNode::get(instruction.getContext(), {}));
}

}  // namespace

const SourceFile& Unit::file_of(const DILocation& location) {
  if (const auto found = files_.find(location.getFile()); found != files_.end())
    return found->second;
  const auto path = folder / location.getDirectory().str() / location.getFilename().str();
  return files_.emplace(location.getFile(), path).first->second;
}

std::vector<uint32_t> Unit::stack_of(const DebugLoc& innermost) {
  std::vector<uint32_t> stack;
  for (const DILocation* at = innermost.get(); at; at = at->getInlinedAt()) {
    const DISubprogram* function = at->getScope()->getSubprogram();
    if (at->getLine() == 0 || function->getName().contains("__device_stub__")) continue;
    const auto [entry, is_new] =
        frames_.try_emplace({at->getScope(), at->getLine(), at->getColumn()}, frames_.size());
    stack.push_back(entry->second);
    if (!is_new) continue;
    manifest.frames.push_back(
        file_of(*at).frame(function->getName().str(), at->getLine(), at->getColumn()));
  }
  return stack;
}

bool Unit::has_user_frame(const DebugLoc& location) {
  for (const DILocation* at = location.get(); at; at = at->getInlinedAt()) {
    if (at->getLine() != 0 && !file_of(*at).is_system()) return true;
  }
  return false;
}

LocalSite Unit::add_site(Site site, const DebugLoc& location) {
  site.stack = stack_of(location);
  manifest.sites.push_back(std::move(site));
  return static_cast<LocalSite>(manifest.sites.size() - 1);
}

Value* Unit::emit_site(Builder& builder, Site site) {
  return emit_site_id(builder, add_site(std::move(site), builder.getCurrentDebugLocation()));
}

void Unit::emit_unsupported(Builder& builder, const std::string& what) {
  call_hook(builder, "fenceline_unsupported", builder.getVoidTy(),
            {emit_site(builder, {.op = Op::kUnsupported, .text = what})});
}

void Unit::emit_unsupported_if(Builder& builder, Value* condition, const std::string& what) {
  emit_if(builder, condition, [&]() -> Value* {
    call_hook(builder, "fenceline_unsupported", builder.getVoidTy(),
              {emit_site(builder, {.op = Op::kCall, .text = what})});
    return nullptr;
  });
}

Value* emit_site_id(Builder& builder, LocalSite site) {
  Value* address = external_variable(builder, kFirstSiteSymbol, sizeof(uint32_t));
  Value* first = load_own(builder, builder.getInt32Ty(), address);
  return builder.CreateAdd(first, builder.getInt32(raw(site)));
}

CallInst* call_hook(Builder& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (Value* argument : arguments) types.push_back(argument->getType());
  FunctionCallee hook =
      module_of(builder).getOrInsertFunction(name, FunctionType::get(result, types, false));
  return builder.CreateCall(hook, arguments);
}

StringRef callee_name(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const auto* callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  return callee ? callee->getName() : StringRef();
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

Value* load_own(Builder& builder, Type* type, Value* address) {
  LoadInst* load = builder.CreateAlignedLoad(type, address, Align(1));
  mark_own(*load);
  return load;
}

void store_own(Builder& builder, Value* value, Value* address) {
  mark_own(*builder.CreateAlignedStore(value, address, Align(1)));
}

bool is_own(const Instruction& instruction) {
  return instruction.hasMetadata(LLVMContext::MD_nosanitize);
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
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, weights));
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

AllocaInst* add_local(Builder& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->front();
  return Builder(&entry, entry.begin()).CreateAlloca(type, 0, nullptr);
}

std::vector<Instruction*> instructions_of(Function& function) {
  std::vector<Instruction*> all;
  for (Instruction& instruction : instructions(function)) all.push_back(&instruction);
  return all;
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
