#include "sim/compiler/host/host_pass.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/atomics.h"
#include "sim/compiler/host/economy.h"
#include "sim/compiler/host/library_buffers.h"
#include "sim/compiler/host/library_calls.h"
#include "sim/compiler/host/objects.h"
#include "sim/compiler/host/symbols.h"
#include "sim/compiler/host/waits.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/masked_access.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/tracking.h"
#include "sim/compiler/taints/twins.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Wrappers whose insides must be seen together with the user's line and loop.
bool must_inline(const Function& function) {
  constexpr std::array kParts{"__device_stub__", "St11this_thread", "St13__atomic_base",
                              "St6atomicI",      "St11atomic_flag", "St6chrono",
                              "St10lock_guard",  "St5mutex"};
  return any_of(kParts, [&](StringRef part) { return function.getName().contains(part); });
}

// LLVM says that cache hints and monitors write, only so that they stay in their place.
bool is_x86_write(const CallBase& call) {
  constexpr std::array kHints{"clflush", "clwb", "cldemote", "monitor", "prefetch", "ldmxcsr"};
  const StringRef name = callee_name(call);
  return name.starts_with("llvm.x86.") && call.mayWriteToMemory() &&
         none_of(kHints, [&](StringRef hint) { return name.contains(hint); });
}

StoreInst* set_call_site(Builder& builder, Value* site) {
  return store_own(builder, site, port_field(builder, offsetof(abi::Port, call_site)));
}

// The optimiser takes it that these read nothing of the program's, but the runtime's read the call
// site.
bool is_allocator(StringRef name) {
  return name.ends_with("alloc") || name == "free" || name.starts_with("_Zn") ||
         name.starts_with("_Zd");
}

// Lets a failing exit status be reported at the return statement that chose it.
void note_returns_of_main(Unit& unit, Function& main) {
  for (Instruction* instruction : instructions_of(main)) {
    if (!isa<ReturnInst>(instruction) || instruction->getNumOperands() == 0) continue;
    Builder builder(instruction);
    auto* load = dyn_cast<LoadInst>(instruction->getOperand(0));
    auto* slot = load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
    if (!slot || slot != &main.front().front()) {
      set_call_site(builder, unit.emit_site(builder, {.op = Op::kCall}));
      continue;
    }
    AllocaInst* chosen = Builder(slot).CreateAlloca(builder.getInt32Ty());
    for (User* user : slot->users()) {
      if (!isa<StoreInst>(user)) continue;
      Builder at_return(cast<Instruction>(user));
      at_return.CreateStore(unit.emit_site(at_return, {.op = Op::kCall}), chosen);
    }
    set_call_site(builder, builder.CreateLoad(builder.getInt32Ty(), chosen));
  }
  // Constructors of globals have run by now. Their last call must not be taken for one of main's.
  Builder at_start(&*main.front().getFirstNonPHIOrDbgOrAlloca());
  set_call_site(at_start, at_start.getInt32(raw(kNoSite)));
}

// The optimiser must not rely on them, because the program may have been written for
// -fno-strict-aliasing.
void drop_type_tags(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    instruction->setMetadata(LLVMContext::MD_tbaa, nullptr);
    instruction->setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
  }
}

class FunctionPass {
 public:
  FunctionPass(Unit& unit, Function& function) : unit_(unit), function_(function) {}

  void run() {
    drop_type_tags(function_);
    for (const Instruction& local : function_.getEntryBlock()) {
      if (isa<AllocaInst>(local) && !PointerMayBeCaptured(&local, true, true))
        unshared_.insert(&local);
    }
    for (Instruction* instruction : instructions_of(function_)) {
      lower_atomic(unit_, *instruction, Side::kHost,
                   [&](Builder& builder, Site site, Operands operands) {
                     return emit_atomic(builder, std::move(site), operands);
                   });
    }
    const std::vector<Instruction*> own = instructions_of(function_);
    const std::vector<WeakVH> surviving(own.begin(), own.end());
    add_host_back_edges(unit_, function_);
    for (Value* value : surviving) {
      auto* instruction = cast_or_null<Instruction>(value);
      if (!instruction) continue;
      if (const auto access = plain_access(*instruction)) {
        check(*instruction, *access);
      } else if (auto* call = dyn_cast<CallBase>(instruction)) {
        instrument_call(*call);
      }
    }
  }

 private:
  Value* emit_atomic(Builder& builder, Site site, Operands operands) {
    const bool fence = site.op == Op::kFence;
    Value* id = unit_.emit_site(builder, std::move(site));
    if (fence) return call_hook(builder, "fenceline_host_fence", builder.getVoidTy(), {id});
    const auto given = [&](Value* operand) { return operand ? operand : builder.getInt64(0); };
    return call_hook(builder, "fenceline_host_atomic", builder.getInt64Ty(),
                     {id, operands.address, given(operands.value), given(operands.compare)});
  }

  // hipHostRegister can turn a global, or a local whose address is passed on, into HIP memory.
  bool may_be_hip_memory(const Value* pointer) const {
    if (!pointer || pointer->getType()->getPointerAddressSpace() != 0) return false;
    const Value* object = getUnderlyingObject(pointer, 0);
    const auto* global = dyn_cast<GlobalVariable>(object);
    return !unshared_.contains(object) && !isa<Function>(object) &&
           (!global || !global->isConstant());
  }

  void check(Instruction& instruction, const PlainAccess& access) {
    if (!may_be_hip_memory(access.from) && !may_be_hip_memory(access.to)) return;
    Builder builder(&instruction);
    emit_check(builder, "fenceline_host_",
               unit_.emit_site(builder, {.tallies = is_tally(instruction)}), access);
  }

  void instrument_call(CallBase& call) {
    const StringRef name = callee_name(call);
    report_if_unknown(call);
    if (is_x86_write(call)) return note_escapes(call);
    if (call.isInlineAsm() || name.starts_with("llvm.") || name.starts_with("fenceline_host_"))
      return;
    if (unit_.has_user_frame(call.getDebugLoc())) {
      Builder builder(&call);
      set_call_site(builder,
                    unit_.emit_site(builder, {.op = Op::kCall, .result_ignored = call.use_empty()}))
          ->setVolatile(is_allocator(name));
    }
    const std::vector<PlainAccess> accesses = library_accesses(call);
    for (const PlainAccess& access : accesses) check(call, access);
    if (!accesses.empty()) return;
    const Function* callee = call.getCalledFunction();
    if (!callee || !callee->isDeclaration() || is_hip_call(name) || is_communication_call(name) ||
        name.starts_with("_Zd"))
      return;
    note_escapes(call);
  }

  // What the callee does with its pointers is not seen, so their memory counts as written.
  void note_escapes(CallBase& call) {
    for (Value* argument : call.args()) {
      if (!argument->getType()->isPointerTy() || !may_be_hip_memory(argument)) continue;
      Builder builder(&call);

      call_hook(builder, "fenceline_host_escape", builder.getVoidTy(), {argument});
    }
  }

  Unit& unit_;
  Function& function_;
  SmallPtrSet<const Value*, 16> unshared_;  // Locals whose address goes nowhere.
};

}  // namespace

void instrument_host(Unit& unit, Module& host) {
  list_named_kernels(unit, host);
  redirect_host_symbols(unit, host);
  for (Function& function : host) {
    if (function.isDeclaration()) continue;
    if (function.getName() == "main") note_returns_of_main(unit, function);
    if (!must_inline(function) || function.hasOptNone()) continue;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  inline_small_functions(host);
  for (Function& function : host) {
    // A library's own copy of such a function is the one that gets called.
    if (function.hasAvailableExternallyLinkage()) function.deleteBody();
  }
  for (Function* function : definitions_in(host)) {
    expand_masked_accesses(*function);
    promote_locals(*function);
  }
  const std::vector<WeakVH> copied = find_copied_objects(host);
  for (Function* function : definitions_in(host)) FunctionPass(unit, *function).run();
  announce_objects(unit, host, copied);
  refuse_missing_hip_calls(unit, host);
  std::vector<std::pair<Function*, bool>> twins;
  for (Function* function : definitions_in(host))
    twins.emplace_back(make_twin(*function), function->getName() == "main");
  for (const auto& [twin, is_main] : twins) {
    if (twin) track_unwritten(unit, *twin, Side::kHost, is_main);
  }
  for (Function* function : definitions_in(host)) mark_instrumented(*function);
  spare_the_optimiser(host);
}

}  // namespace fenceline::compiler
