#include "sim/compiler/device/convergence.h"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/plain_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using BlockSet = SmallPtrSet<BasicBlock*, 32>;

template <class Test>
BlockSet blocks_with(Function& function, const Test& test) {
  BlockSet blocks;
  for (BasicBlock& block : function) {
    if (any_of(block, test)) blocks.insert(&block);
  }
  return blocks;
}

// The blocks from which a thread has more than its return left.
BlockSet blocks_with_work_ahead(Unit& unit, Function& function) {
  BlockSet blocks = blocks_with(function, [&](const Instruction& instruction) {
    if (const auto site = suspension_site(instruction)) return unit[*site].op != Op::kWaitForStores;
    const StringRef callee = callee_name(instruction);
    return isa<CallInst>(instruction) && !callee.starts_with("llvm.") &&
           !callee.starts_with("__ocml_") && callee != "fenceline_trap";
  });
  SmallVector<BasicBlock*> next(blocks.begin(), blocks.end());
  while (!next.empty()) {
    for (BasicBlock* before : predecessors(next.pop_back_val())) {
      if (blocks.insert(before).second) next.push_back(before);
    }
  }
  return blocks;
}

// Lanes that leave a loop in different iterations meet at its exit, if it has only one.
void add_loop_exits(const LoopInfo& loops, const BlockSet& barriers, const BlockSet& working,
                    BlockSet& joins) {
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), [&](BasicBlock* block) { return barriers.contains(block); }))
      continue;
    SmallVector<BasicBlock*> exits;
    loop->getUniqueExitBlocks(exits);
    erase_if(exits, [&](BasicBlock* exit) { return !working.contains(exit); });
    if (exits.size() == 1) joins.insert(exits.front());
  }
}

// A reverse post-order in which a branch's first successor comes first, as in the source.
std::vector<BasicBlock*> reverse_post_order(Function& function) {
  std::vector<BasicBlock*> order;
  BlockSet seen{&function.front()};
  std::vector<std::pair<BasicBlock*, unsigned>> path{
      {&function.front(), succ_size(&function.front())}};
  while (!path.empty()) {
    auto& [block, remaining] = path.back();
    if (remaining == 0) {
      order.push_back(block);
      path.pop_back();
    } else if (BasicBlock* next = block->getTerminator()->getSuccessor(--remaining);
               seen.insert(next).second) {
      path.emplace_back(next, succ_size(next));
    }
  }
  std::ranges::reverse(order);
  return order;
}

void append_loop(const Loop* loop, const LoopInfo& loops, const std::vector<BasicBlock*>& blocks,
                 std::vector<BasicBlock*>& order) {
  for (BasicBlock* block : blocks) {
    const Loop* own = loops.getLoopFor(block);
    if (own == loop) {
      order.push_back(block);
    } else if (own && own->getHeader() == block && own->getParentLoop() == loop) {
      append_loop(own, loops, blocks, order);
    }
  }
}

}  // namespace

void add_joins(Unit& unit, Function& kernel) {
  BlockSet barriers = blocks_with(kernel, [&](const Instruction& instruction) {
    const auto site = suspension_site(instruction);
    return site && unit[*site].op == Op::kBarrier;
  });
  if (barriers.empty()) return;
  DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const BlockSet working = blocks_with_work_ahead(unit, kernel);

  ForwardIDFCalculator frontier(dominators);
  frontier.setDefiningBlocks(barriers);
  SmallVector<BasicBlock*> merges;
  frontier.calculate(merges);
  BlockSet joins(merges.begin(), merges.end());
  add_loop_exits(loops, barriers, working, joins);

  for (BasicBlock& block : kernel) {
    if (!joins.contains(&block) || !working.contains(&block) || loops.isLoopHeader(&block))
      continue;
    Builder builder(&*block.getFirstInsertionPt());
    const auto located = find_if(block, [](const Instruction& one) {
      return one.getDebugLoc() && one.getDebugLoc().getLine() != 0;
    });
    if (located != block.end()) builder.SetCurrentDebugLocation(located->getDebugLoc());
    emit_suspension(unit, builder, {.op = Op::kJoin});
  }
}

std::vector<BasicBlock*> in_lanes_order(Function& kernel, const LoopInfo& loops) {
  std::vector<BasicBlock*> order;
  append_loop(nullptr, loops, reverse_post_order(kernel), order);
  return order;
}

void number_positions(Unit& unit, Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  DenseMap<const BasicBlock*, std::pair<uint32_t, uint32_t>> spans;  // First and one past last.
  const auto start_of_join_region = [&](const BasicBlock* join) {
    const BasicBlock* fork = dominators.getNode(join)->getIDom()->getBlock();
    uint32_t begin = spans[fork].second;
    for (const Loop* left = loops.getLoopFor(fork); left && !left->contains(join);
         left = left->getParentLoop()) {
      begin = spans[left->getHeader()].first;
    }
    return begin;
  };

  uint32_t next = 1;
  for (const BasicBlock* block : in_lanes_order(kernel, loops)) {
    spans[block].first = next;
    for (const Instruction& instruction : *block) {
      if (const auto plain = checked_site(instruction)) unit[*plain].position = next;
      const auto id = suspension_site(instruction);
      if (!id) continue;
      Site& site = unit[*id];
      site.position = next++;
      if (site.op == Op::kJoin) site.region_begin = start_of_join_region(block);
      if (site.op == Op::kBackEdge) {
        site.region_begin = spans[loops.getLoopFor(block)->getHeader()].first;
      }
    }
    spans[block].second = next;
  }
}

}  // namespace fenceline::compiler
