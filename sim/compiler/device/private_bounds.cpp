#include "sim/compiler/device/private_bounds.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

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
  Value* outside = builder.CreateOr(builder.CreateICmpUGT(size, limit),
                                    builder.CreateICmpUGT(offset, builder.CreateSub(limit, size)));
  enter_rare_branch(builder, builder.CreateAnd(outside, builder.CreateIsNotNull(size)));
  call_hook(builder, "fenceline_object_overrun", builder.getVoidTy(),
            {unit.emit_site(builder, {}), offset, size, limit, builder.getInt32(writes ? 1 : 0)});
}

}  // namespace

void check_private_bounds(Unit& unit, Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    const std::optional<PlainAccess> access = plain_access(*instruction);
    if (access && access->from) check_bounds(unit, *instruction, access->from, access->size, false);
    if (access && access->to) check_bounds(unit, *instruction, access->to, access->size, true);
  }
}

}  // namespace fenceline::compiler
