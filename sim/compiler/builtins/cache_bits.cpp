#include "sim/compiler/builtins/cache_bits.h"

#include "sim/compiler/atomics.h"
#include "sim/compiler/device/marks.h"
#include "sim/compiler/device/suspension.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Returns the bits that a load reads.
Value* emit_piece(Unit& unit, Builder& builder, std::optional<Scope> scope, Value* pointer,
                  Type* type, Value* bits) {
  if (!scope) {
    if (!bits) return builder.CreateAlignedLoad(type, pointer, Align(1));
    builder.CreateAlignedStore(bits, pointer, Align(1));
    return nullptr;
  }
  const Site site{.op = bits ? Op::kStore : Op::kLoad,
                  .scope = *scope,
                  .size = static_cast<uint8_t>(type->getIntegerBitWidth() / 8),
                  .cache_bits = true};
  Value* result = emit_suspension(
      unit, builder, site, {to_bits(builder, pointer), bits ? to_bits(builder, bits) : nullptr});
  return bits ? nullptr : from_bits(builder, result, type);
}

// By way of no wide integer if it can be, since wave code has none.
Value* with_same_bits(Builder& builder, Value* value, Type* type) {
  if (CastInst::isBitCastable(value->getType(), type)) return builder.CreateBitCast(value, type);
  return from_bits(builder, to_integer(builder, value), type);
}

Value* emit_pieces(Unit& unit, Builder& builder, const HardwareAccess& access, Value* pointer,
                   uint64_t size, uint64_t piece) {
  Type* type = builder.getIntNTy(8 * piece);
  Type* pieces = FixedVectorType::get(type, size / piece);
  Value* whole =
      access.value ? with_same_bits(builder, access.value, pieces) : Constant::getNullValue(pieces);
  for (uint64_t offset = 0; offset < size; offset += piece) {
    const auto emit = [&] {
      Value* bits = access.value ? builder.CreateExtractElement(whole, offset / piece) : nullptr;
      return emit_piece(unit, builder, access.scope,
                        builder.CreatePtrAdd(pointer, builder.getInt64(offset)), type, bits);
    };
    Value* read =
        access.in_range
            ? emit_if(builder, builder.CreateICmpUGT(access.in_range, builder.getInt64(offset)),
                      emit)
            : emit();
    if (read) whole = builder.CreateInsertElement(whole, read, offset / piece);
  }
  return access.value ? nullptr : whole;
}

}  // namespace

Value* emit_access(Unit& unit, Builder& builder, const HardwareAccess& access) {
  const uint64_t size = builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(access.type);
  Value* pointer = to_flat(builder, access.pointer);
  const auto in_pieces = [&](uint64_t piece) {
    return emit_pieces(unit, builder, access, pointer, size, piece);
  };
  Value* read = nullptr;
  if (!access.scope) {
    emit_mark(builder, {.from = access.value ? nullptr : pointer,
                        .to = access.value ? pointer : nullptr,
                        .size = access.in_range ? access.in_range : builder.getInt64(size),
                        .value = access.value,
                        .nontemporal = access.nontemporal});
    read = in_pieces(access.in_range ? MinAlign(size, 4) : size);
  } else if (size % 8 != 0) {
    read = in_pieces(MinAlign(size, 4));
  } else {
    Value* ends = builder.CreateOr(to_bits(builder, pointer),
                                   access.in_range ? access.in_range : builder.getInt64(0));
    Value* is_odd = builder.CreateIsNotNull(builder.CreateAnd(ends, 7));
    Value* wide = emit_if(builder, builder.CreateNot(is_odd), [&] { return in_pieces(8); });
    Value* narrow = emit_if(builder, is_odd, [&] { return in_pieces(4); });
    if (wide) read = builder.CreateOr(to_integer(builder, wide), to_integer(builder, narrow));
  }
  return read ? with_same_bits(builder, read, access.type) : nullptr;
}

Value* emit_update(Builder& builder, AtomicRMWInst::BinOp operation, Value* pointer, Value* operand,
                   Scope scope) {
  Type* type = operand->getType();
  if (AtomicRMWInst::isFPOperation(operation) && type->isIntOrIntVectorTy())
    operand = builder.CreateBitCast(operand, type->getWithNewType(builder.getBFloatTy()));
  return builder.CreateBitCast(
      builder.CreateAtomicRMW(operation, pointer, operand, {}, AtomicOrdering::Monotonic,
                              scope_id(builder.getContext(), scope)),
      type);
}

}  // namespace fenceline::compiler
