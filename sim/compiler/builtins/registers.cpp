// Hardware registers, and the launch data that code can read from memory.
#include <llvm/IR/Operator.h>

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/builtins/hardware_registers.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Compute units are dealt out to the chiplets in turn, and there to four shader engines. A unit's
// wavefronts are dealt out to four SIMDs.
Value* get_register(BuiltinCall& c) {
  const auto field = RegisterField::decode(c.constant(0));
  if (field.id != kChipletRegister && field.id != kPlaceRegister && field.id != kRdnaPlaceRegister)
    return c.refuse("s_getreg of anything but a wavefront's place");
  Value* unit =
      load_own(c, c.getInt32Ty(), workgroup_field(c, offsetof(abi::Workgroup, compute_unit)));
  Value* slot = call_hook(c, "fenceline_wave_slot", c.getInt32Ty(), {});
  const auto digit = [&](Value* number, uint32_t below, uint32_t count, uint32_t place) {
    return c.CreateShl(c.CreateURem(c.CreateUDiv(number, c.getInt32(below)), c.getInt32(count)),
                       place);
  };
  Value* whole = digit(unit, 1, kChipletsPerGpu, 0);
  if (field.id == kPlaceRegister)
    whole =
        c.CreateOr({digit(slot, 4, 16, 0), digit(slot, 1, 4, 4),
                    digit(unit, 4 * kChipletsPerGpu, 16, 8), digit(unit, kChipletsPerGpu, 4, 13)});
  if (field.id == kRdnaPlaceRegister)
    whole = c.CreateOr({digit(slot, 4, 32, 0), digit(slot, 1, 4, 8), digit(unit, 1, 16, 10),
                        digit(unit, 16, 2, 16), digit(unit, 32, 8, 18)});
  return c.CreateAnd(c.CreateLShr(whole, field.offset), UINT32_MAX >> (32 - field.size));
}

// Programs also clear the bit after FP16_OVFL, which is for graphics.
Value* set_register(BuiltinCall& c) {
  const auto field = RegisterField::decode(c.constant(0));
  if (field.id != kModeRegister || field.offset != kSaturationBit || field.size > 2)
    return c.refuse("s_setreg of anything but FP16_OVFL");
  store_own(c, c.CreateTrunc(c.CreateAnd(c[1], 1), c.getInt8Ty()),
            lane_field(c, offsetof(abi::Lane, saturates)));
  return nullptr;
}

bool is_used_within(const Value& pointer, uint64_t size, const DataLayout& layout) {
  return all_of(pointer.users(), [&](const User* user) {
    if (isa<CastInst>(user)) return is_used_within(*user, size, layout);
    const auto* step = dyn_cast<GEPOperator>(user);
    APInt offset(64, 0);
    return !step || !step->accumulateConstantOffset(layout, offset) || offset.ult(size);
  });
}

AllocaInst* add_local(Builder& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->front();
  return Builder(&entry, entry.begin()).CreateAlloca(type, 0, nullptr);
}

// A local copy of the first `size` bytes, of which `fill` sets those that are not zero.
Value* launch_data(BuiltinCall& c, uint64_t size,
                   function_ref<void(unsigned, function_ref<void(uint64_t, Value*)>)> fill) {
  if (!is_used_within(c.call, size, c.call.getDataLayout()))
    return c.refuse("launch data other than the sizes of the grid and the workgroup");
  Type* type = ArrayType::get(c.getInt8Ty(), size);
  Value* data = add_local(c, type);
  store_own(c, c.getIntN(8 * size, 0), data);
  for (const unsigned dimension : {0, 1, 2})
    fill(dimension, [&](uint64_t offset, Value* value) {
      store_own(c, value, c.CreatePtrAdd(data, c.getInt64(offset)));
    });
  return c.CreateAddrSpaceCast(data, c.type());
}

Value* implicit_arguments(BuiltinCall& c) {
  return launch_data(c, 64, [&](uint64_t i, auto put) {
    put(4 * i, emit_workgroup_extent(c, offsetof(abi::Workgroup, count), i));
    put(12 + 2 * i,
        c.CreateTrunc(emit_workgroup_extent(c, offsetof(abi::Workgroup, size), i), c.getInt16Ty()));
  });
}

Value* dispatch_packet(BuiltinCall& c) {
  return launch_data(c, 24, [&](uint64_t i, auto put) {
    Value* size = emit_workgroup_extent(c, offsetof(abi::Workgroup, size), i);
    put(4 + 2 * i, c.CreateTrunc(size, c.getInt16Ty()));
    put(12 + 4 * i,
        c.CreateMul(size, emit_workgroup_extent(c, offsetof(abi::Workgroup, count), i)));
  });
}

constexpr auto kRegisterBuiltins = std::to_array<Builtin>({
    {"llvm.amdgcn.s.getreg", get_register},
    {kSetRegister, set_register},
    {"llvm.amdgcn.implicitarg.ptr", implicit_arguments},
    {"llvm.amdgcn.dispatch.ptr", dispatch_packet},
});

}  // namespace

std::span<const Builtin> register_builtins() { return kRegisterBuiltins; }

}  // namespace fenceline::compiler
