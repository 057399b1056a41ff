#include "sim/compiler/device/suspension.h"

#include <llvm/IR/Module.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kSuspension = "fenceline.suspension";

void unpack_arguments(Builder& builder, Function& kernel, Value* buffer,
                      std::vector<Argument>& arguments) {
  const DataLayout& layout = kernel.getDataLayout();
  uint64_t end = 0;
  uint64_t packed_end = 0;
  for (llvm::Argument& argument : kernel.args()) {
    Type* type = argument.hasByRefAttr() ? argument.getParamByRefType() : argument.getType();
    const uint64_t offset = alignTo(end, 16);
    end = offset + layout.getTypeStoreSize(type);
    const MaybeAlign stated = argument.hasByRefAttr() ? argument.getParamAlign() : std::nullopt;
    const uint64_t packed = alignTo(packed_end, stated.value_or(layout.getABITypeAlign(type)));
    packed_end = packed + layout.getTypeAllocSize(type);
    arguments.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(end - offset),
                         static_cast<uint32_t>(packed)});
    Value* address = builder.CreateConstGEP1_64(builder.getInt8Ty(), buffer, offset);
    argument.replaceAllUsesWith(argument.hasByRefAttr()
                                    ? builder.CreateAddrSpaceCast(address, argument.getType())
                                    : load_own(builder, type, address));
  }
}

void suspend_at(CallInst& placeholder, LocalSite site, bool atomic, BasicBlock* leave) {
  Builder builder(&placeholder);
  store_own(builder, emit_site_id(builder, site), lane_field(builder, offsetof(abi::Lane, site)));
  constexpr std::array kFields{offsetof(abi::Lane, address), offsetof(abi::Lane, value),
                               offsetof(abi::Lane, compare)};
  for (unsigned i = 0; i < kFields.size(); ++i) {
    Value* operand = placeholder.getArgOperand(i + 1);
    if (!isa<PoisonValue>(operand)) store_own(builder, operand, lane_field(builder, kFields[i]));
  }
  Value* state = builder.CreateIntrinsic(
      Intrinsic::coro_suspend, {ConstantTokenNone::get(builder.getContext()), builder.getFalse()});

  BasicBlock* before = placeholder.getParent();
  BasicBlock* after = before->splitBasicBlock(&placeholder);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateSwitch(state, leave)->addCase(builder.getInt8(0), after);

  builder.SetInsertPoint(&placeholder);
  if (atomic) {
    Value* trap =
        load_own(builder, builder.getInt8Ty(), lane_field(builder, offsetof(abi::Lane, trap)));
    enter_rare_branch(builder, builder.CreateIsNotNull(trap));
    call_hook(builder, "fenceline_break", builder.getVoidTy(), {});
    builder.SetInsertPoint(&placeholder);
  }
  replace(placeholder,
          load_own(builder, builder.getInt64Ty(), lane_field(builder, offsetof(abi::Lane, value))));
}

Value* begin_coroutine(Builder& builder) {
  Value* null = ConstantPointerNull::get(builder.getPtrTy());
  // LLVM expects a promise in any C++ coroutine that has debug information.
  Value* promise = builder.CreateAlloca(builder.getInt8Ty(), 0, nullptr);
  Value* id =
      builder.CreateIntrinsic(Intrinsic::coro_id, {builder.getInt32(0), promise, null, null});
  Value* size = builder.CreateIntrinsic(Intrinsic::coro_size, {builder.getInt64Ty()}, {});
  Value* alignment = builder.CreateIntrinsic(Intrinsic::coro_align, {builder.getInt64Ty()}, {});
  const auto own_frame = [&] {
    return load_own(builder, builder.getPtrTy(), lane_field(builder, offsetof(abi::Lane, frame)));
  };
  emit_if(builder, builder.CreateIsNull(own_frame()), [&]() -> Value* {
    call_hook(builder, "fenceline_make_frames", builder.getVoidTy(), {size, alignment});
    return nullptr;
  });
  Value* frame = own_frame();
  Value* handle = builder.CreateIntrinsic(Intrinsic::coro_begin, {id, frame});
  // Unless the handle escapes here, the optimiser takes stores to the frame for dead.
  store_own(builder, handle, lane_field(builder, offsetof(abi::Lane, frame)));
  return handle;
}

}  // namespace

Value* emit_suspension(Unit& unit, Builder& builder, Site site, Operands operands) {
  const LocalSite id = unit.add_site(std::move(site), builder.getCurrentDebugLocation());
  const auto given = [&](Value* operand) {
    return operand ? operand : PoisonValue::get(builder.getInt64Ty());
  };
  return call_hook(builder, kSuspension, builder.getInt64Ty(),
                   {builder.getInt32(raw(id)), given(operands.address), given(operands.value),
                    given(operands.compare)});
}

std::optional<LocalSite> suspension_site(const Instruction& instruction) {
  if (callee_name(instruction) != kSuspension) return std::nullopt;
  return static_cast<LocalSite>(cast<ConstantInt>(instruction.getOperand(0))->getZExtValue());
}

bool suspends(const BasicBlock& block) {
  return any_of(block, [](const Instruction& one) { return suspension_site(one).has_value(); });
}

Function* make_entry(Function& kernel, std::vector<Argument>& arguments) {
  Builder builder(kernel.getContext());
  Function* entry = Function::Create(
      FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
      GlobalValue::ExternalLinkage, kernel.getName() + ".lane", kernel.getParent());
  entry->setSubprogram(kernel.getSubprogram());
  entry->splice(entry->begin(), &kernel);
  builder.SetInsertPoint(&entry->front(), gather_locals(*entry));
  builder.SetCurrentDebugLocation({});
  unpack_arguments(builder, kernel, entry->getArg(0), arguments);
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
  return entry;
}

void make_coroutine(Unit& unit, Function& entry) {
  Builder builder(&entry.front(), gather_locals(entry));
  builder.SetCurrentDebugLocation({});
  Value* handle = any_of(entry, suspends) ? begin_coroutine(builder) : nullptr;
  const std::vector<Instruction*> body = instructions_of(entry);
  BasicBlock* leave = BasicBlock::Create(builder.getContext(), "leave", &entry);
  builder.SetInsertPoint(leave);
  if (handle) {
    builder.CreateIntrinsic(
        Intrinsic::coro_end, {},
        {handle, builder.getFalse(), ConstantTokenNone::get(builder.getContext())});
    entry.setPresplitCoroutine();
  }
  builder.CreateRetVoid();

  for (Instruction* instruction : body) {
    if (const auto site = suspension_site(*instruction)) {
      suspend_at(cast<CallInst>(*instruction), *site, is_atomic(unit[*site].op), leave);
    } else if (isa<ReturnInst>(instruction)) {
      builder.SetInsertPoint(instruction);
      store_own(builder, builder.getInt32(0), lane_field(builder, offsetof(abi::Lane, site)));
      builder.CreateBr(leave);
      instruction->eraseFromParent();
    }
  }
}

void refuse_suspensions(Unit& unit, Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (!suspension_site(*instruction)) continue;
    Builder builder(instruction);
    unit.emit_unsupported(builder, "an atomic, fence, barrier or wave operation in " +
                                       readable_name(function.getName()) +
                                       ", which is recursive or called through a pointer");
    replace(*instruction, nullptr);
  }
}

}  // namespace fenceline::compiler
