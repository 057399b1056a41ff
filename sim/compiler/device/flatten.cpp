#include "sim/compiler/device/flatten.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>

#include "sim/compiler/builtins/intrinsics.h"
#include "sim/compiler/device/marks.h"
#include "sim/compiler/llvm_passes.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

class Flattener {
 public:
  // Works from the leaves up, so that each function is simplified once.
  void flatten(Function& function) {
    if (function.isDeclaration() || !visited_.insert(&function).second) return;
    active_.insert(&function);
    add_marks(function);
    inline_calls(function);
    do {
      settle_marks(function);
    } while (inline_calls(function));  // A function pointer may have become a constant.
    active_.erase(&function);
  }

 private:
  bool inline_calls(Function& caller) {
    bool changed = false;
    for (Instruction* instruction : instructions_of(caller)) {
      auto* call = dyn_cast<CallInst>(instruction);
      Function* callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isDeclaration()) continue;
      if (active_.contains(callee)) recursive_.insert(callee);
      flatten(*callee);
      if (recursive_.contains(callee)) continue;
      InlineFunctionInfo info;
      changed |= InlineFunction(*call, info, false, nullptr, false).isSuccess();
    }
    return changed;
  }

  std::set<Function*> visited_;
  std::set<Function*> active_;
  std::set<Function*> recursive_;
};

void internalize(Module& module) {
  removeFromUsedLists(module, [](Constant*) { return true; });
  for (GlobalObject& object : module.global_objects()) object.setComdat(nullptr);
  module.getComdatSymbolTable().clear();
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (Function& function : module) {
    if (is_builtin(function.getName())) function.deleteBody();
    if (function.isDeclaration()) continue;
    function.setLinkage(is_kernel(function) ? GlobalValue::ExternalLinkage
                                            : GlobalValue::InternalLinkage);
  }
  // The host may name a variable that no kernel uses.
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() &&
        (!variable.isConstant() || variable.isExternallyInitialized())) {
      variable.setLinkage(GlobalValue::ExternalLinkage);
    }
  }
}

}  // namespace

void flatten(Module& module) {
  internalize(module);
  remove_unused_globals(module);
  Flattener flattener;
  for (Function& function : module) flattener.flatten(function);
  remove_unused_globals(module);
}

}  // namespace fenceline::compiler
