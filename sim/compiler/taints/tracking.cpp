#include "sim/compiler/taints/tracking.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/compiler/host/library_buffers.h"
#include "sim/compiler/host/symbols.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/calls.h"
#include "sim/compiler/taints/choices.h"
#include "sim/compiler/taints/notes.h"
#include "sim/compiler/taints/twins.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr uint8_t kGarbageInLocals = 0xa7;

// Whether the runtime keeps taints for the memory of this load or store.
bool is_tracked_access(Instruction& access) {
  if (is_own(access)) return carries_values(access);
  const Value* pointer = getLoadStorePointerOperand(&access);
  const Value* object = getUnderlyingObject(pointer, 0);
  constexpr unsigned kFirstSegmentSpace = 256;
  return pointer->getType()->getPointerAddressSpace() < kFirstSegmentSpace &&
         !(isa<GlobalVariable, llvm::Argument>(object) && is_private(object));
}

// A call of the program's own code or of a library, as opposed to the runtime or an intrinsic.
bool is_program_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const StringRef name = callee_name(instruction);
  const auto* callee = call ? call->getCalledFunction() : nullptr;
  const bool of_runtime = callee && callee->isDeclaration() &&
                          (name.starts_with("fenceline") || name.starts_with("__ockl_") ||
                           is_hip_call(name) || is_communication_call(name));
  return call && !call->isInlineAsm() && !isa<IntrinsicInst>(call) && !is_own(*call) &&
         !is_arithmetic_call(*call) && !of_runtime;
}

// Code that follows an invoke needs a block that nothing else leads to.
void separate_normal_destinations(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (auto* invoke = dyn_cast<InvokeInst>(instruction)) SplitCriticalEdge(invoke, 0);
  }
  for (BasicBlock& block : function) {
    if (block.getSinglePredecessor()) FoldSingleEntryPHINodes(&block);
  }
}

Instruction* place_after(Instruction& instruction) {
  auto* invoke = dyn_cast<InvokeInst>(&instruction);
  return invoke ? &*invoke->getNormalDest()->getFirstInsertionPt() : instruction.getNextNode();
}

class Tracking {
 public:
  Tracking(Unit& unit, Function& function, Side side, bool is_main)
      : unit_(unit), function_(function), side_(side), is_main_(is_main) {}

  void run() {
    const std::vector<Instruction*> own = in_reverse_post_order(function_);
    find_tainted(own);
    if (!is_kernel(function_)) receive_arguments();
    for (Instruction* instruction : own) visit(*instruction);
    taints_.complete_phis();
    for (Instruction* instruction : own) {
      if (note_of(*instruction) == TaintNote::kUnsetLocal) replace_by_garbage(*instruction);
    }
  }

 private:
  TaintCalls before(Instruction& subject) { return {unit_, sites_, subject, &subject}; }
  TaintCalls after(Instruction& subject) { return {unit_, sites_, subject, place_after(subject)}; }

  // Most of what C++ moves about on the host is pointers, and garbage in one crashes by itself.
  bool follows(const Type* type) const { return side_ == Side::kDevice || !type->isPointerTy(); }

  // Whether it is an atomic or a lane operation, which the runtime follows taints through.
  bool moves_operands(Instruction& instruction) {
    const auto site = operation_site(instruction);
    if (!site) return false;
    const Op op = unit_[*site].op;
    return is_atomic(op) || (op >= Op::kBallot && op <= Op::kLoadToLds);
  }

  bool is_source(Instruction& instruction) {
    if (!follows(instruction.getType())) return false;
    if (isa<LoadInst>(instruction)) return is_tracked_access(instruction);
    const auto note = note_of(instruction);
    return note == TaintNote::kUnsetLocal || note == TaintNote::kInFlight ||
           moves_operands(instruction) || is_program_call(instruction);
  }

  void find_tainted(const std::vector<Instruction*>& instructions) {
    const PostDominatorTree post_dominators(function_);
    SmallVector<Value*> sources;
    const auto flows = [&](Instruction& user) {
      if (!isa<BranchInst, SwitchInst>(user))
        return isa<CallBase>(user) ? is_arithmetic_call(user)
                                   : !isa<LoadInst, AllocaInst, VAArgInst>(user);
      if (BasicBlock* join = is_own(user) ? nullptr : join_of_choice(user, post_dominators)) {
        joins_[&user] = join;
        append_range(sources, make_pointer_range(join->phis()));
      }
      return false;
    };
    for (llvm::Argument& argument : function_.args()) {
      if (!is_kernel(function_) && follows(argument.getType())) sources.push_back(&argument);
    }
    copy_if(instructions, std::back_inserter(sources),
            [&](Instruction* one) { return is_source(*one); });
    while (!sources.empty()) taints_.spread(*sources.pop_back_val(), flows);
  }

  void receive_arguments() {
    Instruction& start = *function_.front().getFirstNonPHIOrDbgOrAlloca();
    TaintCalls calls = before(start);
    uint32_t next = 0;
    for (llvm::Argument& argument : function_.args()) {
      if (follows(argument.getType()))
        taints_.set(argument, calls.fetch("argument", argument.getType(), next));
      next += calls.pieces_of(argument.getType());
    }
  }

  void visit(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) return visit_phi(*phi);
    if (isa<LoadInst, StoreInst>(instruction)) return visit_access(instruction);
    if (isa<BranchInst, SwitchInst, IndirectBrInst>(instruction)) return visit_branch(instruction);
    if (auto* exit = dyn_cast<ReturnInst>(&instruction)) return visit_return(*exit);
    if (auto* call = dyn_cast<CallBase>(&instruction)) return visit_call(*call);
    if (const auto note = note_of(instruction)) return visit_note(instruction, *note);
    taints_.propagate(instruction);
  }

  void use(Instruction& user, Value* value, abi::Use how) {
    const Taint taint = taints_.of(value);
    if (taint && used_.insert({user.getParent(), taint.origin}).second)
      before(user).use(taint, how);
  }

  void visit_access(Instruction& access) {
    if (!is_own(access)) use(access, getLoadStorePointerOperand(&access), abi::Use::kAddress);
    if (!is_tracked_access(access) || !follows(getLoadStoreType(&access))) return;
    auto* store = dyn_cast<StoreInst>(&access);
    TaintCalls calls = store ? after(access) : before(access);
    const auto piece = [&](uint64_t offset, uint64_t size) -> SmallVector<Value*> {
      return {calls.site(), calls.flat(getLoadStorePointerOperand(&access), offset),
              calls.getInt64(size)};
    };
    if (!store) return taints_.set(access, calls.fetch("load", access.getType(), piece));
    Value* value = store->getValueOperand();
    calls.send("store", value->getType(), taints_.of(value), piece);
  }

  // The origin of the conditions that have led here, since the join was last reached.
  AllocaInst* conditions_of(BasicBlock* join) {
    AllocaInst*& slot = conditions_[join];
    if (slot) return slot;
    Builder entry(&function_.front(), function_.front().begin());
    slot = entry.CreateAlloca(entry.getInt32Ty());
    entry.CreateStore(entry.getInt32(0), slot);
    return slot;
  }

  void visit_branch(Instruction& branch) {
    const Taint condition = taints_.of(branch.getOperand(0));
    if (!condition || is_own(branch)) return;
    TaintCalls calls = before(branch);
    BasicBlock* join = joins_.lookup(&branch);
    if (!join) return calls.use(condition, abi::Use::kBranch);
    if (join->phis().empty()) return;
    Value* so_far = calls.CreateLoad(calls.getInt32Ty(), conditions_of(join));
    calls.CreateStore(calls.CreateSelect(calls.CreateIsNull(so_far), condition.origin, so_far),
                      conditions_of(join));
  }

  // Each branch of a choice has been visited by now, because no loop lies between it and its join.
  void visit_phi(PHINode& phi) {
    taints_.propagate(phi);
    BasicBlock* join = phi.getParent();
    AllocaInst* slot = conditions_.lookup(join);
    if (!slot) return;
    Instruction*& chosen_by = chosen_by_[join];
    if (!chosen_by) {
      Builder builder(join, join->getFirstInsertionPt());
      chosen_by = builder.CreateLoad(builder.getInt32Ty(), slot);
      builder.CreateStore(builder.getInt32(0), slot);
    }
    Builder builder(chosen_by->getNextNode());
    const Taint conditions{builder.CreateIsNotNull(chosen_by), chosen_by};
    taints_.set(phi, emit_union(builder, taints_.of(&phi),
                                emit_computed(builder, phi.getType(), conditions)));
  }

  void visit_return(ReturnInst& exit) {
    Value* value = exit.getReturnValue();
    if (!value || !follows(value->getType())) return;
    if (is_main_) return use(exit, value, abi::Use::kCall);
    before(exit).send("return", value->getType(), taints_.of(value), 0U);
  }

  void visit_note(Instruction& instruction, TaintNote note) {
    TaintCalls calls = before(instruction);
    Value* operand = instruction.getOperand(0);
    Type* bits = bits_type(instruction.getType(), instruction.getDataLayout());
    Type* word = calls.getInt32Ty();
    switch (note) {
      case TaintNote::kUnsetLocal:
        return taints_.set(instruction, {Constant::getAllOnesValue(bits), calls.site()});
      case TaintNote::kInFlight:
        return taints_.set(instruction, {Constant::getAllOnesValue(bits),
                                         calls.call("in_flight", {calls.site()}, word)});
      case TaintNote::kIssue: calls.call("issue", {}); return;
      case TaintNote::kWait: calls.call("wait", {operand}); return;
      case TaintNote::kPinned: break;
    }
    const Taint taint = taints_.of(operand);
    if (!taint) return;
    Value* arrived = calls.CreateIsNotNull(calls.call("has_arrived", {taint.origin}, word));
    taints_.set(
        instruction,
        emit_taint(calls, calls.CreateSelect(arrived, Constant::getNullValue(bits), taint.bits),
                   taint.origin));
  }

  void visit_bulk(CallBase& call, const PlainAccess& access) {
    for (Value* part : {access.from, access.to, access.size}) use(call, part, abi::Use::kAddress);
    auto* fill = dyn_cast<MemSetInst>(&call);
    TaintCalls calls = fill ? after(call) : before(call);
    Value* size = to_bits(calls, access.size);
    if (!access.to) {
      calls.call("use_bytes", {calls.site(), calls.flat(access.from), size,
                               calls.getInt32(callee_name(call).contains("write") ? 1 : 0)});
    } else if (access.from) {
      calls.call("copy", {calls.site(), calls.flat(access.to), size, calls.flat(access.from)});
    } else {
      calls.send("fill", calls.getInt8Ty(), taints_.of(fill ? fill->getValue() : nullptr),
                 [&](uint64_t, uint64_t) -> SmallVector<Value*> {
                   return {calls.site(), calls.flat(access.to), size};
                 });
    }
  }

  // Its operands are the site, an address, and then those of abi::Lane.
  void visit_operation(CallBase& call) {
    use(call, call.getArgOperand(1), abi::Use::kAddress);
    for (const unsigned index : {0, 1}) {
      Value* operand = call.getArgOperand(2 + index);
      before(call).send("operand", operand->getType(), taints_.of(operand), index);
    }
    taints_.set(call, after(call).fetch("result", call.getType(),
                                        [](uint64_t, uint64_t) { return SmallVector<Value*>{}; }));
  }

  void visit_arithmetic(CallBase& call) {
    taints_.propagate(call);
    // A math function may hand a second result back through a local.
    for (Value* argument : call.args()) {
      const auto* local = argument->getType()->isPointerTy() && !isa<IntrinsicInst>(call)
                              ? dyn_cast<AllocaInst>(getUnderlyingObject(argument, 0))
                              : nullptr;
      if (const auto size = local ? local->getAllocationSize(call.getDataLayout()) : std::nullopt)
        visit_bulk(call, {.to = argument, .size = Builder(&call).getInt64(*size)});
    }
  }

  void visit_program_call(CallBase& call) {
    use(call, call.getCalledOperand(), abi::Use::kAddress);
    uint32_t next = 0;
    bool passes = false;
    for (Value* argument : call.args()) {
      TaintCalls calls = before(call);
      const Taint taint = follows(argument->getType()) ? taints_.of(argument) : Taint{};
      calls.send("pass", argument->getType(), taint, next);
      next += calls.pieces_of(argument->getType());
      passes |= bool{taint};
    }
    const Function* callee = call.getCalledFunction();
    const bool may_be_library = !callee || callee->isDeclaration() || !has_twin(*callee);
    // Nothing comes after a call such as `exit`.
    TaintCalls calls = call.doesNotReturn() ? before(call) : after(call);
    if (passes && may_be_library) calls.call("called", {calls.site()});
    if (follows(call.getType()) && !call.doesNotReturn())
      taints_.set(call, calls.fetch("returned", call.getType(), 0U));
  }

  void visit_call(CallBase& call) {
    if (is_own(call)) return;
    if (const auto access = plain_access(call)) return visit_bulk(call, *access);
    if (moves_operands(call)) return visit_operation(call);
    if (is_arithmetic_call(call)) return visit_arithmetic(call);
    if (const auto site = suspension_site(call)) {
      if (unit_[*site].op == Op::kBarrier) use(call, call.getArgOperand(2), abi::Use::kBranch);
      return;
    }
    if (side_ == Side::kHost) {
      for (const PlainAccess& access : library_accesses(call)) visit_bulk(call, access);
    }
    if (is_program_call(call)) return visit_program_call(call);
    const StringRef name = callee_name(call);
    if (isa<IntrinsicInst>(call) || call.isInlineAsm() || name == "fenceline_host_back_edge")
      return;
    // The runtime's own hooks are given addresses and sizes.
    for (Value* argument : call.args())
      use(call, argument, name.starts_with("fenceline") ? abi::Use::kAddress : abi::Use::kCall);
  }

  static void replace_by_garbage(Instruction& unset) {
    Builder builder(&unset);
    const uint64_t bits = unset.getDataLayout().getTypeStoreSizeInBits(unset.getType());
    replace(unset,
            from_bits(builder, builder.getInt(APInt::getSplat(bits, APInt(8, kGarbageInLocals))),
                      unset.getType()));
  }

  Unit& unit_;
  Function& function_;
  Side side_;
  bool is_main_;
  Taints taints_;
  TaintCalls::Sites sites_;
  DenseSet<std::pair<BasicBlock*, Value*>> used_;  // One use of an origin speaks for its block.
  DenseMap<Instruction*, BasicBlock*> joins_;  // Of the choices whose conditions may be tainted.
  DenseMap<BasicBlock*, AllocaInst*> conditions_;
  DenseMap<BasicBlock*, Instruction*> chosen_by_;
};

}  // namespace

void track_unwritten(Unit& unit, Function& twin, Side side, bool is_main) {
  EliminateUnreachableBlocks(twin);
  separate_normal_destinations(twin);
  Tracking(unit, twin, side, is_main).run();
  remove_dead_code(twin);
}

}  // namespace fenceline::compiler
