// Ballots, shuffles and lane counting, built from the engine's four lane operations.
#include <llvm/IR/PatternMatch.h>

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

Value* emit_lane_index(Builder& builder) {
  Value* address = lane_field(builder, offsetof(abi::Lane, lane));
  return builder.CreateZExt(load_own(builder, builder.getInt8Ty(), address), builder.getInt32Ty());
}

namespace {

Value* vote(BuiltinCall& c, Value* predicate) {
  return emit_suspension(c.unit, c, {.op = Op::kBallot}, {.value = to_bits(c, predicate)});
}

Value* exchange(BuiltinCall& c, Op op, Value* value, Value* lane) {
  if (c.call.getDataLayout().getTypeSizeInBits(value->getType()) > 64) {
    return c.refuse("a shuffle of more than 8 bytes");
  }
  const Operands operands{lane ? to_bits(c, lane) : nullptr, to_bits(c, value)};
  return from_bits(c, emit_suspension(c.unit, c, {.op = op}, operands), c.type());
}

Value* lanes_below(BuiltinCall& c) {
  Value* one = c.getInt64(1);
  return c.CreateSub(c.CreateShl(one, to_bits(c, emit_lane_index(c))), one);
}

Value* count_bits(BuiltinCall& c, Value* mask) {
  return c.CreateTrunc(c.CreateUnaryIntrinsic(Intrinsic::ctpop, mask), c.type());
}

constexpr const char* kLowLanes = "fenceline.low_lanes";

template <unsigned Shift>
Value* count_below(BuiltinCall& c) {
  // With all bits set, the two halves make the lane's index, as every shuffle needs it.
  using namespace PatternMatch;
  if (match(c[0], m_AllOnes())) {
    Value* lane = emit_lane_index(c);
    if (Shift == 0) {
      Value* low = c.CreateBinaryIntrinsic(Intrinsic::umin, lane, c.getInt32(32));
      low->setName(kLowLanes);
      return c.CreateAdd(low, c[1]);
    }
    Value* low = nullptr;
    Value* rest = nullptr;
    if (match(c[1], m_Add(m_Value(low), m_Value(rest))) && low->getName().starts_with(kLowLanes))
      return c.CreateAdd(lane, rest);
  }
  Value* mask = c.CreateShl(to_bits(c, c[0]), Shift);
  return c.CreateAdd(count_bits(c, c.CreateAnd(mask, lanes_below(c))), c[1]);
}

Value* ballot(BuiltinCall& c) { return c.CreateTrunc(vote(c, c[0]), c.type()); }

Value* compare(BuiltinCall& c) {
  const auto predicate = static_cast<CmpInst::Predicate>(cast<ConstantInt>(c[2])->getZExtValue());
  return c.CreateTrunc(vote(c, c.CreateCmp(predicate, c[0], c[1])), c.type());
}

Value* any(BuiltinCall& c) { return c.CreateZExt(c.CreateIsNotNull(vote(c, c[0])), c.type()); }

Value* all(BuiltinCall& c) {
  return c.CreateZExt(c.CreateIsNull(vote(c, c.CreateIsNull(c[0]))), c.type());
}

Value* active_lane(BuiltinCall& c) {
  return count_bits(c, c.CreateAnd(vote(c, c.getTrue()), lanes_below(c)));
}

// ds_swizzle_b32 names the source lane within each group of 4, or by masks or a rotation within
// each of 32.
Value* swizzle(BuiltinCall& c) {
  const auto* constant = dyn_cast<ConstantInt>(c[1]);
  const uint64_t pattern = constant ? constant->getZExtValue() : 0xffff;
  if (pattern >= 0xe000) return c.refuse("the FFT mode of ds_swizzle");
  Value* lane = emit_lane_index(c);
  Value* source = nullptr;
  if (pattern >= 0xc000) {
    const uint64_t kept = 32 | (pattern & 31);
    const uint64_t steps = pattern >> 5 & 31;
    Value* moved = c.CreateAdd(lane, c.getInt32((pattern & 0x400) != 0 ? 32 - steps : steps));
    source = c.CreateOr(c.CreateAnd(lane, kept), c.CreateAnd(moved, ~kept & 31));
  } else if ((pattern & 0x8000) != 0) {
    Value* choice = c.CreateLShr(c.getInt32(pattern), c.CreateShl(c.CreateAnd(lane, 3), 1));
    source = c.CreateOr(c.CreateAnd(lane, 60), c.CreateAnd(choice, 3));
  } else {
    source = c.CreateOr(c.CreateAnd(lane, 32 | (pattern & 31)), pattern >> 5 & 31);
    source = c.CreateXor(source, pattern >> 10 & 31);
  }
  return exchange(c, Op::kGather, c[0], source);
}

Value* wave_barrier(BuiltinCall& c) {
  emit_suspension(c.unit, c, {.op = Op::kWaveBarrier, .scope = Scope::kWavefront});
  return nullptr;
}

constexpr auto kWaveBuiltins = std::to_array<Builtin>({
    {"__ockl_lane_u32", [](BuiltinCall& c) { return emit_lane_index(c); }},
    {"__ockl_activelane_u32", active_lane},
    {"__ockl_wfany_i32", any},
    {"__ockl_wfall_i32", all},
    {"llvm.amdgcn.wavefrontsize",
     [](BuiltinCall& c) -> Value* { return c.getInt32(c.unit.manifest.wave_size); }},
    {"llvm.amdgcn.mbcnt.lo", count_below<0>},
    {"llvm.amdgcn.mbcnt.hi", count_below<32>},
    {"llvm.amdgcn.ballot", ballot},
    {"llvm.amdgcn.icmp", compare},
    {"llvm.amdgcn.fcmp", compare},
    {"llvm.amdgcn.ds.bpermute",
     [](BuiltinCall& c) { return exchange(c, Op::kGather, c[1], c.CreateLShr(c[0], 2)); }},
    {"llvm.amdgcn.ds.permute",
     [](BuiltinCall& c) { return exchange(c, Op::kScatter, c[1], c.CreateLShr(c[0], 2)); }},
    {"llvm.amdgcn.ds.swizzle", swizzle},
    {"llvm.amdgcn.readlane", [](BuiltinCall& c) { return exchange(c, Op::kGather, c[0], c[1]); }},
    {"llvm.amdgcn.readfirstlane",
     [](BuiltinCall& c) { return exchange(c, Op::kFirstLane, c[0], nullptr); }},
    {"llvm.amdgcn.writelane",
     [](BuiltinCall& c) {
       return c.CreateSelect(c.CreateICmpEQ(emit_lane_index(c), c[1]), c[0], c[2]);
     }},
    {"llvm.amdgcn.inverse.ballot",
     [](BuiltinCall& c) {
       return c.CreateTrunc(c.CreateLShr(to_bits(c, c[0]), to_bits(c, emit_lane_index(c))),
                            c.type());
     }},
    {"llvm.amdgcn.wave.barrier", wave_barrier},
});

}  // namespace

std::span<const Builtin> wave_builtins() { return kWaveBuiltins; }

}  // namespace fenceline::compiler
