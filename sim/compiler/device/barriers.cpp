#include "sim/compiler/device/barriers.h"

#include "sim/compiler/atomics.h"
#include "sim/compiler/builtins/intrinsics.h"
#include "sim/compiler/builtins/lds_loads.h"
#include "sim/compiler/device/suspension.h"
#include "sim/compiler/driver/target.h"
#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/notes.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kWait = "fenceline.wait";
constexpr uint32_t kAllInFlight = 63;  // The highest vmcnt.
constexpr const char* kWriteBack = "fenceline.write_back";

// __atomic_work_item_fence(flags, order, scope). Every such fence covers all address spaces.
void lower_fence_call(BuiltinCall& call) {
  const auto* order = dyn_cast<ConstantInt>(call[1]);
  const auto* scope = dyn_cast<ConstantInt>(call[2]);
  constexpr std::array kScopes{Scope::kThread, Scope::kWorkgroup, Scope::kAgent, Scope::kSystem,
                               Scope::kWavefront};
  constexpr std::array kOrders{AtomicOrdering::Acquire, AtomicOrdering::Acquire,
                               AtomicOrdering::Release, AtomicOrdering::AcquireRelease,
                               AtomicOrdering::SequentiallyConsistent};
  if (!order || !scope || order->getZExtValue() > kOrders.size() ||
      scope->getZExtValue() >= kScopes.size()) {
    call.refuse("a fence whose order or scope is not a constant");
  } else if (!order->isZero()) {
    call.CreateFence(kOrders[order->getZExtValue() - 1],
                     scope_id(call.getContext(), kScopes[scope->getZExtValue()]));
  }
  call.call.eraseFromParent();
}

uint64_t literal(const Instruction& call, unsigned index) {
  return cast<ConstantInt>(call.getOperand(index))->getZExtValue();
}

// LLVM counts fences and hints as accesses too, only to keep them in their places.
bool may_access_memory(const Instruction& instruction) {
  return instruction.mayReadOrWriteMemory() && !isa<FenceInst>(instruction) &&
         !is_hint(instruction) && callee_name(instruction) != "llvm.amdgcn.wave.barrier";
}

// The waits that stand next to the instruction, with no access between.
Waits waits_beside(Instruction& instruction, bool before) {
  Waits waits;
  for (Instruction* next = &instruction;
       (next = before ? next->getPrevNode() : next->getNextNode()) != nullptr;) {
    if (callee_name(*next) == kWait) {
      waits.stores |= literal(*next, 0) != 0;
      waits.lds |= literal(*next, 1) != 0;
    } else if (may_access_memory(*next)) {
      break;
    }
  }
  return waits;
}

enum class Covers : uint8_t { kOther, kLds, kAll };

Covers coverage_of(const Instruction* instruction, AtomicOrdering ordering) {
  const auto* fence = dyn_cast_or_null<FenceInst>(instruction);
  if (!fence || fence->getOrdering() != ordering || scope_of(*fence) != Scope::kWorkgroup)
    return Covers::kOther;
  const MDNode* tag = fence->getMetadata(LLVMContext::MD_mmra);
  if (!tag) return Covers::kAll;
  const auto* space = tag->getNumOperands() == 2 ? dyn_cast<MDString>(tag->getOperand(1)) : nullptr;
  return space && space->getString() == "local" ? Covers::kLds : Covers::kOther;
}

// A workgroup fence compiles to nothing but a wait, so a wait for everything counts as that fence.
// RDNA would also need its first-level cache invalidated.
void lower_barrier(Unit& unit, Instruction& barrier, bool has_lds_loads) {
  Instruction* before = barrier.getPrevNode();
  Instruction* after = barrier.getNextNode();
  const Covers release = coverage_of(before, AtomicOrdering::Release);
  const Covers fences =
      release == coverage_of(after, AtomicOrdering::Acquire) ? release : Covers::kOther;
  const Waits waits = waits_beside(barrier, true);
  const bool fenced =
      fences == Covers::kAll || (waits.lds && waits.stores && !is_rdna(unit.manifest.target));
  Builder builder(&barrier);
  if (fences == Covers::kLds) emit_wait(builder, {.lds = true});
  if (fences == Covers::kLds && has_lds_loads)
    emit_compiler_wait(unit, builder, CompilerWait::kAtRelease);
  emit_suspension(unit, builder, {.op = Op::kBarrier, .fenced = fenced});
  barrier.eraseFromParent();
  if (fences == Covers::kOther) return;
  before->eraseFromParent();
  after->eraseFromParent();
}

// It is a release only once it has been waited for.
void lower_write_back(Instruction& write_back) {
  if (waits_beside(write_back, false).stores) {
    Builder(&write_back)
        .CreateFence(AtomicOrdering::Release,
                     scope_id(write_back.getContext(), static_cast<Scope>(literal(write_back, 0))));
  }
  write_back.eraseFromParent();
}

void for_each_call(Function& function, StringRef callee, function_ref<void(CallInst&)> visit) {
  std::vector<Instruction*> calls = instructions_of(function);
  std::erase_if(calls, [&](const Instruction* one) { return callee_name(*one) != callee; });
  for (Instruction* call : calls) visit(*cast<CallInst>(call));
}

}  // namespace

Waits decode_waits(const Unit& unit, uint64_t operand) {
  const std::string& target = unit.manifest.target;
  constexpr uint64_t kVmcnt = 0xc00f;
  uint64_t lgkmcnt = 0xf00;
  if (is_rdna(target)) lgkmcnt = target.starts_with("gfx10") ? 0x3f00 : 0x3f0;
  const uint32_t vmcnt = is_rdna(target) && !target.starts_with("gfx10")
                             ? operand >> 10 & 63
                             : (operand & 15) | (operand >> 14 & 3) << 4;
  return {.stores = vmcnt_covers_stores(target) && (operand & kVmcnt) == 0,
          .lds = (operand & lgkmcnt) == 0,
          .vmcnt = vmcnt};
}

void emit_wait(Builder& builder, Waits waits) {
  if (waits.vmcnt) emit_note(builder, TaintNote::kWait, builder.getInt32(*waits.vmcnt));
  call_hook(builder, kWait, builder.getVoidTy(),
            {builder.getInt1(waits.stores), builder.getInt1(waits.lds),
             builder.getInt64(waits.vmcnt.value_or(kAllInFlight))});
}

void emit_write_back(Builder& builder, Scope scope) {
  call_hook(builder, kWriteBack, builder.getVoidTy(), {builder.getInt8(raw(scope))});
}

void lower_barriers_and_waits(Unit& unit, Function& function) {
  const bool has_lds_loads = loads_to_lds(function);
  for_each_call(function, "__atomic_work_item_fence", [&](CallInst& plain) {
    BuiltinCall call(unit, plain);
    lower_fence_call(call);
  });
  for_each_call(function, "llvm.amdgcn.s.waitcnt", [&](CallInst& call) {
    Builder builder(&call);
    emit_wait(builder, decode_waits(unit, literal(call, 0)));
    call.eraseFromParent();
  });
  for_each_call(function, kWriteBack, lower_write_back);
  for_each_call(function, "llvm.amdgcn.s.barrier",
                [&](CallInst& call) { lower_barrier(unit, call, has_lds_loads); });
  for_each_call(function, kWait, [&](CallInst& call) {
    Builder builder(&call);
    if (has_lds_loads && literal(call, 2) < kAllInFlight)
      emit_suspension(unit, builder, {.op = Op::kWaitForLoads}, {.value = call.getOperand(2)});
    if (literal(call, 1) != 0)
      store_own(builder, builder.getInt8(0), lane_field(builder, offsetof(abi::Lane, lds_pending)));
    if (literal(call, 0) != 0 && is_kernel(function)) {
      emit_suspension(unit, builder, {.op = Op::kWaitForStores});
    } else if (literal(call, 0) != 0) {
      call_hook(builder, "fenceline_wait_for_stores", builder.getVoidTy(),
                {unit.emit_site(builder, {.op = Op::kWaitForStores})});
    }
    call.eraseFromParent();
  });
}

}  // namespace fenceline::compiler
