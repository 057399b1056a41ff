#include "sim/compiler/taints/calls.h"

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

TaintCalls::TaintCalls(Unit& unit, Sites& sites, const Instruction& subject, Instruction* place)
    : Builder(place), unit_(unit), sites_(sites) {
  SetCurrentDebugLocation(subject.getDebugLoc());
}

uint64_t TaintCalls::size_of(Type* type) {
  return type->isSized() ? module_of(*this).getDataLayout().getTypeStoreSize(type).getFixedValue()
                         : 0;
}

Value* TaintCalls::site() {
  const auto [known, is_new] = sites_.try_emplace(getCurrentDebugLocation().get());
  if (is_new) known->second = unit_.add_site({}, getCurrentDebugLocation());
  return emit_site_id(*this, known->second);
}

Value* TaintCalls::flat(Value* pointer, uint64_t offset) {
  pointer = to_flat(*this, pointer);
  return offset == 0 ? pointer : CreatePtrAdd(pointer, getInt64(offset));
}

Value* TaintCalls::call(StringRef name, ArrayRef<Value*> arguments, Type* result) {
  return call_hook(*this, ("fenceline_taint_" + name).str(), result ? result : getVoidTy(),
                   arguments);
}

Taint TaintCalls::fetch(StringRef name, Type* type, Piece piece) {
  const uint32_t count = pieces_of(type);
  if (count == 0) return {};
  Value* all = PoisonValue::get(FixedVectorType::get(getInt64Ty(), count));
  Value* origin = nullptr;
  for (uint64_t offset = 0; offset < size_of(type); offset += kPieceBytes) {
    Value* pair = call(name, piece(offset, std::min(kPieceBytes, size_of(type) - offset)),
                       StructType::get(getInt64Ty(), getInt32Ty()));
    Value* bits = CreateExtractValue(pair, 0);
    Value* own = CreateExtractValue(pair, 1);
    all = count == 1 ? bits : CreateInsertElement(all, bits, offset / kPieceBytes);
    origin = origin ? CreateSelect(CreateICmpUGT(origin, own), origin, own) : own;
  }
  const DataLayout& layout = module_of(*this).getDataLayout();
  Value* bits = from_bits(*this, to_integer(*this, all), bits_type(type, layout));
  return layout.typeSizeEqualsStoreSize(type) ? Taint{bits, origin}
                                              : emit_taint(*this, bits, origin);
}

void TaintCalls::send(StringRef name, Type* type, const Taint& taint, Piece piece) {
  const uint32_t count = pieces_of(type);
  if (count == 0) return;
  Type* pieces =
      count == 1 ? static_cast<Type*>(getInt64Ty()) : FixedVectorType::get(getInt64Ty(), count);
  Value* all = taint ? from_bits(*this, to_integer(*this, taint.bits), pieces)
                     : Constant::getNullValue(pieces);
  for (uint64_t offset = 0; offset < size_of(type); offset += kPieceBytes) {
    SmallVector<Value*> arguments = piece(offset, std::min(kPieceBytes, size_of(type) - offset));
    arguments.push_back(count == 1 ? all : CreateExtractElement(all, offset / kPieceBytes));
    arguments.push_back(taint ? taint.origin : getInt32(0));
    call(name, arguments);
  }
}

Taint TaintCalls::fetch(StringRef name, Type* type, uint32_t first) {
  return fetch(name, type, [&](uint64_t offset, uint64_t) -> SmallVector<Value*> {
    return {getInt32(first + offset / kPieceBytes)};
  });
}

void TaintCalls::send(StringRef name, Type* type, const Taint& taint, uint32_t first) {
  if (!taint) return;
  send(name, type, taint, [&](uint64_t offset, uint64_t) -> SmallVector<Value*> {
    return {getInt32(first + offset / kPieceBytes)};
  });
}

void TaintCalls::use(const Taint& taint, abi::Use how) {
  if (taint) call("use", {site(), getInt32(raw(how)), taint.origin});
}

}  // namespace fenceline::compiler
