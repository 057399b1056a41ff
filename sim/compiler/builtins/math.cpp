// The GPU's arithmetic instructions. Approximate ones give the correctly rounded result here.
#include <numbers>

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

Value* constant(BuiltinCall& c, double value) { return ConstantFP::get(c[0]->getType(), value); }

template <Intrinsic::ID Id>
Value* as(BuiltinCall& c) {
  return c.CreateUnaryIntrinsic(Id, c[0]);
}

// v_sin_f32 and v_cos_f32 take whole turns.
template <Intrinsic::ID Id>
Value* of_turns(BuiltinCall& c) {
  return c.CreateUnaryIntrinsic(Id, c.CreateFMul(c[0], constant(c, 2 * std::numbers::pi)));
}

Value* reciprocal(BuiltinCall& c) { return c.CreateFDiv(constant(c, 1), c[0]); }
Value* reciprocal_root(BuiltinCall& c) {
  return c.CreateFDiv(constant(c, 1), as<Intrinsic::sqrt>(c));
}

// Every half and float is a double, so one library routine serves all three.
Value* widened(BuiltinCall& c) { return c.CreateFPExt(c[0], c.getDoubleTy()); }

Value* split(BuiltinCall& c, unsigned part) {
  Value* parts =
      c.CreateIntrinsic(Intrinsic::frexp, {c.getDoubleTy(), c.getInt32Ty()}, {widened(c)});
  return c.CreateExtractValue(parts, part);
}
Value* mantissa(BuiltinCall& c) { return c.CreateFPTrunc(split(c, 0), c.type()); }
Value* exponent(BuiltinCall& c) {
  Value* value = c.CreateSExtOrTrunc(split(c, 1), c.type());
  return c.CreateSelect(c.createIsFPClass(c[0], fcFinite), value, ConstantInt::get(c.type(), 0));
}

Value* scale(BuiltinCall& c) {
  Value* power = c.CreateSExtOrTrunc(c[1], c.getInt32Ty());
  return c.CreateFPTrunc(call_hook(c, "ldexp", c.getDoubleTy(), {widened(c), power}), c.type());
}

Value* fraction(BuiltinCall& c) {
  APFloat below_one(c.type()->getFltSemantics(), 1);
  below_one.next(true);
  Value* rest = c.CreateFSub(c[0], as<Intrinsic::floor>(c));
  Value* limit = ConstantFP::get(c.type(), below_one);
  return c.CreateSelect(c.CreateFCmpOGT(rest, limit), limit, rest);
}

// The bits of the mask are those of llvm.is.fpclass.
Value* in_class(BuiltinCall& c) {
  Value* result = c.getFalse();
  if (const auto* mask = dyn_cast<ConstantInt>(c[1])) {
    return c.createIsFPClass(c[0], mask->getZExtValue() & fcAllFlags);
  }
  for (unsigned bit = 1; bit <= fcPosInf; bit *= 2) {
    Value* wanted = c.CreateIsNotNull(c.CreateAnd(c[1], bit));
    result = c.CreateOr(result, c.CreateAnd(wanted, c.createIsFPClass(c[0], bit)));
  }
  return result;
}

Value* median(BuiltinCall& c) {
  return c.CreateMaxNum(c.CreateMinNum(c[0], c[1]),
                        c.CreateMinNum(c.CreateMaxNum(c[0], c[1]), c[2]));
}

Value* piece_of_two_over_pi(BuiltinCall& c) {
  return call_hook(c, "fenceline_trig_preop", c.type(), {c[0], c[1]});
}

constexpr auto kMathBuiltins = std::to_array<Builtin>({
    {"llvm.amdgcn.rcp", reciprocal},
    {"llvm.amdgcn.rsq", reciprocal_root},
    {"llvm.amdgcn.sqrt", as<Intrinsic::sqrt>},
    {"llvm.amdgcn.exp2", as<Intrinsic::exp2>},
    {"llvm.amdgcn.log", as<Intrinsic::log2>},
    {"llvm.amdgcn.sin", of_turns<Intrinsic::sin>},
    {"llvm.amdgcn.cos", of_turns<Intrinsic::cos>},
    {"llvm.amdgcn.frexp.mant", mantissa},
    {"llvm.amdgcn.frexp.exp", exponent},
    {"llvm.amdgcn.fract", fraction},
    {"llvm.amdgcn.class", in_class},
    {"llvm.amdgcn.fmed3", median},
    {"llvm.amdgcn.trig.preop", piece_of_two_over_pi},
    {"llvm.ldexp", scale},
    {"llvm.canonicalize", [](BuiltinCall& c) { return c[0]; }},
});

}  // namespace

std::span<const Builtin> math_builtins() { return kMathBuiltins; }

}  // namespace fenceline::compiler
