#include "sim/compiler/device/globals.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using Globals = std::vector<GlobalVariable*>;

uint64_t size_of(const GlobalVariable& global) {
  return global.getParent()->getDataLayout().getTypeAllocSize(global.getValueType());
}

bool used_in(const GlobalVariable& global, function_ref<bool(const Function&)> test) {
  return any_of(global.users(), [&](const User* user) {
    const auto* instruction = dyn_cast<Instruction>(user);
    return instruction && test(*instruction->getFunction());
  });
}

bool calls_helper(Function& function) {
  return any_of(instructions_of(function), [](const Instruction* instruction) {
    const auto* call = dyn_cast<CallInst>(instruction);
    return call && !call->isInlineAsm() &&
           (!call->getCalledFunction() || !call->getCalledFunction()->isDeclaration());
  });
}

// Every `extern __shared__` array is the one dynamic variable, which follows the static ones.
size_t index_in(const Globals& shared, const GlobalVariable* global) {
  if (!global->isDeclaration()) return find(shared, global) - shared.begin();
  return count_if(shared, [](const GlobalVariable* one) { return !one->isDeclaration(); });
}

uint32_t offset_in_window(const Globals& shared, size_t index) {
  uint64_t offset = abi::kLdsGap;
  for (size_t i = 0; i < index; ++i)
    offset = alignTo(offset + size_of(*shared[i]) + abi::kLdsGap, 256);
  return offset;
}

// Calls back with the offset of each pointer in `value` that is derived from a global variable.
void for_each_pointer(const Constant& value, uint64_t offset, const DataLayout& layout,
                      function_ref<void(uint64_t, const GlobalVariable&)> visit) {
  if (const auto* aggregate = dyn_cast<ConstantAggregate>(&value)) {
    for (unsigned i = 0; i < aggregate->getNumOperands(); ++i) {
      for_each_pointer(*aggregate->getOperand(i),
                       offset + element_offset(layout, value.getType(), i), layout, visit);
    }
  } else if (const auto* target = dyn_cast<GlobalVariable>(getUnderlyingObject(&value, 0))) {
    visit(offset, *target);
  }
}

}  // namespace

DeviceGlobals::DeviceGlobals(Unit& unit, Module& module) : unit_(unit), module_(module) {
  for (GlobalVariable& global : make_early_inc_range(module.globals())) {
    global.removeDeadConstantUsers();
    const bool has_value = global.hasInitializer() && !isa<UndefValue>(global.getInitializer());
    if (global.use_empty() && (!has_value || global.getName().starts_with("__hip_cuid") ||
                               global.getName().starts_with("__oclc_"))) {
      global.eraseFromParent();
    } else if (global.getAddressSpace() == kSharedSpace) {
      shared_.push_back(&global);
    } else if (global.isConstant() && has_value && !global.isExternallyInitialized()) {
      constants_.push_back(&global);
    } else {
      variables_.push_back(&global);
    }
  }
  // A constant that points to a variable differs between GPUs, so it is a variable too.
  const auto points_to_variable = [&](const GlobalVariable* constant) {
    bool found = false;
    for_each_pointer(
        *constant->getInitializer(), 0, module.getDataLayout(),
        [&](uint64_t, const GlobalVariable& to) { found |= is_contained(variables_, &to); });
    return found;
  };
  for (auto next = find_if(constants_, points_to_variable); next != constants_.end();
       next = find_if(constants_, points_to_variable)) {
    (*next)->setExternallyInitialized(true);
    variables_.push_back(*next);
    constants_.erase(next);
  }

  expand_constants(nullptr);
  copy_if(shared_, std::back_inserter(shared_in_helpers_), [](const GlobalVariable* global) {
    return !global->isDeclaration() && used_in(*global, std::not_fn(is_kernel));
  });
}

void DeviceGlobals::expand_constants(Function* function) const {
  SmallVector<Constant*> rebound(shared_.begin(), shared_.end());
  append_range(rebound, variables_);
  convertUsersOfConstantsToInstructions(rebound, function);
}

Globals DeviceGlobals::shared_in(Function& function) const {
  Globals shared;
  if (!is_kernel(function) || calls_helper(function)) shared = shared_in_helpers_;
  if (!is_kernel(function)) return shared;
  for (const bool dynamic : {false, true}) {
    for (GlobalVariable* global : shared_) {
      if (global->isDeclaration() == dynamic && !is_contained(shared, global) &&
          used_in(*global, [&](const Function& user) { return &user == &function; })) {
        shared.push_back(global);
      }
    }
  }
  return shared;
}

void DeviceGlobals::describe_shared(Function& kernel, KernelInfo& info) const {
  const Globals shared = shared_in(kernel);
  for (size_t i = 0; i < shared.size() && index_in(shared, shared[i]) == i; ++i) {
    const auto size = static_cast<uint32_t>(size_of(*shared[i]));
    info.shared_variables.push_back({readable_name(shared[i]->getName()),
                                     offset_in_window(shared, i), size, shared[i]->isDeclaration(),
                                     unit_.types.of(*shared[i])});
    info.static_lds = alignTo(info.static_lds, shared[i]->getAlign().valueOrOne()) + size;
  }
}

void DeviceGlobals::rebind(Function& function) const {
  const Globals shared = shared_in(function);
  Builder builder(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  for (GlobalVariable* global : concat<GlobalVariable* const>(shared_, variables_)) {
    if (!used_in(*global, [&](const Function& user) { return &user == &function; })) continue;
    Value* address = nullptr;
    if (is_contained(shared, global)) {
      // An instruction, not a constant, so that casts of it stay where they can be found.
      address = builder.CreateFreeze(
          builder.getInt32(offset_in_window(shared, index_in(shared, global))));
    } else if (global->isDeclaration()) {
      builder.SetCurrentDebugLocation(cast<Instruction>(global->user_back())->getDebugLoc());
      unit_.emit_unsupported(builder, "the extern variable " + readable_name(global->getName()) +
                                          " in " + readable_name(function.getName()));
      builder.SetCurrentDebugLocation({});
      address = builder.getInt64(0);
    } else {
      Value* table = load_own(builder, builder.getPtrTy(),
                              workgroup_field(builder, offsetof(abi::Workgroup, variables)));
      const size_t index = find(variables_, global) - variables_.begin();
      address = load_own(builder, builder.getInt64Ty(),
                         builder.CreateConstGEP1_64(builder.getInt64Ty(), table, index));
    }
    global->replaceUsesWithIf(builder.CreateIntToPtr(address, global->getType()), [&](Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user && user->getFunction() == &function;
    });
  }
}

void DeviceGlobals::finish(DeviceSymbols& symbols) {
  for (const GlobalVariable* global : variables_) {
    VariableInfo info{global->getName().str(), readable_name(global->getName()), size_of(*global)};
    info.type = unit_.types.of(*global);
    if (global->hasInitializer()) {
      for_each_pointer(*global->getInitializer(), 0, module_.getDataLayout(),
                       [&](uint64_t offset, const GlobalVariable& target) {
                         const auto index =
                             static_cast<uint32_t>(find(variables_, &target) - variables_.begin());
                         if (index < variables_.size()) info.relocations.push_back({offset, index});
                       });
    }
    unit_.manifest.variables.push_back(std::move(info));
  }
  // What is left of each pointer in an image is its offset from the target.
  for (GlobalVariable* global : concat<GlobalVariable*>(shared_, variables_)) {
    global->replaceAllUsesWith(ConstantPointerNull::get(global->getType()));
  }
  const auto publish = [&](GlobalVariable& global, std::vector<std::string>& names) {
    global.setName("fenceline.data");
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    global.eraseMetadata(LLVMContext::MD_dbg);
    names.push_back(global.getName().str());
  };
  for (GlobalVariable* global : variables_) {
    if (global->hasInitializer() && !global->getInitializer()->isNullValue() &&
        !isa<UndefValue>(global->getInitializer())) {
      publish(*global, symbols.variable_images);
    } else {
      symbols.variable_images.emplace_back();
      global->eraseFromParent();
    }
  }
  for (GlobalVariable* global : constants_) {
    unit_.manifest.constant_sizes.push_back(size_of(*global));
    publish(*global, symbols.constants);
  }
  for (GlobalVariable* global : shared_) global->eraseFromParent();
}

void share_casts_of_variables(Function& function) {
  std::map<std::pair<Value*, Type*>, Instruction*> casts;
  for (Instruction* one : instructions_of(function)) {
    if (!isa<AddrSpaceCastInst>(one) || !isa<GlobalVariable>(one->getOperand(0))) continue;
    const auto [first, is_new] = casts.try_emplace({one->getOperand(0), one->getType()}, one);
    if (!is_new) {
      replace(*one, first->second);
    } else if (!one->getParent()->isEntryBlock()) {
      one->moveBefore(function.front().getFirstNonPHIOrDbgOrAlloca());
      one->dropLocation();
    }
  }
}

int32_t shared_variable_of(const Value* pointer, const Globals& shared) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  const auto* global = objects.size() == 1 ? dyn_cast<GlobalVariable>(objects.front()) : nullptr;
  return is_contained(shared, global) ? static_cast<int32_t>(index_in(shared, global)) : -1;
}

}  // namespace fenceline::compiler
