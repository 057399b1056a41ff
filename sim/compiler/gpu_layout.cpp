#include "sim/compiler/gpu_layout.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/plain_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr uint32_t kNullOffset = 0xffffffff;

bool in_space(const Type* type, unsigned space) {
  return type->isPointerTy() && type->getPointerAddressSpace() == space;
}

unsigned element_count(const Type* aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements()
                                 : aggregate->getArrayNumElements();
}

class Lowering : Builder {
 public:
  Lowering(Unit& unit, Instruction& instruction)
      : Builder(&instruction), unit_(unit), layout_(instruction.getDataLayout()) {}

  void lower(Instruction& instruction) {
    if (auto* local = dyn_cast<AllocaInst>(&instruction)) return lower_local(*local);
    if (auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
      Value* offset = emitGEPOffset(this, layout_, step, true);
      return replace(*step, CreatePtrAdd(step->getPointerOperand(), offset));
    }
    if (auto* cast = dyn_cast<AddrSpaceCastInst>(&instruction)) return lower_cast(*cast);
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

std::optional<uint64_t> private_object_size(const Value* object, const DataLayout& layout) {
  if (!is_private(object)) return std::nullopt;
  if (const auto* global = dyn_cast<GlobalVariable>(object)) {
    return layout.getTypeAllocSize(global->getValueType());
  }
  if (const auto* argument = dyn_cast<llvm::Argument>(object))
    return layout.getTypeAllocSize(argument->getParamByRefType());
  const auto* local = dyn_cast<AllocaInst>(object);
  return local ? local->getAllocationSize(layout) : std::nullopt;
}

void check_bounds(Unit& unit, Instruction& instruction, Value* pointer, Value* bytes, bool writes) {
  const DataLayout& layout = instruction.getDataLayout();
  Value* object = getUnderlyingObject(pointer, 0);
  const std::optional<uint64_t> object_size = private_object_size(object, layout);
  if (!object_size) return;

  int64_t known = 0;
  const auto* fixed = dyn_cast<ConstantInt>(bytes);
  if (fixed && GetPointerBaseWithConstantOffset(pointer, known, layout) == object && known >= 0 &&
      known + fixed->getZExtValue() <= *object_size) {
    return;
  }
  Builder builder(&instruction);
  Value* size = to_bits(builder, bytes);
  Value* limit = builder.getInt64(*object_size);
  Value* offset = builder.CreateSub(to_bits(builder, to_flat(builder, pointer)),
                                    to_bits(builder, to_flat(builder, object)));
  enter_rare_branch(
      builder, builder.CreateOr(builder.CreateICmpUGT(size, limit),
                                builder.CreateICmpUGT(offset, builder.CreateSub(limit, size))));
  call_hook(builder, "fenceline_object_overrun", builder.getVoidTy(),
            {unit.emit_site(builder, {}), offset, size, limit, builder.getInt32(writes ? 1 : 0)});
}

}  // namespace

uint64_t element_offset(const DataLayout& layout, Type* aggregate, unsigned index) {
  if (auto* record = dyn_cast<StructType>(aggregate)) {
    return layout.getStructLayout(record)->getElementOffset(index);
  }
  return index * layout.getTypeAllocSize(GetElementPtrInst::getTypeAtIndex(aggregate, uint64_t{0}));
}

void lower_gpu_layout(Unit& unit, Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    Lowering(unit, *instruction).lower(*instruction);
  }
}

void check_private_bounds(Unit& unit, Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    const std::optional<PlainAccess> access = plain_access(*instruction);
    if (access && access->from) check_bounds(unit, *instruction, access->from, access->size, false);
    if (access && access->to) check_bounds(unit, *instruction, access->to, access->size, true);
  }
}

}  // namespace fenceline::compiler
