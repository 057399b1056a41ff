// Builtins for a thread's identity, its workgroup, the clock and failure, and hints.
#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/builtins/cache_bits.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

Value* element(BuiltinCall& c, Value* array, Type* type, Value* dimension) {
  Value* value = load_own(c, type, c.CreateGEP(type, array, dimension));
  return c.CreateZExt(value, c.type());
}

Value* local_id(BuiltinCall& c, Value* dimension) {
  return element(c, lane_field(c, offsetof(abi::Lane, local_id)), c.getInt16Ty(), dimension);
}

template <size_t Offset>
Value* of_workgroup(BuiltinCall& c, Value* dimension) {
  return element(c, workgroup_field(c, Offset), c.getInt32Ty(), dimension);
}
constexpr auto kGroupId = of_workgroup<offsetof(abi::Workgroup, id)>;
constexpr auto kGroupSize = of_workgroup<offsetof(abi::Workgroup, size)>;
constexpr auto kGroupCount = of_workgroup<offsetof(abi::Workgroup, count)>;

template <Value* (*Query)(BuiltinCall&, Value*)>
Value* by_argument(BuiltinCall& c) {
  return Query(c, c[0]);
}

template <Value* (*Query)(BuiltinCall&, Value*), unsigned Dimension>
Value* by_name(BuiltinCall& c) {
  return Query(c, c.getInt32(Dimension));
}

Value* global_id(BuiltinCall& c) {
  return c.CreateAdd(c.CreateMul(kGroupId(c, c[0]), kGroupSize(c, c[0])), local_id(c, c[0]));
}

Value* global_size(BuiltinCall& c) {
  return c.CreateMul(kGroupCount(c, c[0]), kGroupSize(c, c[0]));
}

template <Reduction How>
Value* reducing_barrier(BuiltinCall& c) {
  const Site site{.op = Op::kBarrier, .fenced = true, .reduction = How};
  return from_bits(c, emit_suspension(c.unit, c, site, {.value = to_bits(c, c[0])}), c.type());
}

Value* nanoseconds(BuiltinCall& c) { return emit_suspension(c.unit, c, {.op = Op::kClock}); }
Value* cycles(BuiltinCall& c) { return c.CreateShl(nanoseconds(c), 1); }
Value* wall_clock(BuiltinCall& c) { return c.CreateUDiv(nanoseconds(c), c.getInt64(10)); }

Value* is_shared(BuiltinCall& c) {
  Value* base = load_own(c, c.getInt64Ty(), workgroup_field(c, offsetof(abi::Workgroup, lds_base)));
  Value* span = load_own(c, c.getInt32Ty(), workgroup_field(c, offsetof(abi::Workgroup, lds_span)));
  return c.CreateICmpULT(c.CreateSub(to_bits(c, c[0]), base), to_bits(c, span));
}

// The hardware's own floating-point atomic is relaxed, at agent scope.
Value* add_float(BuiltinCall& c) {
  return emit_update(c, AtomicRMWInst::FAdd, c[0], c[1], Scope::kAgent);
}

// Device code's malloc and free, which its new and delete call.
Value* allocate(BuiltinCall& c) {
  return call_hook(c, "fenceline_allocate", c.type(),
                   {c.unit.emit_site(c, {.op = Op::kCall}), c[0]});
}

Value* deallocate(BuiltinCall& c) {
  return call_hook(c, "fenceline_deallocate", c.getVoidTy(),
                   {c.unit.emit_site(c, {.op = Op::kCall}), c[0]});
}

Value* is_local(BuiltinCall& c) {
  return c.CreateIsNotNull(call_hook(c, "fenceline_is_private", c.getInt32Ty(), {c[0]}));
}

Value* fail(BuiltinCall& c, const char* what, Value* assertion) {
  call_hook(c, "fenceline_trap", c.getVoidTy(),
            {c.unit.emit_site(c, {.op = Op::kCall, .text = what}),
             assertion ? assertion : ConstantPointerNull::get(c.getPtrTy())});
  return nullptr;
}
Value* trap(BuiltinCall& c) { return fail(c, "the kernel trapped", nullptr); }
Value* assertion(BuiltinCall& c) { return fail(c, "", c.call.arg_empty() ? nullptr : c[0]); }

Value* nothing(BuiltinCall& /*call*/) { return nullptr; }

constexpr auto kExecutionBuiltins = std::to_array<Builtin>({
    {"__ockl_get_local_id", by_argument<local_id>},
    {"__ockl_get_group_id", by_argument<kGroupId>},
    {"__ockl_get_local_size", by_argument<kGroupSize>},
    {"__ockl_get_num_groups", by_argument<kGroupCount>},
    {"__ockl_get_global_id", global_id},
    {"__ockl_get_global_size", global_size},
    {"llvm.amdgcn.workitem.id.x", by_name<local_id, 0>},
    {"llvm.amdgcn.workitem.id.y", by_name<local_id, 1>},
    {"llvm.amdgcn.workitem.id.z", by_name<local_id, 2>},
    {"llvm.amdgcn.workgroup.id.x", by_name<kGroupId, 0>},
    {"llvm.amdgcn.workgroup.id.y", by_name<kGroupId, 1>},
    {"llvm.amdgcn.workgroup.id.z", by_name<kGroupId, 2>},
    {"__ockl_wgred_add_i32", reducing_barrier<Reduction::kAdd>},
    {"__ockl_wgred_and_i32", reducing_barrier<Reduction::kAnd>},
    {"__ockl_wgred_or_i32", reducing_barrier<Reduction::kOr>},
    {"llvm.amdgcn.s.memtime", cycles},
    {"llvm.readcyclecounter", cycles},
    {"llvm.amdgcn.s.memrealtime", wall_clock},
    {"llvm.readsteadycounter", wall_clock},
    {"__ockl_steadyctr_u64", wall_clock},
    {"__ockl_cyclectr_u64", cycles},
    {"llvm.amdgcn.is.shared", is_shared},
    {"__ockl_atomic_add_noret_f32", add_float},
    {"__ockl_dm_alloc", allocate},
    {"__ockl_dm_dealloc", deallocate},
    {"llvm.amdgcn.is.private", is_local},
    {"llvm.trap", trap},
    {"llvm.debugtrap", trap},
    {"__assert_fail", assertion},
    {"__assertfail", trap},
});

// These affect only timing or the optimiser.
constexpr auto kHintBuiltins = std::to_array<Builtin>({
    {"llvm.amdgcn.s.sleep", nothing},
    {"llvm.amdgcn.s.nop", nothing},
    {"llvm.amdgcn.s.setprio", nothing},
    {"llvm.amdgcn.sched.barrier", nothing},
    {"llvm.amdgcn.sched.group.barrier", nothing},
    {"llvm.amdgcn.iglp.opt", nothing},
    {"llvm.assume", nothing},
    {"llvm.prefetch", nothing},
    {"llvm.lifetime.start", nothing},
    {"llvm.lifetime.end", nothing},
    {"llvm.experimental.noalias.scope.decl", nothing},
});

}  // namespace

Value* emit_workgroup_extent(Builder& builder, size_t offset, unsigned dimension) {
  return load_own(builder, builder.getInt32Ty(),
                  workgroup_field(builder, offset + dimension * sizeof(uint32_t)));
}

std::span<const Builtin> execution_builtins() { return kExecutionBuiltins; }
std::span<const Builtin> hint_builtins() { return kHintBuiltins; }

}  // namespace fenceline::compiler
