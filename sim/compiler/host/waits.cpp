#include "sim/compiler/host/waits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "sim/compiler/host/library_calls.h"
#include "sim/compiler/loops/read_roles.h"
#include "sim/compiler/loops/rounds.h"
#include "sim/compiler/loops/waiting.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Outer loops have later positions, as they do on the GPU.
constexpr uint32_t kOutermostPosition = 1000;

// A loop that calls nothing never lets another thread run.
bool calls_anything(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& one) {
      return isa<CallBase>(one) && !isa<IntrinsicInst>(one);
    });
  });
}

struct WaitingLoop {
  BasicBlock* latch;
  BasicBlock* header;
  SmallVector<BasicBlock*> exits;
  LocalSite site;
  Waiting waiting;
};

}  // namespace

void add_host_back_edges(Unit& unit, Function& function) {
  classify_reads(unit, function, role_on_host);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  if (loops.empty()) return;
  for (Loop* loop : std::vector(loops.begin(), loops.end())) {
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  }
  const PostDominatorTree post_dominators(function);

  std::vector<WaitingLoop> found;
  std::vector<std::pair<Rounds, std::optional<LocalSite>>> busy;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isLoopSimplifyForm()) continue;
    std::optional<Rounds> rounds =
        calls_anything(*loop) ? plan_rounds(unit, *loop, post_dominators, role_in_busy_loop)
                              : std::nullopt;
    if (rounds) busy.emplace_back(*rounds, std::nullopt);
    Waiting waiting = analyze_waiting(*loop, dominators, post_dominators, role_on_host);
    if (!waiting.possible) continue;
    const LocalSite site = unit.add_site({.op = Op::kBackEdge,
                                          .polls = waiting.polls,
                                          .awaits = waiting.awaits,
                                          .counted = !waiting.counters.empty(),
                                          .test = waiting.exit.test,
                                          .position = kOutermostPosition - loop->getLoopDepth()},
                                         location_of(*loop));
    if (rounds) busy.back().second = site;
    found.push_back({loop->getLoopLatch(), loop->getHeader(), {}, site, std::move(waiting)});
    loop->getUniqueExitBlocks(found.back().exits);
  }

  for (const WaitingLoop& loop : found) {
    for (Instruction* write : loop.waiting.private_writes) track_private_write(*write);
    for (BasicBlock* exit : loop.exits) {
      Builder builder(&*exit->getFirstInsertionPt());
      call_hook(builder, "fenceline_host_loop_exit", builder.getVoidTy(),
                {emit_site_id(builder, loop.site)});
    }
    BasicBlock* latch = insert_latch(loop.latch, loop.header);
    Builder builder(latch->getTerminator());
    Value* budget = emit_budget(builder, loop.waiting.counters, latch);
    Value* unchanged = emit_unchanged(builder, loop.waiting, latch);
    if (loop.waiting.tells_time) {
      emit_if(builder, builder.CreateNot(unchanged), [&]() -> Value* {
        call_hook(builder, "fenceline_host_loop_changed", builder.getVoidTy(), {});
        return nullptr;
      });
    }
    Value* skipped = emit_if(builder, unchanged, [&] {
      return call_hook(
          builder, "fenceline_host_back_edge", builder.getInt64Ty(),
          {emit_site_id(builder, loop.site), emit_wanted(builder, loop.waiting), budget});
    });
    mark_own(*latch->getTerminator());
    emit_skip(builder, loop.waiting.counters, skipped);
    announce_exit_test(unit, loop.waiting.exit, loop.site);
  }
  for (const auto& [rounds, site] : busy) emit_rounds(rounds, site);
}

}  // namespace fenceline::compiler
