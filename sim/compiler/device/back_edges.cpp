#include "sim/compiler/device/back_edges.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/PostDominators.h>

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/loops/facts.h"
#include "sim/compiler/loops/read_roles.h"
#include "sim/compiler/loops/rounds.h"
#include "sim/compiler/loops/waiting.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// An innermost loop that is known to end within this many iterations is left alone.
constexpr unsigned kShortLoop = 256;

struct BackEdge {
  BasicBlock* latch;
  BasicBlock* header;
  DebugLoc location;
  bool always_suspends;
  bool signal_follows = false;
  bool is_optional = false;
  Waiting waiting;
  std::optional<Rounds> rounds;
  LocalSite site{};
  SmallVector<BasicBlock*> exits;  // If it may give up.
};

Role role_on_device(Unit& unit, Instruction& instruction) {
  if (const auto id = suspension_site(instruction)) {
    const Site& site = unit[*id];
    return {.observes = (is_atomic(site.op) && site.op != Op::kStore) || site.op == Op::kClock ||
                        site.reduction != Reduction::kNone,
            .acts = may_signal(site.op) || site.op == Op::kBarrier || site.op == Op::kLoadToLds,
            .atomic = is_atomic(site.op),
            .asks = is_atomic(site.op) && site.op != Op::kStore && !site.result_ignored,
            .tells_time = site.op == Op::kClock};
  }
  if (const auto access = plain_access(instruction)) {
    return {.observes = access->from && !is_private(access->from),
            .acts = access->to && !is_private(access->to)};
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return {};
  const Function* callee = call->getCalledFunction();
  if (!callee || !callee->isDeclaration() || callee->getName() == "fenceline_multiply_matrices")
    return {.opaque = true};
  return {.acts = callee->getName() == "fenceline_trap" ||
                  (callee->getName().starts_with("__ocml_") && !call->doesNotAccessMemory())};
}

bool has_suspension(const Loop& loop) {
  return any_of(make_pointee_range(loop.blocks()), suspends);
}

// Whether every lane that comes to the back edge has last suspended at one and the same place.
bool ends_together(const Loop& loop, const LoopFacts& facts) {
  const DomTreeNode* last = facts.dominators[loop.getLoopLatch()];
  while (last->getBlock() != loop.getHeader() && !suspends(*last->getBlock()))
    last = last->getIDom();
  return suspends(*last->getBlock()) && all_of(loop.blocks(), [&](const BasicBlock* block) {
           return !facts.dominators.dominates(last->getBlock(), block) ||
                  (facts.loops.getLoopFor(block) == &loop &&
                   (block == last->getBlock() || !suspends(*block)));
         });
}

// Lets the engine hold a wavefront that has given up, before it does anything else.
void add_exit_point(Unit& unit, BasicBlock& exit, const DebugLoc& location) {
  Builder builder(&*exit.getFirstInsertionPt());
  builder.SetCurrentDebugLocation(location);
  Value* hurried =
      load_own(builder, builder.getInt8Ty(), port_field(builder, offsetof(abi::Port, hurried)));
  enter_rare_branch(builder, builder.CreateIsNotNull(hurried));
  emit_suspension(unit, builder, {.op = Op::kLeaveWait});
}

bool signal_follows(Unit& unit, const Loop& loop) {
  return any_of(depth_first(loop.getHeader()), [&](const BasicBlock* block) {
    return !loop.contains(block) && any_of(*block, [&](const Instruction& instruction) {
      const auto site = suspension_site(instruction);
      return site && may_signal(unit[*site].op);
    });
  });
}

void mark_plain_polls(Unit& unit, const Loop& loop, const Waiting& waiting,
                      const SmallPtrSetImpl<const Instruction*>& steering) {
  const bool only_waits = waiting.possible && waiting.state.empty() && loop.isInnermost();
  std::vector<LocalSite> votes;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& one : *block) {
      const auto site = suspension_site(one);
      if (site && unit[*site].op == Op::kBallot) votes.push_back(*site);
    }
  }
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      const auto id = checked_site(instruction);
      if (!id) continue;
      Site& site = unit[*id];
      site.polls |= only_waits;
      const LoadInst* load = load_after(instruction);
      // A loop that counts may only be reading its bound, unless it takes care to miss L1.
      if (!steering.contains(load) || !(waiting.possible || site.nontemporal) ||
          moves_with(loop, load->getPointerOperand()))
        continue;
      site.ends_poll = true;
      site.is_voted_on |= !votes.empty();
      for (const LocalSite vote : votes) unit[vote].is_voted_on = true;
    }
  }
}

std::vector<BackEdge> find_back_edges(Unit& unit, Function& function, bool can_suspend) {
  LoopFacts facts(function);
  const PostDominatorTree post_dominators(function);

  std::vector<BackEdge> edges;
  for (Loop* loop : facts.loops.getLoopsInPreorder()) {
    BackEdge edge{loop->getLoopLatch(), loop->getHeader(), location_of(*loop),
                  has_suspension(*loop)};
    const unsigned trips = facts.evolution.getSmallConstantMaxTripCount(loop);
    if (!edge.always_suspends && loop->isInnermost() && trips != 0 && trips <= kShortLoop) continue;
    const auto role_of = [&](Instruction& one) { return role_on_device(unit, one); };
    if (can_suspend)
      edge.waiting = analyze_waiting(*loop, facts.dominators, post_dominators, role_of);
    if (edge.always_suspends) edge.rounds = plan_rounds(unit, *loop, post_dominators, role_of);
    if (edge.waiting.possible || edge.waiting.polls)
      mark_plain_polls(unit, *loop, edge.waiting,
                       exit_dependencies(*loop, post_dominators, role_of));
    edge.is_optional = !edge.waiting.possible && !edge.waiting.polls && ends_together(*loop, facts);
    edge.signal_follows = edge.waiting.possible && signal_follows(unit, *loop);
    if (!edge.waiting.counters.empty() || (edge.waiting.awaits && edge.waiting.tells_time))
      loop->getUniqueExitBlocks(edge.exits);
    edges.push_back(std::move(edge));
  }
  return edges;
}

Value* emit_out_of_fuel(Builder& builder) {
  Value* address = port_field(builder, offsetof(abi::Port, fuel));
  Value* fuel =
      builder.CreateSub(load_own(builder, builder.getInt64Ty(), address), builder.getInt64(1));
  store_own(builder, fuel, address);
  return builder.CreateICmpSLE(fuel, builder.getInt64(0));
}

// Counts the iteration if the lane is to go on, as the engine does if it suspends.
Value* emit_must_suspend(Builder& builder) {
  Value* skips = load_own(builder, builder.getInt8Ty(),
                          port_field(builder, offsetof(abi::Port, skips_back_edges)));
  Value* count = port_field(builder, offsetof(abi::Port, skipped_back_edges));
  store_own(builder,
            builder.CreateAdd(load_own(builder, builder.getInt32Ty(), count),
                              builder.CreateZExt(skips, builder.getInt32Ty())),
            count);
  return builder.CreateIsNull(skips);
}

}  // namespace

void add_back_edges(Unit& unit, Function& function, bool can_suspend) {
  classify_reads(unit, function, [&](Instruction& one) { return role_on_device(unit, one); });
  SmallPtrSet<Instruction*, 8> tracked;
  std::vector<BackEdge> edges = find_back_edges(unit, function, can_suspend);
  for (BackEdge& edge : edges) {
    const std::vector<SpinCounter>& counters = edge.waiting.counters;
    for (Instruction* write : edge.waiting.private_writes) {
      if (tracked.insert(write).second) track_private_write(*write);
    }
    BasicBlock* latch = insert_latch(edge.latch, edge.header);
    Builder builder(latch->getTerminator());
    builder.SetCurrentDebugLocation(edge.location);
    const Site site{.op = Op::kBackEdge,
                    .polls = edge.waiting.polls,
                    .awaits = edge.waiting.awaits,
                    .counted = !counters.empty(),
                    .signal_follows = edge.signal_follows,
                    .test = edge.waiting.exit.test};
    Value* unchanged = emit_unchanged(builder, edge.waiting, latch);
    if (!edge.always_suspends) {
      enter_rare_branch(builder, builder.CreateOr(emit_out_of_fuel(builder), unchanged));
    } else if (edge.is_optional) {
      enter_rare_branch(builder, emit_must_suspend(builder));
    }
    if (can_suspend) {
      Value* budget = site.counted ? emit_budget(builder, counters, latch) : nullptr;
      Value* skipped = emit_suspension(
          unit, builder, site,
          {budget, to_bits(builder, unchanged), emit_wanted(builder, edge.waiting)});
      edge.site = *suspension_site(*cast<Instruction>(skipped));
      if (!edge.always_suspends) unit.rare_back_edges.insert(edge.site);
      emit_skip(builder, counters, skipped);
    } else {
      call_hook(builder, "fenceline_refuel", builder.getVoidTy(), {unit.emit_site(builder, site)});
    }
  }
  for (const BackEdge& edge : edges) {
    for (BasicBlock* exit : edge.exits) add_exit_point(unit, *exit, edge.location);
    announce_exit_test(unit, edge.waiting.exit, edge.site);
    if (edge.rounds) emit_rounds(*edge.rounds, edge.site);
  }
}

}  // namespace fenceline::compiler
