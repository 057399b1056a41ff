#include "sim/compiler/host/objects.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sim/compiler/host/symbols.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Just after the runtime has started.
constexpr int kAnnouncePriority = 101;

// Announcing a local costs about as much as a malloc, so those that go nowhere near HIP are left
// out.
class Reach {
 public:
  explicit Reach(const Module& module) : library_(Triple(module.getTargetTriple())) {}

  // A buffer whose address is stored may turn up anywhere. Strings and iterators do that all the
  // time.
  bool may_be_copied(const Value& object, const Type* type) {
    while (type->isStructTy() && type->getStructNumElements() == 1)
      type = type->getStructElementType(0);
    SmallPtrSet<const Value*, 16> seen;
    return reaches_copy(object, !type->isStructTy() && !type->isPointerTy(), seen);
  }

 private:
  bool is_standard(const Function& function) const {
    LibFunc known{};
    StringRef name = function.getName();
    if (function.isIntrinsic() || library_.getLibFunc(name, known) || name.starts_with("__cxa_") ||
        name.starts_with("pthread_"))
      return true;
    if (!name.consume_front("_Z")) return false;
    name = name.ltrim("NK");
    return name.starts_with("S");
  }

  bool reaches_copy(const Value& pointer, bool is_buffer,
                    SmallPtrSetImpl<const Value*>& seen) const {
    return seen.insert(&pointer).second && any_of(pointer.uses(), [&](const Use& use) {
             const User* user = use.getUser();
             if (isa<GEPOperator, PHINode, SelectInst>(user))
               return reaches_copy(*user, is_buffer, seen);
             const auto* call = dyn_cast<CallBase>(user);
             if (!call) return is_buffer && isa<StoreInst>(user) && use.getOperandNo() == 0;
             const Function* callee = call->getCalledFunction();
             if (!callee || !call->isArgOperand(&use)) return !call->isInlineAsm();
             const StringRef name = callee->getName();
             if (is_hip_call(name)) return name.contains("Memcpy") || name.contains("HostRegister");
             if (callee->isDeclaration()) return !is_standard(*callee);
             return (call->getType()->isPointerTy() && reaches_copy(*call, is_buffer, seen)) ||
                    (use.getOperandNo() < callee->arg_size() &&
                     reaches_copy(*callee->getArg(use.getOperandNo()), is_buffer, seen));
           });
  }

  TargetLibraryInfoImpl library_;
};

void announce_local(Unit& unit, AllocaInst& local) {
  SmallVector<Instruction*> starts;
  SmallVector<Instruction*> ends;
  for (User* user : local.users()) {
    const auto* marker = dyn_cast<IntrinsicInst>(user);
    if (marker && marker->isLifetimeStartOrEnd())
      (marker->getIntrinsicID() == Intrinsic::lifetime_start ? starts : ends)
          .push_back(cast<Instruction>(user));
  }
  if (starts.empty()) {
    starts.push_back(local.isStaticAlloca() ? &*local.getParent()->getFirstNonPHIOrDbgOrAlloca()
                                            : local.getNextNode());
    const DominatorTree dominators(*local.getFunction());
    for (BasicBlock& block : *local.getFunction()) {
      Instruction* last = block.getTerminatingMustTailCall();
      if (!last) last = block.getTerminator();
      if (isa<ReturnInst, ResumeInst, CallInst>(last) && dominators.dominates(&local, last))
        ends.push_back(last);
    }
  }
  for (Instruction* start : starts) {
    Builder builder(start);
    Value* size = builder.CreateMul(
        to_bits(builder, local.getArraySize()),
        builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
    call_hook(builder, "fenceline_host_local", builder.getVoidTy(),
              {unit.emit_site(builder, {}), &local, size});
  }
  for (Instruction* end : ends) {
    Builder builder(end);
    call_hook(builder, "fenceline_host_local_end", builder.getVoidTy(),
              {unit.emit_site(builder, {}), &local});
  }
}

void announce_globals(Module& host, ArrayRef<GlobalVariable*> globals) {
  Builder builder(host.getContext());
  Function* announce = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                        GlobalValue::InternalLinkage, "fenceline.globals", host);
  builder.SetInsertPoint(BasicBlock::Create(host.getContext(), "", announce));
  for (GlobalVariable* global : globals) {
    global->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    call_hook(
        builder, "fenceline_host_global", builder.getVoidTy(),
        {global, builder.getInt64(host.getDataLayout().getTypeAllocSize(global->getValueType()))});
  }
  builder.CreateRetVoid();
  appendToGlobalCtors(host, announce, kAnnouncePriority);
}

}  // namespace

std::vector<WeakVH> find_copied_objects(Module& host) {
  Reach reach(host);
  std::vector<WeakVH> objects;
  for (GlobalVariable& global : host.globals()) {
    // A string literal may share its bytes with another.
    if (global.hasDefinitiveInitializer() && !global.isThreadLocal() && !global.hasSection() &&
        !global.hasPrivateLinkage() && !isa<UndefValue>(global.getInitializer()) &&
        reach.may_be_copied(global, global.getValueType()))
      objects.emplace_back(&global);
  }
  for (Function* function : definitions_in(host)) {
    for (Instruction* instruction : function->isPresplitCoroutine() ? std::vector<Instruction*>{}
                                                                    : instructions_of(*function)) {
      const auto* local = dyn_cast<AllocaInst>(instruction);
      if (local && reach.may_be_copied(*local, local->getAllocatedType()))
        objects.emplace_back(instruction);
    }
  }
  return objects;
}

void announce_objects(Unit& unit, Module& host, ArrayRef<WeakVH> objects) {
  std::vector<GlobalVariable*> globals;
  for (Value* object : objects) {
    if (auto* local = dyn_cast_or_null<AllocaInst>(object)) announce_local(unit, *local);
    if (auto* global = dyn_cast_or_null<GlobalVariable>(object)) globals.push_back(global);
  }
  if (!globals.empty()) announce_globals(host, globals);
}

}  // namespace fenceline::compiler
