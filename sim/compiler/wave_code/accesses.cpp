#include "sim/compiler/wave_code/accesses.h"

#include "sim/compiler/runtime_access.h"

#include "sim/compiler/device/quick_checks.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kWaveRead = "fenceline_wave_read";
constexpr const char* kWaveWrite = "fenceline_wave_write";
constexpr int kDeepestAddress = 12;
constexpr uint64_t kLargestScale = 1 << 24;

// A pointer to LDS is checked as a generic one, which is null for a null one. That strays either
// way.
const Value* checked_address(const CallInst& hook) {
  const Value* address = hook.getOperand(kCheckAddress)->stripPointerCasts();
  const auto* choice = dyn_cast<SelectInst>(address);
  return choice && isa<ConstantPointerNull>(choice->getTrueValue()) ? choice->getFalseValue()
                                                                    : address;
}

Instruction* access_checked_by(CallInst& hook, bool writes) {
  Instruction* next = hook.getNextNode();
  while (next && !next->mayReadOrWriteMemory()) next = next->getNextNode();
  const auto* size = dyn_cast<ConstantInt>(hook.getOperand(kCheckSize));
  if (!next || !size || !(writes ? isa<StoreInst>(next) : isa<LoadInst>(next))) return nullptr;
  const bool is_same =
      getLoadStorePointerOperand(next)->stripPointerCasts() == checked_address(hook) &&
      hook.getDataLayout().getTypeStoreSize(getLoadStoreType(next)) == size->getZExtValue();
  return is_same ? next : nullptr;
}

}  // namespace

WaveAccesses::MaybeAffine WaveAccesses::sum(const MaybeAffine& a, const MaybeAffine& b) {
  if (!a || !b || (a->index && b->index)) return std::nullopt;
  return Affine{b_.CreateAdd(a->base, b->base), a->index ? a->index : b->index,
                a->scale + b->scale};
}

WaveAccesses::MaybeAffine WaveAccesses::times(const MaybeAffine& a, uint64_t factor) {
  if (!a || factor == 0 || factor > kLargestScale) return std::nullopt;
  const uint64_t scale = a->scale * factor;
  if (scale > kLargestScale) return std::nullopt;
  return Affine{b_.CreateMul(a->base, b_.getInt64(factor)), a->index, static_cast<int64_t>(scale)};
}

WaveAccesses::MaybeAffine WaveAccesses::as_affine(Value* original, int depth) {
  Type* word = b_.getInt64Ty();
  if (!b_.varies(original)) {
    Value* value = b_.translated(original);
    return Affine{value->getType()->isPointerTy() ? b_.CreatePtrToInt(value, word)
                                                  : b_.CreateSExt(value, word)};
  }
  // An index that is narrower than a pointer counts as signed.
  if (original->getType()->isIntegerTy(32)) return Affine{b_.getInt64(0), b_.wide(original), 1};
  auto& made = *cast<Instruction>(original);
  if (depth == 0 || !(made.getType()->isPointerTy() || made.getType() == word) ||
      made.getNumOperands() == 0)
    return std::nullopt;
  Value* first = made.getOperand(0);
  switch (made.getOpcode()) {
    case Instruction::AddrSpaceCast:
    case Instruction::PtrToInt:
    case Instruction::SExt: return as_affine(first, depth - 1);
    case Instruction::IntToPtr:
      return first->getType() == word ? as_affine(first, depth - 1) : std::nullopt;
    case Instruction::ZExt:
      if (!first->getType()->isIntegerTy(32)) return std::nullopt;
      return Affine{b_.getInt64(1U << 31), b_.CreateXor(b_.wide(first), 1U << 31), 1};
    case Instruction::Add:
      return sum(as_affine(first, depth - 1), as_affine(made.getOperand(1), depth - 1));
    case Instruction::GetElementPtr: {
      Type* element = cast<GetElementPtrInst>(made).getSourceElementType();
      return sum(as_affine(first, depth - 1),
                 times(as_affine(made.getOperand(1), depth - 1),
                       made.getDataLayout().getTypeAllocSize(element)));
    }
    case Instruction::Mul: {
      const auto* factor = dyn_cast<ConstantInt>(made.getOperand(1));
      return factor ? times(as_affine(first, depth - 1), factor->getZExtValue()) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

void WaveAccesses::call(const char* hook, Value* site, Value* address, Value* size, Value* last) {
  MaybeAffine affine = as_affine(address, kDeepestAddress);
  if (!affine) affine = {b_.getInt64(0), b_.wide(address), abi::kWholeAddresses};
  if (affine->index) store_own(b_, affine->index, b_.row(abi::Wave::kAddresses));
  const auto call_for = [&](Value* lanes, Value* bytes) {
    call_hook(b_, hook, b_.getVoidTy(),
              {site, lanes, affine->base, b_.getInt64(affine->scale), bytes, last});
    return lanes;
  };
  if (!b_.varies(size)) return void(call_for(b_.active, b_.translated(size)));
  // A buffer's end cuts some lanes short. Those with one size go together.
  Value* sizes = b_.wide(size);
  store_own(b_, sizes, b_.row(abi::Wave::kOthers));
  b_.until_all_are_done([&](Value* left, Value* first) {
    Value* bytes = load_own(b_, size->getType(),
                            b_.CreateGEP(size->getType(), b_.row(abi::Wave::kOthers), first));
    Value* same = b_.to_mask(b_.CreateICmpEQ(sizes, b_.CreateVectorSplat(kWaveSize, bytes)));
    return call_for(b_.CreateAnd(left, same), bytes);
  });
}

void WaveAccesses::move(Instruction& access, Value* site) {
  Value* address = getLoadStorePointerOperand(&access);
  Type* type = getLoadStoreType(&access);
  Value* size = b_.getInt64(access.getDataLayout().getTypeStoreSize(type));
  if (isa<LoadInst>(access) && !b_.varies(address)) {
    if (site) call(kWaveRead, site, address, size, b_.getInt64(raw(abi::WaveMove::kNothing)));
    b_.repeat(access);
    return;
  }
  if (type->isIntegerTy(1) || b_.is_padded(type)) throw OnlyForLanes();
  Value* values = b_.row(abi::Wave::kValues);
  if (isa<StoreInst>(access)) store_own(b_, b_.wide(access.getOperand(0)), values);
  call(isa<StoreInst>(access) ? kWaveWrite : kWaveRead, site ? site : b_.getInt32(raw(kNoSite)),
       address, size, b_.getInt64(raw(abi::WaveMove::kValues)));
  if (isa<LoadInst>(access)) b_.define(access, load_own(b_, b_.wide_type(type), values));
}

void WaveAccesses::check(CallInst& hook, bool writes) {
  Value* site = b_.translated(hook.getOperand(kCheckSite));
  if (const Instruction* access = access_checked_by(hook, writes)) {
    sites_[access] = site;
    return;
  }
  call(writes ? kWaveWrite : kWaveRead, site, hook.getOperand(kCheckAddress),
       hook.getOperand(kCheckSize), b_.getInt64(raw(abi::WaveMove::kNothing)));
}

bool WaveAccesses::emit(Instruction& instruction) {
  const StringRef callee = callee_name(instruction);
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  if (isa<LoadInst, StoreInst>(instruction)) {
    move(instruction, sites_.lookup(&instruction));
  } else if (callee == "fenceline_read" || callee == "fenceline_write") {
    check(cast<CallInst>(instruction), callee == "fenceline_write");
  } else if (callee == "fenceline_copy") {
    Value* site = b_.translated(operand(kCheckSite));
    call(kWaveRead, site, operand(kCheckSource), operand(kCheckSize),
         b_.getInt64(raw(abi::WaveMove::kCopied)));
    call(kWaveWrite, site, operand(kCheckAddress), operand(kCheckSize),
         b_.getInt64(raw(abi::WaveMove::kNothing)));
  } else if (callee == "fenceline_read_strided" && !b_.varies(operand(kCheckStride))) {
    store_own(b_, b_.CreateTrunc(b_.wide(operand(kCheckCount)), b_.wide_type(b_.getInt16Ty())),
              b_.row(abi::Wave::kOthers));
    call("fenceline_wave_read_strided", b_.translated(operand(kCheckSite)), operand(kCheckAddress),
         operand(kCheckSize), b_.translated(operand(kCheckStride)));
  } else {
    return false;
  }
  return true;
}

}  // namespace fenceline::compiler
