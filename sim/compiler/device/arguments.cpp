#include "sim/compiler/device/arguments.h"

#include <llvm/IR/IntrinsicInst.h>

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

}  // namespace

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
