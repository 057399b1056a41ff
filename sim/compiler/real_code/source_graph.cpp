#include "sim/compiler/real_code/source_graph.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/device/marks.h"
#include "sim/compiler/loops/waiting.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

class SourceGraph {
 public:
  explicit SourceGraph(Function& kernel) : dominators_(kernel), loops_(dominators_) {
    DenseMap<const BasicBlock*, uint32_t> starts;
    for (const BasicBlock& block : kernel) starts.try_emplace(&block, starts.size());
    graph.resize(starts.size());
    for (BasicBlock& block : kernel) {
      last_ = starts[&block];
      for (Instruction& instruction : block) add(instruction);
      for (const BasicBlock* next : successors(&block)) graph[last_].next.push_back(starts[next]);
    }
  }

  Graph graph;

 private:
  using enum Node::Kind;

  static const void* exclusive_object(const Value* pointer, Instruction& mark) {
    // That is what is left of a restrict parameter of a function that has been inlined.
    const LoadInst* load = load_after(mark);
    if (load && load->hasMetadata(LLVMContext::MD_alias_scope))
      return load->getMetadata(LLVMContext::MD_alias_scope);
    const Value* object = getUnderlyingObject(pointer, 0);
    const auto* argument = dyn_cast<llvm::Argument>(object);
    return (argument && argument->hasNoAliasAttr()) || in_space(object->getType(), kConstantSpace)
               ? object
               : nullptr;
  }

  Node& append(Node::Kind kind, const Instruction& instruction) {
    graph[last_].next.push_back(graph.size());
    last_ = graph.size();
    Node& node = graph.emplace_back(Node{.kind = kind});
    for (const DILocation* at = instruction.getDebugLoc().get(); at; at = at->getInlinedAt()) {
      if (at->getLine() != 0) node.place.emplace_back(at->getLine(), at->getColumn());
    }
    return node;
  }

  void add_plain(Node::Kind kind, const Value* pointer, const PlainAccess& access,
                 Instruction& mark) {
    if (!pointer) return;
    Node& node = append(kind, mark);
    const auto* size = dyn_cast<ConstantInt>(access.size);
    node.bytes = size ? size->getLimitedValue(UINT32_MAX) : UINT32_MAX;
    node.nontemporal = access.nontemporal;
    node.exclusive = exclusive_object(pointer, mark);
    if (kind != kLoad || !node.exclusive) return;
    const LoadInst* load = load_after(mark);
    node.is_dead = !access.to && (!load || load->use_empty());
    const Loop* loop = loops_.getLoopFor(mark.getParent());
    const BasicBlock* latch = loop ? loop->getLoopLatch() : nullptr;
    node.repeats =
        latch && dominators_.dominates(mark.getParent(), latch) && !moves_with(*loop, pointer);
  }

  void add_coherent(Node::Kind kind, AtomicOrdering order, const Instruction& instruction) {
    Node& node = append(kind, instruction);
    node.is_coherent = true;
    node.acquires = isAcquireOrStronger(order);
    node.releases = isReleaseOrStronger(order);
  }

  void add_assembly(const InlineAsm& assembly, const Instruction& call) {
    const StringRef text = assembly.getAsmString();
    if (assembly.getConstraintString().contains("~{memory}")) append(kFence, call);
    for (const auto& [word, kind] : {std::pair{"_load", kLoad},
                                     {"_store", kStore},
                                     {"_atomic", kUpdate},
                                     {"s_waitcnt", kWait},
                                     {"s_barrier", kBarrier}}) {
      // The compiler keeps volatile statements in their order.
      if (text.contains(word)) append(kind, call).is_coherent = assembly.hasSideEffects();
    }
  }

  void add_builtin(StringRef name, const Instruction& call) {
    if (name == "llvm.amdgcn.s.barrier") {
      append(kBarrier, call);
    } else if (name == "llvm.amdgcn.s.waitcnt") {
      append(kWait, call);
    } else if (name == "__atomic_work_item_fence") {
      append(kFence, call);
    } else if (name.starts_with("llvm.amdgcn.") && name.contains(".atomic.")) {
      add_coherent(kUpdate, AtomicOrdering::Monotonic, call);
    } else if (name.starts_with("llvm.amdgcn.") && name.contains(".buffer.")) {
      append(name.contains(".store") ? kStore : kLoad, call);
    }
  }

  void add(Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (const auto access = marked_access(instruction)) {
      add_plain(kLoad, access->from, *access, instruction);
      add_plain(kStore, access->to, *access, instruction);
    } else if (call && call->isInlineAsm()) {
      add_assembly(*cast<InlineAsm>(call->getCalledOperand()), instruction);
    } else if (const auto* rmw = dyn_cast<AtomicRMWInst>(&instruction)) {
      add_coherent(kUpdate, rmw->getOrdering(), instruction);
    } else if (const auto* cas = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      add_coherent(kUpdate, cas->getMergedOrdering(), instruction);
    } else if (isa<FenceInst>(instruction)) {
      append(kFence, instruction);
    } else if (isa<ReturnInst, UnreachableInst>(instruction)) {
      append(kExit, instruction);
    } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      if (!load->isSimple()) add_coherent(kLoad, load->getOrdering(), instruction);
    } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      if (!store->isSimple()) add_coherent(kStore, store->getOrdering(), instruction);
    } else {
      add_builtin(callee_name(instruction), instruction);
    }
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  uint32_t last_ = 0;
};

}  // namespace

Graph source_graph(Function& kernel) { return SourceGraph(kernel).graph; }

}  // namespace fenceline::compiler
