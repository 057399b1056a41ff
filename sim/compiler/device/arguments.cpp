#include "sim/compiler/device/arguments.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/device/suspension.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/unit.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool is_only_read(const Value& pointer, const MemCpyInst& initializer) {
  return all_of(pointer.uses(), [&](const Use& use) {
    const User* user = use.getUser();
    if (isa<AddrSpaceCastInst, GetElementPtrInst>(user)) return is_only_read(*user, initializer);
    const auto* copy = dyn_cast<MemTransferInst>(user);
    return isa<LoadInst>(user) || user == &initializer ||
           (copy && &use == &copy->getRawSourceUse());
  });
}

const Value* written_pointer(Instruction& instruction) {
  if (const std::optional<PlainAccess> access = plain_access(instruction)) return access->to;
  const auto* address =
      suspension_site(instruction) ? dyn_cast<PtrToIntInst>(instruction.getOperand(1)) : nullptr;
  return address ? address->getPointerOperand() : nullptr;
}

void note_written(const Value* object, const DataLayout& layout, std::vector<uint64_t>& words) {
  constexpr int64_t kWordBytes = 8;
  if (const auto* argument = dyn_cast<llvm::Argument>(object)) words[argument->getArgNo()] |= 1;
  const auto* load = dyn_cast<LoadInst>(object);
  const auto* whole =
      load ? dyn_cast<llvm::Argument>(getUnderlyingObject(load->getPointerOperand(), 0)) : nullptr;
  if (!whole || !whole->hasByRefAttr()) return;
  int64_t offset = 0;
  const bool is_fixed =
      GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout) == whole;
  const uint64_t word = offset / kWordBytes;
  words[whole->getArgNo()] |= is_fixed && word < 64 ? uint64_t{1} << word : ~uint64_t{0};
}

}  // namespace

void expose_pointer_arguments(Function& kernel) {
  for (Instruction* instruction : instructions_of(kernel)) {
    const auto* number = isa<IntToPtrInst>(instruction)
                             ? dyn_cast<PtrToIntInst>(instruction->getOperand(0))
                             : nullptr;
    auto* argument = number ? dyn_cast<llvm::Argument>(number->getOperand(0)) : nullptr;
    if (!argument || !in_space(argument->getType(), kGlobalSpace) ||
        !in_space(instruction->getType(), 0))
      continue;
    Builder builder(instruction);
    replace(*instruction, builder.CreateAddrSpaceCast(argument, instruction->getType()));
  }
}

std::vector<uint64_t> written_words_of(Function& kernel) {
  std::vector<uint64_t> words(kernel.arg_size());
  for (Instruction* instruction : instructions_of(kernel)) {
    SmallVector<const Value*> objects;
    if (const Value* pointer = written_pointer(*instruction))
      getUnderlyingObjects(pointer, objects, nullptr, 0);
    for (const Value* object : objects) note_written(object, kernel.getDataLayout(), words);
  }
  return words;
}

void read_arguments_in_place(Function& kernel) {
  for (Instruction* instruction : instructions_of(kernel)) {
    auto* copy = dyn_cast<MemCpyInst>(instruction);
    if (!copy || copy->getParent() != &kernel.front()) continue;
    auto* local = dyn_cast<AllocaInst>(copy->getDest()->stripPointerCasts());
    auto* argument = dyn_cast<llvm::Argument>(copy->getSource());
    const auto* size = dyn_cast<ConstantInt>(copy->getLength());
    if (!local || !argument || !argument->hasByRefAttr() || !size ||

        local->getAllocationSize(kernel.getDataLayout()) !=
            TypeSize::getFixed(size->getZExtValue()) ||
        !is_only_read(*local, *copy))
      continue;
    copy->eraseFromParent();
    local->replaceAllUsesWith(Builder(local).CreateAddrSpaceCast(argument, local->getType()));
  }
}

}  // namespace fenceline::compiler
