// DPP, permlane and reductions over a wavefront, all of which must know which lanes are active.
#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/device/suspension.h"
#include "sim/compiler/runtime_access.h"
#include "sim/model/ids.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Returns the mask of active lanes.
Value* share(BuiltinCall& c, Value* value) {
  return emit_suspension(c.unit, c, {.op = Op::kShare},
                         {.value = to_bits(c, c.CreateFreeze(value))});
}

Value* shared_values(BuiltinCall& c) {
  return call_hook(c, "fenceline_shared_values", c.getPtrTy(), {});
}

// The value that lane `source` has, or `otherwise` if there is no such lane or it is not active.
Value* from_lane(BuiltinCall& c, Value* value, Value* source, Value* otherwise) {
  if (c.call.getDataLayout().getTypeSizeInBits(c.type()) > 64)
    return c.refuse("a move between lanes of more than 8 bytes");
  Value* active = share(c, value);
  Value* index = to_bits(c, c.CreateAnd(source, kWaveSize - 1));
  Value* found = c.CreateAnd(c.CreateICmpULT(source, c.getInt32(kWaveSize)),
                             c.CreateTrunc(c.CreateLShr(active, index), c.getInt1Ty()));
  Value* bits =
      load_carried(c, c.getInt64Ty(), c.CreateGEP(c.getInt64Ty(), shared_values(c), index));
  return c.CreateSelect(found, from_bits(c, bits, c.type()), c.CreateFreeze(otherwise));
}

constexpr uint32_t kNoLane = kWaveSize;

// A row has 16 lanes. Empty for a control that does not exist.
std::optional<uint32_t> dpp_source(uint32_t control, uint32_t lane) {
  const uint32_t row = lane & ~15U;
  const uint32_t place = lane & 15;
  const uint32_t amount = control & 15;
  if (control < 0x100) return (lane & ~3U) | (control >> 2 * (lane & 3) & 3);
  switch (control >> 4) {
    case 0x10: return place + amount < 16 ? lane + amount : kNoLane;
    case 0x11: return place >= amount ? lane - amount : kNoLane;
    case 0x12: return row | ((place - amount) & 15);
    case 0x15: return row | amount;
    case 0x16: return lane ^ amount;
    default: break;
  }
  switch (control) {
    case 0x130: return lane + 1;
    case 0x134: return (lane + 1) % kWaveSize;
    case 0x138: return lane == 0 ? kNoLane : lane - 1;
    case 0x13c: return (lane - 1) % kWaveSize;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row == 0 ? kNoLane : row - 1;
    case 0x143: return lane < 32 ? kNoLane : 31;
    default: return std::nullopt;
  }
}

// From `first` on: the value, the control, the masks of rows and banks, and bound_ctrl.
Value* move_by_dpp(BuiltinCall& c, Value* old, unsigned first) {
  if (!dpp_source(c.constant(first + 1), 0)) return c.refuse("a DPP control that does not exist");
  std::array<uint8_t, kWaveSize> sources{};
  LaneMask written = 0;
  for (uint32_t lane = 0; lane < kWaveSize; ++lane) {
    sources[lane] = dpp_source(c.constant(first + 1), lane).value_or(kNoLane);
    written |= (c.constant(first + 2) >> lane / 16 & c.constant(first + 3) >> lane / 4 % 4 & 1)
               << lane;
  }
  Value* lane = emit_lane_index(c);
  Value* source = c.CreateExtractElement(ConstantDataVector::get(c.getContext(), sources), lane);
  Value* moved = from_lane(c, c[first], c.CreateZExt(source, c.getInt32Ty()),
                           c.constant(first + 4) != 0 ? Constant::getNullValue(c.type()) : old);
  if (!moved) return nullptr;
  return c.CreateSelect(
      c.CreateTrunc(c.CreateLShr(c.getInt64(written), to_bits(c, lane)), c.getInt1Ty()), moved,
      c.CreateFreeze(old));
}

// Each lane of a group of 2^`bits` finds its source among the group's fields of `selectors`.
Value* selected_source(BuiltinCall& c, Value* selectors, unsigned bits) {
  const uint64_t last = (uint64_t{1} << bits) - 1;
  Value* lane = to_bits(c, emit_lane_index(c));
  Value* field = c.CreateAnd(
      c.CreateLShr(selectors, c.CreateMul(c.CreateAnd(lane, last), c.getInt64(bits))), last);
  return c.CreateTrunc(c.CreateOr(c.CreateAnd(lane, ~last), field), c.getInt32Ty());
}

Value* move_by_dpp8(BuiltinCall& c) {
  return from_lane(c, c[0], selected_source(c, to_bits(c, c[1]), 3),
                   Constant::getNullValue(c.type()));
}

template <uint32_t OtherRow>
Value* permute_rows(BuiltinCall& c) {
  Value* selectors = c.CreateOr(to_bits(c, c[2]), c.CreateShl(to_bits(c, c[3]), 32));
  Value* source = c.CreateXor(selected_source(c, selectors, 4), OtherRow);
  if (c.constant(4) != 0) {
    Value* everyone = c.getInt64(first_lanes(c.unit.manifest.wave_size));
    c.unit.emit_unsupported_if(c, c.CreateICmpNE(share(c, c[1]), everyone),
                               "a permlane that fetches from inactive lanes");
  }
  return from_lane(c, c[1], source, c.constant(5) != 0 ? Constant::getNullValue(c.type()) : c[0]);
}

Value* swap_halves(BuiltinCall& c) {
  return from_lane(c, c[0], c.CreateXor(emit_lane_index(c), c.unit.manifest.wave_size - 32), c[0]);
}

// The first operand's odd stretches of `Width` lanes change places with the second's even ones.
template <uint32_t Width>
Value* swap_stretches(BuiltinCall& c) {
  Value* lane = emit_lane_index(c);
  Value* is_odd = c.CreateIsNotNull(c.CreateAnd(lane, Width));
  Value* active = share(c, c.CreateSelect(is_odd, c[0], c[1]));
  Value* partner = to_bits(c, c.CreateXor(lane, Width));
  c.unit.emit_unsupported_if(c, c.CreateIsNull(c.CreateAnd(c.CreateLShr(active, partner), 1)),
                             "a swap with a lane that is not active");
  Value* other = c.CreateTrunc(
      load_carried(c, c.getInt64Ty(), c.CreateGEP(c.getInt64Ty(), shared_values(c), partner)),
      c.getInt32Ty());
  Value* pair =
      c.CreateInsertValue(PoisonValue::get(c.type()), c.CreateSelect(is_odd, other, c[0]), 0);
  return c.CreateInsertValue(pair, c.CreateSelect(is_odd, c[1], other), 1);
}

template <RecurKind Kind>
Value* reduce_lanes(BuiltinCall& c) {
  const auto all = [](Type* type) { return FixedVectorType::get(type, kWaveSize); };
  Value* active = c.CreateBitCast(share(c, c[0]), all(c.getInt1Ty()));
  Value* bits = load_carried(c, all(c.getInt64Ty()), shared_values(c));
  Value* values = c.CreateBitCast(
      c.CreateTrunc(bits, all(c.getIntNTy(c.type()->getScalarSizeInBits()))), all(c.type()));
  // In the other reductions, it does no harm to count the lane's own value again.
  const bool counts = Kind == RecurKind::Add || Kind == RecurKind::FAdd || Kind == RecurKind::Xor;
  Value* neutral = counts ? Constant::getNullValue(c.type()) : c[0];
  return createSimpleReduction(
      c, c.CreateSelect(active, values, c.CreateVectorSplat(kWaveSize, neutral)), Kind);
}

constexpr auto kLanePatternBuiltins = std::to_array<Builtin>({
    {"llvm.amdgcn.update.dpp", [](BuiltinCall& c) { return move_by_dpp(c, c[0], 1); }},
    {"llvm.amdgcn.mov.dpp",
     [](BuiltinCall& c) { return move_by_dpp(c, Constant::getNullValue(c.type()), 0); }},
    {"llvm.amdgcn.mov.dpp8", move_by_dpp8},
    {"llvm.amdgcn.permlane16", permute_rows<0>},
    {"llvm.amdgcn.permlanex16", permute_rows<16>},
    {"llvm.amdgcn.permlane64", swap_halves},
    {"llvm.amdgcn.permlane16.swap", swap_stretches<16>},
    {"llvm.amdgcn.permlane32.swap", swap_stretches<32>},
    {"llvm.amdgcn.wave.reduce.add", reduce_lanes<RecurKind::Add>},
    {"llvm.amdgcn.wave.reduce.and", reduce_lanes<RecurKind::And>},
    {"llvm.amdgcn.wave.reduce.or", reduce_lanes<RecurKind::Or>},
    {"llvm.amdgcn.wave.reduce.xor", reduce_lanes<RecurKind::Xor>},
    {"llvm.amdgcn.wave.reduce.min", reduce_lanes<RecurKind::SMin>},
    {"llvm.amdgcn.wave.reduce.max", reduce_lanes<RecurKind::SMax>},
    {"llvm.amdgcn.wave.reduce.fadd", reduce_lanes<RecurKind::FAdd>},
    {"llvm.amdgcn.wave.reduce.fmin", reduce_lanes<RecurKind::FMin>},
    {"llvm.amdgcn.wave.reduce.fmax", reduce_lanes<RecurKind::FMax>},
    {"llvm.amdgcn.wave.reduce.umin", reduce_lanes<RecurKind::UMin>},
    {"llvm.amdgcn.wave.reduce.umax", reduce_lanes<RecurKind::UMax>},
    {"__ockl_wfred_add_i32", reduce_lanes<RecurKind::Add>},
    {"__ockl_wfred_add_u32", reduce_lanes<RecurKind::Add>},
    {"__ockl_wfred_add_i64", reduce_lanes<RecurKind::Add>},
    {"__ockl_wfred_add_u64", reduce_lanes<RecurKind::Add>},
    {"__ockl_wfred_add_f32", reduce_lanes<RecurKind::FAdd>},
    {"__ockl_wfred_add_f64", reduce_lanes<RecurKind::FAdd>},
    {"__ockl_wfred_min_i32", reduce_lanes<RecurKind::SMin>},
    {"__ockl_wfred_min_u32", reduce_lanes<RecurKind::UMin>},
    {"__ockl_wfred_min_i64", reduce_lanes<RecurKind::SMin>},
    {"__ockl_wfred_min_u64", reduce_lanes<RecurKind::UMin>},
    {"__ockl_wfred_min_f32", reduce_lanes<RecurKind::FMin>},
    {"__ockl_wfred_min_f64", reduce_lanes<RecurKind::FMin>},
    {"__ockl_wfred_max_i32", reduce_lanes<RecurKind::SMax>},
    {"__ockl_wfred_max_u32", reduce_lanes<RecurKind::UMax>},
    {"__ockl_wfred_max_i64", reduce_lanes<RecurKind::SMax>},
    {"__ockl_wfred_max_u64", reduce_lanes<RecurKind::UMax>},
    {"__ockl_wfred_max_f32", reduce_lanes<RecurKind::FMax>},
    {"__ockl_wfred_max_f64", reduce_lanes<RecurKind::FMax>},
    {"__ockl_wfred_and_i32", reduce_lanes<RecurKind::And>},
    {"__ockl_wfred_and_u32", reduce_lanes<RecurKind::And>},
    {"__ockl_wfred_and_i64", reduce_lanes<RecurKind::And>},
    {"__ockl_wfred_and_u64", reduce_lanes<RecurKind::And>},
    {"__ockl_wfred_or_i32", reduce_lanes<RecurKind::Or>},
    {"__ockl_wfred_or_u32", reduce_lanes<RecurKind::Or>},
    {"__ockl_wfred_or_i64", reduce_lanes<RecurKind::Or>},
    {"__ockl_wfred_or_u64", reduce_lanes<RecurKind::Or>},
    {"__ockl_wfred_xor_i32", reduce_lanes<RecurKind::Xor>},
    {"__ockl_wfred_xor_u32", reduce_lanes<RecurKind::Xor>},
    {"__ockl_wfred_xor_i64", reduce_lanes<RecurKind::Xor>},
    {"__ockl_wfred_xor_u64", reduce_lanes<RecurKind::Xor>},
});

}  // namespace

std::span<const Builtin> lane_pattern_builtins() { return kLanePatternBuiltins; }

}  // namespace fenceline::compiler
