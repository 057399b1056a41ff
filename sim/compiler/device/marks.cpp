#include "sim/compiler/device/marks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/taints/notes.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// A mark is a call with these flags, the size, and then each operand that the flags announce.

enum Flag : uint8_t { kFrom = 1, kTo = 2, kValue = 4, kNontemporal = 8 };

// Returns whether there was a private side to drop.
bool drop_private_sides(PlainAccess& access) {
  const bool from = access.from && is_private(access.from);
  const bool to = access.to && is_private(access.to);
  if (from) access.from = nullptr;
  if (to) access.to = access.value = nullptr;
  return from || to;
}

// HIP's own memcpy, and the assignment of its vector types, are loads that go straight to a store.
StoreInst* store_that_copies(Instruction& instruction) {
  auto* load = dyn_cast<LoadInst>(&instruction);
  auto* store = load && load->isSimple() && load->hasOneUse()
                    ? dyn_cast<StoreInst>(load->user_back())
                    : nullptr;
  if (!store || !store->isSimple() || store->getValueOperand() != load ||
      store->getParent() != load->getParent())
    return nullptr;
  const auto between = make_range(load->getIterator(), store->getIterator());
  return none_of(between, std::mem_fn(&Instruction::mayWriteToMemory)) ? store : nullptr;
}

// It only says that a local has no value yet.
bool sets_nothing(const Instruction& access) {
  return any_of(access.operands(),
                [](const Value* one) { return note_of(*one) == TaintNote::kUnsetLocal; });
}

bool is_library_code(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  return source && is_system_source(std::filesystem::path(source->getDirectory().str()) /
                                    source->getFilename().str());
}

}  // namespace

void emit_mark(Builder& builder, const PlainAccess& access) {
  if (!access.from && !access.to) return;
  const unsigned flags = (access.from ? kFrom : 0) | (access.to ? kTo : 0) |
                         (access.value ? kValue : 0) | (access.nontemporal ? kNontemporal : 0);
  SmallVector<Value*> operands{builder.getInt32(flags), access.size};
  for (Value* operand : {access.from, access.to, access.value}) {
    if (operand) operands.push_back(operand);
  }
  const FunctionCallee mark = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      kMark, FunctionType::get(builder.getVoidTy(), true));
  builder.CreateCall(mark, operands);
}

void add_marks(Function& function) {
  const bool library = is_library_code(function);
  SmallPtrSet<const Instruction*, 8> copies;
  for (Instruction* instruction : instructions_of(function)) {
    std::optional<PlainAccess> access = plain_access(*instruction);
    if (!access || instruction->isAtomic() || instruction->isVolatile() ||
        copies.contains(instruction) || sets_nothing(*instruction))
      continue;
    if (StoreInst* store = library && !is_private(access->from ? access->from : access->to)
                               ? store_that_copies(*instruction)
                               : nullptr) {
      instruction->moveBefore(store->getIterator());
      access->to = store->getPointerOperand();
      copies.insert(store);
    }
    drop_private_sides(*access);
    Builder builder(instruction);
    emit_mark(builder, *access);
  }
}

void settle_marks(Function& function) {
  for (bool changed = true; std::exchange(changed, false);) {
    promote_locals(function);
    for (Instruction* instruction : instructions_of(function)) {
      std::optional<PlainAccess> access = marked_access(*instruction);
      if (!access || !drop_private_sides(*access)) continue;
      Builder builder(instruction);
      emit_mark(builder, *access);
      instruction->eraseFromParent();
      changed = true;
    }
  }
}

std::optional<PlainAccess> marked_access(Instruction& instruction) {
  if (callee_name(instruction) != kMark) return std::nullopt;
  const uint64_t flags = cast<ConstantInt>(instruction.getOperand(0))->getZExtValue();
  PlainAccess access{.size = instruction.getOperand(1), .nontemporal = (flags & kNontemporal) != 0};
  unsigned next = 2;
  if ((flags & kFrom) != 0) access.from = instruction.getOperand(next++);
  if ((flags & kTo) != 0) access.to = instruction.getOperand(next++);
  if ((flags & kValue) != 0) access.value = instruction.getOperand(next);
  return access;
}

}  // namespace fenceline::compiler
