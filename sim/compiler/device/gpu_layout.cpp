#include "sim/compiler/device/gpu_layout.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr uint32_t kNullOffset = 0xffffffff;

class LayoutLowering : Builder {
 public:
  LayoutLowering(Unit& unit, Instruction& instruction)
      : Builder(&instruction), unit_(unit), layout_(instruction.getDataLayout()) {}

  void lower(Instruction& instruction) {
    if (auto* local = dyn_cast<AllocaInst>(&instruction)) return lower_local(*local);
    if (auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
      Value* offset = emitGEPOffset(this, layout_, step, true);
      return replace(*step, CreatePtrAdd(step->getPointerOperand(), offset));
    }
    if (auto* cast = dyn_cast<AddrSpaceCastInst>(&instruction)) return lower_cast(*cast);
    if (isa<IntToPtrInst>(instruction) && in_space(instruction.getType(), kSharedSpace))
      return instruction.setOperand(0, offset_in_lds(instruction.getOperand(0)));
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      return replace(*load, emit_load(load->getType(), usable(load->getPointerOperand())));
    }
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      emit_store(store->getValueOperand(), usable(store->getPointerOperand()));
      return replace(*store, nullptr);
    }
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
      CreateMemMove(usable(copy->getRawDest()), {}, usable(copy->getRawSource()), {},
                    copy->getLength());
      return replace(*copy, nullptr);
    }
    if (auto* fill = dyn_cast<MemSetInst>(&instruction)) {
      CreateMemSet(usable(fill->getRawDest()), fill->getValue(), fill->getLength(), {});
      replace(*fill, nullptr);
    }
  }

 private:
  Value* lds_base() {
    return load_own(*this, getPtrTy(), workgroup_field(*this, offsetof(abi::Workgroup, lds_base)));
  }

  // The host address. An offset below the window stays below it, so that it is seen as such.
  Value* usable(Value* pointer) {
    if (!in_space(pointer->getType(), kSharedSpace)) return to_flat(*this, pointer);
    return CreatePtrAdd(lds_base(), CreatePtrToInt(pointer, getInt32Ty()));
  }

  // On the GPU, the low half of a generic pointer into LDS is its offset.
  Value* offset_in_lds(Value* number) {
    Value* span =
        load_own(*this, getInt32Ty(), workgroup_field(*this, offsetof(abi::Workgroup, lds_span)));
    Value* given = CreateZExtOrTrunc(number, getInt32Ty());
    Value* past_base = CreateSub(given, CreatePtrToInt(lds_base(), getInt32Ty()));
    return CreateSelect(CreateAnd(CreateICmpUGE(given, span), CreateICmpULT(past_base, span)),
                        past_base, given);
  }

  void lower_local(AllocaInst& local) {
    if (local.getAddressSpace() != kPrivateSpace) return;
    const std::optional<TypeSize> size = local.getAllocationSize(layout_);
    if (!size) unit_.emit_unsupported(*this, "a local array whose size is not constant");
    auto* type = ArrayType::get(getInt8Ty(), size ? size->getFixedValue() : 1);
    AllocaInst* bytes = CreateAlloca(type, 0, nullptr);
    bytes->setAlignment(local.getAlign());
    replace(local, CreateAddrSpaceCast(bytes, local.getType()));
  }

  void lower_cast(AddrSpaceCastInst& cast) {
    Value* pointer = cast.getPointerOperand();
    if (in_space(pointer->getType(), kSharedSpace)) {
      Value* is_null = CreateICmpEQ(CreatePtrToInt(pointer, getInt32Ty()), getInt32(kNullOffset));
      Value* flat = CreateSelect(is_null, ConstantPointerNull::get(getPtrTy()), usable(pointer));
      replace(cast, CreateAddrSpaceCast(flat, cast.getType()));
    } else if (in_space(cast.getType(), kSharedSpace)) {
      Value* offset = CreateSub(CreatePtrToInt(pointer, getInt32Ty()),
                                CreatePtrToInt(lds_base(), getInt32Ty()));
      replace(cast,
              CreateIntToPtr(CreateSelect(CreateIsNull(pointer), getInt32(kNullOffset), offset),
                             cast.getType()));
    }
  }

  Value* element_address(Value* address, Type* aggregate, unsigned index) {
    return CreatePtrAdd(address, getInt64(element_offset(layout_, aggregate, index)));
  }

  // GPUs allow unaligned accesses, so no alignment is assumed.
  Value* emit_load(Type* type, Value* address) {
    if (type->isAggregateType()) {
      Value* whole = PoisonValue::get(type);
      for (unsigned i = 0; i < element_count(type); ++i) {
        Type* part = ExtractValueInst::getIndexedType(type, i);
        whole = CreateInsertValue(whole, emit_load(part, element_address(address, type, i)), i);
      }
      return whole;
    }
    if (in_space(type, kSharedSpace) || in_space(type, kPrivateSpace)) {
      return CreateIntToPtr(emit_load(getInt32Ty(), address), type);
    }
    return CreateAlignedLoad(type, address, Align(1));
  }

  void emit_store(Value* value, Value* address) {
    Type* type = value->getType();
    if (type->isAggregateType()) {
      for (unsigned i = 0; i < element_count(type); ++i) {
        emit_store(CreateExtractValue(value, i), element_address(address, type, i));
      }
    } else if (in_space(type, kPrivateSpace)) {
      unit_.emit_unsupported(*this, "keeping an address_space(5) pointer in memory");
    } else {
      if (in_space(type, kSharedSpace)) value = CreatePtrToInt(value, getInt32Ty());
      CreateAlignedStore(value, address, Align(1));
    }
  }

  Unit& unit_;
  const DataLayout& layout_;
};

}  // namespace

void lower_gpu_layout(Unit& unit, Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    LayoutLowering(unit, *instruction).lower(*instruction);
  }
}

}  // namespace fenceline::compiler
