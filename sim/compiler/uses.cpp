#include "sim/compiler/uses.h"

#include <set>

#include "sim/compiler/marks.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Shifts, masks and truncations are left out: they may be discarding padding.
bool computes_with(const Instruction& user) {
  if (isa<CmpInst, FPExtInst, FPTruncInst, SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(user))
    return true;
  if (isa<BinaryOperator>(user)) return !user.isBitwiseLogicOp() && !user.isShift();
  const StringRef callee = callee_name(user);
  return callee.starts_with("__ocml_") || callee.starts_with("llvm.fm");
}

// Adds the byte ranges of the load, given that `value` is its bytes from `offset` on. A use in
// another block may depend on a test of whether the value is valid.
void find_used_ranges(const Instruction& value, uint64_t offset,
                      std::set<std::pair<uint64_t, uint64_t>>& ranges) {
  const DataLayout& layout = value.getDataLayout();
  for (const User* one : value.users()) {
    const auto& user = *cast<Instruction>(one);
    if (user.getParent() != value.getParent()) continue;
    const auto* index =
        isa<ExtractElementInst>(user) ? dyn_cast<ConstantInt>(user.getOperand(1)) : nullptr;
    if (index) {
      find_used_ranges(
          user, offset + index->getZExtValue() * layout.getTypeStoreSize(user.getType()), ranges);
    } else if (isa<BitCastInst>(user)) {
      find_used_ranges(user, offset, ranges);
    } else if (computes_with(user)) {
      ranges.emplace(offset, layout.getTypeStoreSize(value.getType()));
    }
  }
}

}  // namespace

void check_uses_of_copies(Unit& unit, Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* load = dyn_cast<LoadInst>(instruction);
    if (!load || !load->isSimple() || is_own(*load) || is_private(load->getPointerOperand()))
      continue;
    Instruction* before = load->getPrevNonDebugInstruction();
    const std::optional<PlainAccess> mark = before ? marked_access(*before) : std::nullopt;
    if (mark && mark->typed) continue;

    std::set<std::pair<uint64_t, uint64_t>> ranges;
    find_used_ranges(*load, 0, ranges);
    Builder builder(load);
    for (const auto& [offset, size] : ranges) {
      Value* address = builder.CreatePtrAdd(to_flat(builder, load->getPointerOperand()),
                                            builder.getInt64(offset));
      call_hook(builder, "fenceline_use", builder.getVoidTy(),
                {unit.emit_site(builder, {}), address, builder.getInt64(size)});
    }
  }
}

}  // namespace fenceline::compiler
