// Arithmetic on bytes, bit fields and packed vectors.

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

Value* pack_halves_towards_zero(BuiltinCall& c) {
  const auto half = [&](Value* value) {
    return from_bits(c, call_hook(c, "fenceline_to_half_towards_zero", c.getInt32Ty(), {value}),
                     c.getHalfTy());
  };
  return c.CreateInsertElement(c.CreateVectorSplat(2, half(c[0])), half(c[1]), 1);
}

Value* both_words(BuiltinCall& c) {
  return c.CreateOr(c.CreateShl(to_bits(c, c[0]), 32), to_bits(c, c[1]));
}

// v_perm_b32. A selector below 8 names a byte, the next four the sign of an odd byte, and 12 zero.
Value* permute_bytes(BuiltinCall& c) {
  Value* bytes = both_words(c);
  Value* result = c.getInt64(0);
  for (uint64_t shift = 0; shift < 32; shift += 8) {
    Value* selector = c.CreateAnd(c.CreateLShr(to_bits(c, c[2]), shift), 0xff);
    const auto below = [&](uint64_t limit) { return c.CreateICmpULT(selector, c.getInt64(limit)); };
    Value* chosen = c.CreateLShr(bytes, c.CreateShl(c.CreateAnd(selector, 7), 3));
    Value* sign =
        c.CreateTrunc(c.CreateLShr(bytes, c.CreateOr(c.CreateShl(c.CreateAnd(selector, 3), 4), 15)),
                      c.getInt1Ty());
    Value* ones =
        c.CreateSExt(c.CreateSelect(below(12), sign, c.CreateNot(below(13))), c.getInt64Ty());
    result = c.CreateOr(
        c.CreateShl(c.CreateAnd(c.CreateSelect(below(8), chosen, ones), 0xff), shift), result);
  }
  return c.CreateTrunc(result, c.type());
}

Value* align_bytes(BuiltinCall& c) {
  return c.CreateTrunc(
      c.CreateLShr(both_words(c), c.CreateShl(c.CreateAnd(to_bits(c, c[2]), 3), 3)), c.type());
}

// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
Value* by_truth_table(BuiltinCall& c) {
  Value* result = Constant::getNullValue(c.type());
  for (unsigned row = 0; row < 8; ++row) {
    const auto bit = [&](unsigned index) {
      return (row & 4 >> index) != 0 ? c[index] : c.CreateNot(c[index]);
    };
    if ((c.constant(3) >> row & 1) != 0)
      result = c.CreateOr(c.CreateAnd({bit(0), bit(1), bit(2)}), result);
  }
  return result;
}

template <bool Signed>
Value* extract_field(BuiltinCall& c) {
  const unsigned bits = c.type()->getIntegerBitWidth();
  const auto amount = [&](Value* value) {
    return c.CreateAnd(c.CreateZExt(value, c.type()), bits - 1);
  };
  const auto down = [&](Value* value, Value* by) {
    return Signed ? c.CreateAShr(value, by) : c.CreateLShr(value, by);
  };
  Value* spare = amount(c.CreateNeg(c[2]));
  Value* field = down(c.CreateShl(down(c[0], amount(c[1])), spare), spare);
  return c.CreateSelect(c.CreateIsNull(spare), Constant::getNullValue(c.type()), field);
}

template <unsigned Count, bool Signed>
Value* dot_of_integers(BuiltinCall& c) {
  const auto widened = [&](Value* word) {
    return c.CreateIntCast(
        c.CreateBitCast(word, FixedVectorType::get(c.getIntNTy(32 / Count), Count)),
        FixedVectorType::get(c.getInt64Ty(), Count), Signed);
  };
  Value* sum = c.CreateAdd(c.CreateAddReduce(c.CreateMul(widened(c[0]), widened(c[1]))),
                           c.CreateIntCast(c[2], c.getInt64Ty(), Signed));
  if (c.constant(3) != 0) {
    sum =
        c.CreateBinaryIntrinsic(Intrinsic::smin, sum, c.getInt64(Signed ? INT32_MAX : UINT32_MAX));
    sum = c.CreateBinaryIntrinsic(Intrinsic::smax, sum, c.getInt64(INT32_MIN));
  }
  return c.CreateTrunc(sum, c.type());
}

Value* dot_of_halves(BuiltinCall& c) {
  if (c.constant(3) != 0) return c.refuse("fdot2 with its clamp");
  Type* floats = FixedVectorType::get(c.type(), 2);
  return c.CreateFAddReduce(c[2],
                            c.CreateFMul(c.CreateFPExt(c[0], floats), c.CreateFPExt(c[1], floats)));
}

constexpr auto kPackedBuiltins = std::to_array<Builtin>({
    {"llvm.amdgcn.cvt.pkrtz", pack_halves_towards_zero},
    {"llvm.amdgcn.perm", permute_bytes},
    {"llvm.amdgcn.alignbyte", align_bytes},
    {"llvm.amdgcn.bitop3", by_truth_table},
    {"llvm.amdgcn.ubfe", extract_field<false>},
    {"llvm.amdgcn.sbfe", extract_field<true>},
    {"llvm.amdgcn.fdot2", dot_of_halves},
    {"llvm.amdgcn.fdot2.f32.bf16", dot_of_halves},
    {"llvm.amdgcn.fdot2c.f32.bf16", dot_of_halves},
    {"llvm.amdgcn.sdot2", dot_of_integers<2, true>},
    {"llvm.amdgcn.sdot4", dot_of_integers<4, true>},
    {"llvm.amdgcn.sdot8", dot_of_integers<8, true>},
    {"llvm.amdgcn.udot2", dot_of_integers<2, false>},
    {"llvm.amdgcn.udot4", dot_of_integers<4, false>},
    {"llvm.amdgcn.udot8", dot_of_integers<8, false>},
});

}  // namespace

std::span<const Builtin> packed_builtins() { return kPackedBuiltins; }

}  // namespace fenceline::compiler
