// Cooperative groups beyond the workgroup.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/compiler/atomics.h"
#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/device/suspension.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using abi::GridFact;

Value* ask(BuiltinCall& c, GridFact fact) {
  return call_hook(c, "fenceline_grid_fact", c.getInt64Ty(),
                   {c.unit.emit_site(c, {.op = Op::kCall}), c.getInt32(raw(fact))});
}

template <GridFact Fact>
Value* grid_fact(BuiltinCall& c) {
  return c.CreateTrunc(ask(c, Fact), c.type());
}

// Folds three coordinates into one number, x being the fastest.
Value* flattened(BuiltinCall& c, size_t extents, function_ref<Value*(unsigned)> coordinate) {
  Value* index = c.getInt32(0);
  for (const unsigned dimension : {2, 1, 0})
    index = c.CreateAdd(c.CreateMul(index, emit_workgroup_extent(c, extents, dimension)),
                        coordinate(dimension));
  return index;
}

Value* rank_in_workgroup(BuiltinCall& c) {
  return flattened(c, offsetof(abi::Workgroup, size), [&](unsigned dimension) {
    Value* address = lane_field(c, offsetof(abi::Lane, local_id) + dimension * sizeof(uint16_t));
    return c.CreateZExt(load_own(c, c.getInt16Ty(), address), c.getInt32Ty());
  });
}

Value* rank_in_all_grids(BuiltinCall& c) {
  Value* first = flattened(c, offsetof(abi::Workgroup, count), [&](unsigned dimension) {
    return emit_workgroup_extent(c, offsetof(abi::Workgroup, id), dimension);
  });
  for (const unsigned dimension : {0, 1, 2})
    first = c.CreateMul(first, emit_workgroup_extent(c, offsetof(abi::Workgroup, size), dimension));
  return c.CreateAdd(ask(c, GridFact::kThreadsBefore),
                     to_bits(c, c.CreateAdd(first, rank_in_workgroup(c))));
}

// Adds one to the count, and polls until all workgroups have done so as often.
void arrive_and_wait(BuiltinCall& c, Value* counter, Value* workgroups, SyncScope::ID scope) {
  Value* before = c.CreateAtomicRMW(AtomicRMWInst::Add, counter, c.getInt64(1), {},
                                    AtomicOrdering::Release, scope);
  Value* goal =
      c.CreateMul(c.CreateAdd(c.CreateUDiv(before, workgroups), c.getInt64(1)), workgroups);
  Instruction* rest = &*c.GetInsertPoint();
  BasicBlock* loop = SplitBlock(rest->getParent(), rest);
  BasicBlock* exit = SplitBlock(loop, rest);
  loop->getTerminator()->eraseFromParent();
  c.SetInsertPoint(loop);
  LoadInst* count = c.CreateAlignedLoad(c.getInt64Ty(), counter, Align(8));
  count->setAtomic(AtomicOrdering::Acquire, scope);
  c.CreateCondBr(c.CreateICmpUGE(count, goal), exit, loop);
}

// As in AMD's device library, every thread fences and the first of each workgroup counts.
template <Scope Reach, GridFact Counter, GridFact Workgroups>
Value* synchronize_grid(BuiltinCall& c) {
  const SyncScope::ID scope = scope_id(c.getContext(), Reach);
  Value* counter = c.CreateIntToPtr(ask(c, Counter), c.getPtrTy());
  c.CreateFence(AtomicOrdering::Release, scope);
  emit_suspension(c.unit, c, {.op = Op::kBarrier, .fenced = true});
  emit_if(c, c.CreateIsNull(rank_in_workgroup(c)), [&]() -> Value* {
    arrive_and_wait(c, counter, ask(c, Workgroups), scope);
    return nullptr;
  });
  emit_suspension(c.unit, c, {.op = Op::kBarrier, .fenced = true});
  c.CreateFence(AtomicOrdering::Acquire, scope);
  return nullptr;
}

constexpr auto kGridBuiltins = std::to_array<Builtin>({
    {"__ockl_grid_is_valid", grid_fact<GridFact::kIsCooperative>},
    {"__ockl_grid_sync",
     synchronize_grid<Scope::kAgent, GridFact::kCounter, GridFact::kWorkgroups>},
    {"__ockl_multi_grid_is_valid", grid_fact<GridFact::kIsMultiGrid>},
    {"__ockl_multi_grid_num_grids", grid_fact<GridFact::kGrids>},
    {"__ockl_multi_grid_grid_rank", grid_fact<GridFact::kGridRank>},
    {"__ockl_multi_grid_size", grid_fact<GridFact::kMultiThreads>},
    {"__ockl_multi_grid_thread_rank",
     [](BuiltinCall& c) { return c.CreateTrunc(rank_in_all_grids(c), c.type()); }},
    {"__ockl_multi_grid_sync",
     synchronize_grid<Scope::kSystem, GridFact::kMultiCounter, GridFact::kMultiWorkgroups>},
});

}  // namespace

std::span<const Builtin> grid_builtins() { return kGridBuiltins; }

}  // namespace fenceline::compiler
