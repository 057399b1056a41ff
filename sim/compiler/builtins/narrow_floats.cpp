// Conversions to and from floats of 8 and 4 bits, which are packed into words.
#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/driver/target.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr uint64_t width_of(abi::Element format) { return format == abi::Element::kFp4 ? 4 : 8; }

uint64_t last_constant(const BuiltinCall& c) { return c.constant(c.call.arg_size() - 1); }

// Only the exponent of a scale counts.
Value* rescale(BuiltinCall& c, Value* value, Value* scale, bool divides) {
  Value* power =
      c.CreateSub(c.CreateAnd(c.CreateLShr(to_integer(c, scale), 23), 0xff), c.getInt32(127));
  return call_hook(c, "ldexpf", c.getFloatTy(), {value, divides ? c.CreateNeg(power) : power});
}

// The last operand says which element of the word, or which pair.
template <abi::Element Format, bool IsScaled>
Value* widen(BuiltinCall& c) {
  const auto element = [&](uint64_t index) {
    Value* value = call_hook(c, "fenceline_widen", c.getFloatTy(),
                             {c.getInt32(raw(as_on_target(c.unit, Format))),
                              c.CreateLShr(c[0], width_of(Format) * index % 32)});
    return c.CreateFPTrunc(IsScaled ? rescale(c, value, c[1], false) : value,
                           c.type()->getScalarType());
  };
  if (!c.type()->isVectorTy()) return element(last_constant(c));
  Value* low = c.CreateVectorSplat(2, element(2 * last_constant(c)));
  return c.CreateInsertElement(low, element(2 * last_constant(c) + 1), 1);
}

// Puts the result of a conversion in place of one element of `word`.
Value* narrow_into(BuiltinCall& c, Value* word, uint64_t index, abi::Element format,
                   SmallVector<Value*> operands) {
  const char* hook = operands.size() == 1 ? "fenceline_narrow" : "fenceline_narrow_at_random";
  const uint64_t shift = width_of(format) * index % 32;
  operands.insert(operands.begin(), c.getInt32(raw(as_on_target(c.unit, format))));
  Value* bits = c.CreateShl(call_hook(c, hook, c.getInt32Ty(), operands), shift);
  return c.CreateOr(c.CreateAnd(c.CreateFreeze(word), ~(((1U << width_of(format)) - 1) << shift)),
                    bits);
}

Value* narrow_pair(BuiltinCall& c, Value* word, abi::Element format, Value* low, Value* high) {
  const uint64_t first = 2 * last_constant(c);
  return narrow_into(c, narrow_into(c, word, first, format, {low}), first + 1, format, {high});
}

template <abi::Element Format>
Value* narrow_two(BuiltinCall& c) {
  return narrow_pair(c, c[2], Format, c[0], c[1]);
}

template <abi::Element Format>
Value* narrow_at_random(BuiltinCall& c) {
  return narrow_into(c, c[2], last_constant(c), Format, {c[0], c[1]});
}

// After the word come two floats or a pair of 16-bit ones, and then the scale.
template <abi::Element Format>
Value* narrow_scaled(BuiltinCall& c) {
  const auto source = [&](unsigned index) {
    Value* value =
        c[1]->getType()->isVectorTy() ? c.CreateExtractElement(c[1], index) : c[1 + index];
    return rescale(c, c.CreateFPExt(value, c.getFloatTy()), c[c.call.arg_size() - 2], true);
  };
  Value* low = source(0);
  Value* high = source(1);
  return c.CreateBitCast(narrow_pair(c, to_integer(c, c[0]), Format, low, high), c.type());
}

constexpr auto kNarrowFloatBuiltins = std::to_array<Builtin>({
    {"llvm.amdgcn.cvt.f32.fp8", widen<abi::Element::kFp8, false>},
    {"llvm.amdgcn.cvt.pk.f32.fp8", widen<abi::Element::kFp8, false>},
    {"llvm.amdgcn.cvt.pk.fp8.f32", narrow_two<abi::Element::kFp8>},
    {"llvm.amdgcn.cvt.sr.fp8.f32", narrow_at_random<abi::Element::kFp8>},
    {"llvm.amdgcn.cvt.scalef32.f32.fp8", widen<abi::Element::kFp8, true>},
    {"llvm.amdgcn.cvt.f32.bf8", widen<abi::Element::kBf8, false>},
    {"llvm.amdgcn.cvt.pk.f32.bf8", widen<abi::Element::kBf8, false>},
    {"llvm.amdgcn.cvt.pk.bf8.f32", narrow_two<abi::Element::kBf8>},
    {"llvm.amdgcn.cvt.sr.bf8.f32", narrow_at_random<abi::Element::kBf8>},
    {"llvm.amdgcn.cvt.scalef32.f32.bf8", widen<abi::Element::kBf8, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.f32.fp8", widen<abi::Element::kFp8, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.fp8.f32", narrow_scaled<abi::Element::kFp8>},
    {"llvm.amdgcn.cvt.scalef32.pk.f16.fp8", widen<abi::Element::kFp8, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.fp8.f16", narrow_scaled<abi::Element::kFp8>},
    {"llvm.amdgcn.cvt.scalef32.pk.bf16.fp8", widen<abi::Element::kFp8, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.fp8.bf16", narrow_scaled<abi::Element::kFp8>},
    {"llvm.amdgcn.cvt.scalef32.pk.f32.bf8", widen<abi::Element::kBf8, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.bf8.f32", narrow_scaled<abi::Element::kBf8>},
    {"llvm.amdgcn.cvt.scalef32.pk.f16.bf8", widen<abi::Element::kBf8, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.bf8.f16", narrow_scaled<abi::Element::kBf8>},
    {"llvm.amdgcn.cvt.scalef32.pk.bf16.bf8", widen<abi::Element::kBf8, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.bf8.bf16", narrow_scaled<abi::Element::kBf8>},
    {"llvm.amdgcn.cvt.scalef32.pk.f32.fp4", widen<abi::Element::kFp4, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.fp4.f32", narrow_scaled<abi::Element::kFp4>},
    {"llvm.amdgcn.cvt.scalef32.pk.f16.fp4", widen<abi::Element::kFp4, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.fp4.f16", narrow_scaled<abi::Element::kFp4>},
    {"llvm.amdgcn.cvt.scalef32.pk.bf16.fp4", widen<abi::Element::kFp4, true>},
    {"llvm.amdgcn.cvt.scalef32.pk.fp4.bf16", narrow_scaled<abi::Element::kFp4>},
});

}  // namespace

abi::Element as_on_target(const Unit& unit, abi::Element element) {
  if (!has_ocp_fp8(unit.manifest.target)) return element;
  return element == abi::Element::kFp8   ? abi::Element::kOcpFp8
         : element == abi::Element::kBf8 ? abi::Element::kOcpBf8
                                         : element;
}

std::span<const Builtin> narrow_float_builtins() { return kNarrowFloatBuiltins; }

}  // namespace fenceline::compiler
