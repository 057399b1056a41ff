#include "sim/compiler/host/waits.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "sim/compiler/loops/read_roles.h"
#include "sim/compiler/loops/waiting.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Outer loops have later positions, as they do on the GPU.
constexpr uint32_t kOutermostPosition = 1000;

// Calls that a waiting loop may make: repeating them changes nothing for other threads.
bool only_observes(StringRef function) {
  return is_contained(
      {"hipStreamQuery", "hipEventQuery", "hipSetDevice", "sched_yield", "nanosleep", "usleep",
       "sleep", "__errno_location", "pthread_mutex_lock", "pthread_mutex_unlock",
       "pthread_mutex_trylock", "time", "clock", "_ZNSt6chrono3_V212steady_clock3nowEv",
       "_ZNSt6chrono3_V212system_clock3nowEv", "fenceline_host_fence", "llvm.x86.sse2.pause"},
      function);
}

// Unlike a work-item, a host thread may share its locals.
bool is_visible(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer, 0);
  return !isa<AllocaInst>(object) || PointerMayBeCaptured(object, true, true);
}

Role role_on_host(Instruction& instruction) {
  if (const auto access = plain_access(instruction)) {
    // The runtime sees no plain write to ordinary host memory, except to a local that is tracked.
    return {.observes = access->from && is_visible(access->from),
            .acts = access->to && is_visible(access->to),
            .opaque = access->to && !is_private(access->to)};
  }
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call) return {};
  const StringRef name = callee_name(*call);
  if (name == "fenceline_host_atomic")
    return {.observes = true, .acts = true, .atomic = true, .asks = !call->use_empty()};
  if (only_observes(name)) return {.observes = true, .asks = name.ends_with("Query")};
  if (const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand())) {
    const StringRef text = StringRef(assembly->getAsmString()).trim();
    return {.opaque = !text.empty() && text != "pause"};
  }
  const auto* intrinsic = dyn_cast<IntrinsicInst>(call);
  return {.opaque =
              !intrinsic || (!intrinsic->isAssumeLikeIntrinsic() && intrinsic->mayWriteToMemory())};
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
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isLoopSimplifyForm()) continue;
    Waiting waiting = analyze_waiting(*loop, dominators, post_dominators, role_on_host);
    if (!waiting.possible) continue;
    const LocalSite site = unit.add_site({.op = Op::kBackEdge,
                                          .polls = waiting.polls,
                                          .awaits = waiting.awaits,
                                          .counted = !waiting.counters.empty(),
                                          .position = kOutermostPosition - loop->getLoopDepth(),
                                          .text = waiting.test},
                                         location_of(*loop));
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
    Value* skipped = emit_if(builder, emit_unchanged(builder, loop.waiting, latch), [&] {
      return call_hook(
          builder, "fenceline_host_back_edge", builder.getInt64Ty(),
          {emit_site_id(builder, loop.site), emit_wanted(builder, loop.waiting), budget});
    });
    mark_own(*latch->getTerminator());
    emit_skip(builder, loop.waiting.counters, skipped);
  }
}

}  // namespace fenceline::compiler
