#include "sim/compiler/host/symbols.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include "sim/abi/exported_name.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

void redirect(Module& host, StringRef from, StringRef to) {
  if (Function* function = host.getFunction(from)) function->setName(to);
}

bool is_provided(StringRef name) {
  return is_hip_call(name) || is_communication_call(name) || name.starts_with("hsa_") ||
         name.starts_with("omp_") || name.starts_with("__kmpc_") || name.starts_with("__tgt_");
}

// OpenMP's flush is a fence, and the runtime sees only those that are instructions.
void lower_flushes(Module& host) {
  Function* flush = host.getFunction("__kmpc_flush");
  if (!flush) return;
  for (User* user : make_early_inc_range(flush->users())) {
    auto* call = cast<Instruction>(user);
    Builder(call).CreateFence(AtomicOrdering::SequentiallyConsistent);
    call->eraseFromParent();
  }
}

// With -fgpu-default-stream=per-thread, HIP's headers add a suffix to the calls that use a stream.
void note_per_thread_stream(Unit& unit, Module& host) {
  for (Function& function : make_early_inc_range(host)) {
    StringRef name = function.getName();
    if (!function.isDeclaration() || !is_hip_call(name) || !name.consume_back("_spt")) continue;
    unit.manifest.per_thread_stream = true;
    function.replaceAllUsesWith(
        host.getOrInsertFunction(name, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
}

// A pointer to a missing function would be null, so the program gets one to a function that calls
// it.
void call_through_wrapper(Function& function) {
  Function* wrapper =
      Function::Create(function.getFunctionType(), GlobalValue::LinkOnceODRLinkage,
                       "fenceline.checked." + function.getName(), function.getParent());
  wrapper->setAttributes(function.getAttributes());
  wrapper->setVisibility(GlobalValue::HiddenVisibility);
  function.replaceUsesWithIf(wrapper, [](Use& use) {
    const auto* call = dyn_cast<CallBase>(use.getUser());
    return !call || !call->isCallee(&use);
  });
  Builder builder(BasicBlock::Create(function.getContext(), "", wrapper));
  CallInst* call =
      builder.CreateCall(&function, SmallVector<Value*>(make_pointer_range(wrapper->args())));
  call->setAttributes(function.getAttributes());
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

// The guard's first byte is set by an atomic, because the fast path reads it with one.
void redirect_static_guards(Module& host) {
  if (Function* release = host.getFunction("__cxa_guard_release")) {
    for (User* user : release->users()) {
      Builder builder(cast<Instruction>(user));
      builder.CreateAlignedStore(builder.getInt8(1), user->getOperand(0), Align(1))
          ->setAtomic(AtomicOrdering::Release);
    }
  }
  redirect(host, "__cxa_guard_acquire", "fenceline_guard_acquire");
  redirect(host, "__cxa_guard_release", "fenceline_guard_release");
  redirect(host, "__cxa_guard_abort", "fenceline_guard_abort");
}

}  // namespace

bool is_hip_call(StringRef name) {
  name.consume_front("__");
  return name.consume_front("hip") && !name.empty() && (isUpper(name.front()) || name == "_init");
}

bool is_communication_call(StringRef name) {
  return (name.consume_front("MPI_") || name.consume_front("nccl")) && !name.empty() &&
         isUpper(name.front());
}

// A kernel is a variable on the host, which its stub passes on. Registering it is no use of it.
void list_named_kernels(Unit& unit, const Module& host) {
  const auto is_used = [](const GlobalValue& value) {
    return any_of(value.users(), [&](const User* user) {
      const auto* instruction = dyn_cast<Instruction>(user);
      const StringRef caller = instruction ? instruction->getFunction()->getName() : "";
      return instruction
                 ? !caller.contains("__device_stub__") && !caller.starts_with("__hip_register")
                 : !isa<Function>(value);
    });
  };
  for (const GlobalVariable& handle : host.globals()) {
    const auto* stub =
        handle.hasInitializer() ? dyn_cast<Function>(handle.getInitializer()) : nullptr;
    if (stub ? is_used(*stub) || is_used(handle) : handle.isDeclaration() && handle.isConstant())
      unit.manifest.named_kernels.push_back(handle.getName().str());
  }
}

void redirect_host_symbols(Unit& unit, Module& host) {
  note_per_thread_stream(unit, host);
  redirect_static_guards(host);
  lower_flushes(host);
  redirect(host, "_ZNSt13random_device9_M_getvalEv", "fenceline_random_device");
}

void refuse_missing_hip_calls(Unit& unit, Module& host) {
  for (Function& function : host) {
    const StringRef name = function.getName();
    if (!function.isDeclaration() || !is_provided(name)) continue;
    if (function.hasAddressTaken() && !function.isVarArg()) call_through_wrapper(function);
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = dyn_cast<CallBase>(user);
      if (!call || call->getCalledOperand() != &function) continue;
      Builder builder(call);
      function.setLinkage(GlobalValue::ExternalWeakLinkage);
      enter_rare_branch(builder, builder.CreateIsNull(&function));
      call_hook(builder, "fenceline_host_unsupported", builder.getVoidTy(),
                {unit.emit_site(builder, {.op = Op::kHipCall, .text = name.str()})});
    }
    function.setName(abi::exported_name(name));
  }
}

}  // namespace fenceline::compiler
