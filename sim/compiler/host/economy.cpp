#include "sim/compiler/host/economy.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/twins.h"
#include "sim/compiler/unit.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Which arguments of the hook are addresses that it tests. None for any other instruction.
SmallVector<unsigned, 2> tested_arguments(const Instruction& instruction) {
  StringRef name = callee_name(instruction);
  if (!name.consume_front("fenceline_host_")) return {};
  if (name == "read" || name == "write") return {1};
  if (name == "copy") return {1, 3};
  if (name == "escape") return {0};
  return {};
}

// The store that stages a value for the hook goes with it.
void sink_staging(CallInst& call, Instruction* previous) {
  auto* staging = dyn_cast_or_null<StoreInst>(previous);
  if (staging && is_own(*staging) && is_contained(call.args(), staging->getPointerOperand()))
    staging->moveBefore(call.getIterator());
}

void guard(CallInst& call) {
  Instruction* previous = call.getPrevNode();
  Builder builder(&call);
  const auto field = [&](size_t offset) {
    return load_own(builder, builder.getInt64Ty(), port_field(builder, offset));
  };
  Value* wanted = nullptr;
  for (const unsigned argument : tested_arguments(call)) {
    Value* offset = builder.CreateSub(to_bits(builder, call.getArgOperand(argument)),
                                      field(offsetof(abi::Port, host_base)));
    Value* in_range = builder.CreateICmpULT(offset, field(offsetof(abi::Port, host_span)));
    wanted = wanted ? builder.CreateOr(wanted, in_range) : in_range;
  }
  enter_rare_branch(builder, wanted);
  call.moveBefore(builder.GetInsertPoint());
  sink_staging(call, previous);
}

std::vector<BasicBlock*> blocks_in_loops(Function& function) {
  std::vector<BasicBlock*> found;
  for (auto blocks = scc_begin(&function); !blocks.isAtEnd(); ++blocks) {
    if (blocks.hasCycle()) append_range(found, *blocks);
  }
  return found;
}

// As the handlers of an interpreter do, which may pass control on without end.
bool ends_in_indirect_call(const Function& function) {
  return any_of(function, [](const BasicBlock& block) {
    const auto* call = dyn_cast_or_null<CallInst>(block.getTerminator()->getPrevNode());
    return call && call->isIndirectCall() && block.getTerminator()->getNumSuccessors() <= 1;
  });
}

// Each site's id adds to it.
void load_first_site_once(Function& function) {
  const Value* address = function.getParent()->getNamedGlobal(kFirstSiteSymbol);
  Instruction* first = nullptr;
  for (Instruction* instruction : instructions_of(function)) {
    if (!address || getLoadStorePointerOperand(instruction) != address) continue;
    if (first) {
      replace(*instruction, first);
      continue;
    }
    first = instruction;
    first->moveBefore(function.front().getFirstInsertionPt());
    first->dropLocation();
  }
}

}  // namespace

void spare_the_optimiser(Module& host) {
  // A recursion is a loop too, and may count on its tail calls taking no stack.
  SmallPtrSet<const Function*, 16> recursive;
  CallGraph calls(host);
  for (auto cycle = scc_begin(&calls); !cycle.isAtEnd(); ++cycle) {
    if (!cycle.hasCycle()) continue;
    for (const CallGraphNode* node : *cycle) recursive.insert(node->getFunction());
  }
  for (Function* function : definitions_in(host)) {
    load_first_site_once(*function);
    if (!is_twin(*function) && !function->isPresplitCoroutine() && !recursive.contains(function) &&
        !ends_in_indirect_call(*function) && blocks_in_loops(*function).empty())
      leave_unoptimised(*function);
  }
}

void guard_host_hooks_in_loops(Module& module) {
  std::vector<CallInst*> calls;
  for (Function* function : definitions_in(module)) {
    if (is_twin(*function)) continue;
    for (BasicBlock* block : blocks_in_loops(*function)) {
      for (Instruction& instruction : *block) {
        if (isa<CallInst>(instruction) && !tested_arguments(instruction).empty())
          calls.push_back(cast<CallInst>(&instruction));
      }
    }
  }
  for (CallInst* call : calls) guard(*call);
}

}  // namespace fenceline::compiler
