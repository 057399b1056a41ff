// The v_mfma instructions, and the reads that feed them. sim/engine/gpu/matrix.cpp has their
// layouts and arithmetic.

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/builtins/cache_bits.h"
#include "sim/compiler/builtins/lds_loads.h"
#include "sim/compiler/device/suspension.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using enum abi::Element;

void share_among_all(BuiltinCall& c, Operands operands) {
  Value* active = emit_suspension(c.unit, c, {.op = Op::kShare}, operands);
  c.unit.emit_unsupported_if(c, c.CreateIsNotNull(c.CreateNot(active)),
                             "a matrix instruction that only some lanes of a wavefront reach");
}

// Lanes share 8 bytes at a time, so wider operands are multiplied in parts of the depth.
template <uint8_t Size, uint8_t Depth, abi::Element A, abi::Element B = A>
Value* multiply(BuiltinCall& c) {
  const auto byte = [](uint64_t value) { return static_cast<uint8_t>(value); };
  const unsigned blocks =
      cast<FixedVectorType>(c.type())->getNumElements() * kWaveSize / (Size * Size);
  const uint64_t parts = divideCeil(c[0]->getType()->getPrimitiveSizeInBits(), 64);
  const abi::MatrixProduct product{as_on_target(c.unit, A),
                                   as_on_target(c.unit, B),
                                   Size,
                                   byte(Depth / parts),
                                   byte(blocks),
                                   byte(c.constant(3) & 7),
                                   byte(c.constant(4)),
                                   byte(c.constant(5) & 7)};
  const unsigned group = 1U << product.broadcast_bits;
  if (group > blocks || product.broadcast_block >= group ||
      (product.lane_pattern != 0 && A == kDouble))
    return c.refuse("these modifiers of a matrix instruction");

  Value* sums = c[2];
  for (uint64_t part = 0; part < parts; ++part) {
    const auto piece = [&](Value* whole) {
      return c.CreateZExtOrTrunc(c.CreateLShr(to_integer(c, whole), 64 * part), c.getInt64Ty());
    };
    share_among_all(c, {.value = piece(c[0]), .compare = piece(c[1])});
    Value* staging = port_field(c, offsetof(abi::Port, staging));
    store_carried(c, sums, staging);
    call_hook(c, "fenceline_multiply_matrices", c.getVoidTy(),
              {c.getInt64(std::bit_cast<uint64_t>(product)), staging});
    sums = load_carried(c, c.type(), staging);
  }
  return sums;
}

// The operands are A, B and the sums, the formats of A and B, and for each the number of a byte and
// the word that has its scale there.
template <uint8_t Size, uint8_t Depth>
Value* multiply_with_scales(BuiltinCall& c) {
  using abi::ScaledOperands;
  constexpr std::array kFormats{kOcpFp8, kOcpBf8, kFp6, kBf6, kFp4};
  if (std::max(c.constant(3), c.constant(4)) >= kFormats.size())
    return c.refuse("these formats of a matrix instruction");
  Builder entry(&*c.call.getFunction()->getEntryBlock().getFirstInsertionPt());
  Value* own =
      entry.CreateAlloca(ArrayType::get(c.getInt64Ty(), sizeof(ScaledOperands) / 8), 0, nullptr);
  const auto field = [&](size_t offset) { return c.CreatePtrAdd(own, c.getInt64(offset)); };
  for (const unsigned side : {0, 1}) {
    Value* scale =
        c.CreateAnd(c.CreateLShr(c[6 + 2 * side], 8 * (c.constant(5 + 2 * side) & 3)), 0xff);
    store_carried(c, c[side], field(side * sizeof ScaledOperands{}.elements[0]));
    Value* is_set = c.CreateZExt(c.CreateIsNotNull(c[6 + 2 * side]), c.getInt32Ty());
    store_carried(c, c.CreateOr(scale, c.CreateShl(is_set, 8)),
                  field(offsetof(ScaledOperands, scales) + side * sizeof(uint32_t)));
  }
  store_carried(c, c[2], field(offsetof(ScaledOperands, sums)));
  share_among_all(c, {.value = to_bits(c, own)});
  const abi::MatrixProduct product{kFormats[c.constant(3)], kFormats[c.constant(4)], Size, Depth};
  call_hook(c, "fenceline_multiply_scaled", c.getVoidTy(),
            {c.getInt64(std::bit_cast<uint64_t>(product))});
  return load_carried(c, c.type(), field(offsetof(ScaledOperands, sums)));
}

// Each lane reads 8 bytes of LDS. Each row of 16 lanes then deals its elements out in turn.
template <unsigned Bits>
Value* read_transposed(BuiltinCall& c) {
  constexpr uint64_t kCount = 64 / Bits;
  emit_compiler_wait(c.unit, c, CompilerWait::kAtAccess);
  share_among_all(c, {.value = emit_access(c.unit, c, {c[0], c.getInt64Ty()})});
  Value* shared = call_hook(c, "fenceline_shared_values", c.getPtrTy(), {});
  Value* lane = to_bits(c, emit_lane_index(c));
  Value* result = c.getInt64(0);
  for (uint64_t element = 0; element < kCount; ++element) {
    Value* place = c.CreateAdd(c.CreateAnd(lane, 15), c.getInt64(16 * element));
    Value* source = c.CreateAdd(c.CreateAnd(lane, 48), c.CreateLShr(place, Log2_64(kCount)));
    Value* word = load_carried(c, c.getInt64Ty(), c.CreateGEP(c.getInt64Ty(), shared, source));
    Value* bits = c.CreateLShr(word, c.CreateShl(c.CreateAnd(place, kCount - 1), Log2_64(Bits)));
    result = c.CreateOr(c.CreateShl(c.CreateAnd(bits, (1U << Bits) - 1), Bits * element), result);
  }
  return from_bits(c, result, c.type());
}

constexpr auto kMatrixBuiltins = std::to_array<Builtin>({
    {"llvm.amdgcn.mfma.f32.32x32x1f32", multiply<32, 1, kFloat>},
    {"llvm.amdgcn.mfma.f32.16x16x1f32", multiply<16, 1, kFloat>},
    {"llvm.amdgcn.mfma.f32.4x4x1f32", multiply<4, 1, kFloat>},
    {"llvm.amdgcn.mfma.f32.32x32x2f32", multiply<32, 2, kFloat>},
    {"llvm.amdgcn.mfma.f32.16x16x4f32", multiply<16, 4, kFloat>},
    {"llvm.amdgcn.mfma.f32.32x32x4f16", multiply<32, 4, kHalf>},
    {"llvm.amdgcn.mfma.f32.16x16x4f16", multiply<16, 4, kHalf>},
    {"llvm.amdgcn.mfma.f32.4x4x4f16", multiply<4, 4, kHalf>},
    {"llvm.amdgcn.mfma.f32.32x32x8f16", multiply<32, 8, kHalf>},
    {"llvm.amdgcn.mfma.f32.16x16x16f16", multiply<16, 16, kHalf>},
    {"llvm.amdgcn.mfma.f32.32x32x4bf16.1k", multiply<32, 4, kBfloat>},
    {"llvm.amdgcn.mfma.f32.16x16x4bf16.1k", multiply<16, 4, kBfloat>},
    {"llvm.amdgcn.mfma.f32.4x4x4bf16.1k", multiply<4, 4, kBfloat>},
    {"llvm.amdgcn.mfma.f32.32x32x8bf16.1k", multiply<32, 8, kBfloat>},
    {"llvm.amdgcn.mfma.f32.16x16x16bf16.1k", multiply<16, 16, kBfloat>},
    {"llvm.amdgcn.mfma.i32.32x32x4i8", multiply<32, 4, kInt8>},
    {"llvm.amdgcn.mfma.i32.16x16x4i8", multiply<16, 4, kInt8>},
    {"llvm.amdgcn.mfma.i32.4x4x4i8", multiply<4, 4, kInt8>},
    {"llvm.amdgcn.mfma.i32.32x32x8i8", multiply<32, 8, kInt8>},
    {"llvm.amdgcn.mfma.i32.16x16x16i8", multiply<16, 16, kInt8>},
    {"llvm.amdgcn.mfma.i32.32x32x16.i8", multiply<32, 16, kInt8>},
    {"llvm.amdgcn.mfma.f32.32x32x16.fp8.fp8", multiply<32, 16, kFp8>},
    {"llvm.amdgcn.mfma.f32.32x32x16.fp8.bf8", multiply<32, 16, kFp8, kBf8>},
    {"llvm.amdgcn.mfma.f32.32x32x16.bf8.fp8", multiply<32, 16, kBf8, kFp8>},
    {"llvm.amdgcn.mfma.f32.32x32x16.bf8.bf8", multiply<32, 16, kBf8>},
    {"llvm.amdgcn.mfma.i32.16x16x32.i8", multiply<16, 32, kInt8>},
    {"llvm.amdgcn.mfma.f32.16x16x32.fp8.fp8", multiply<16, 32, kFp8>},
    {"llvm.amdgcn.mfma.f32.16x16x32.fp8.bf8", multiply<16, 32, kFp8, kBf8>},
    {"llvm.amdgcn.mfma.f32.16x16x32.bf8.fp8", multiply<16, 32, kBf8, kFp8>},
    {"llvm.amdgcn.mfma.f32.16x16x32.bf8.bf8", multiply<16, 32, kBf8>},
    {"llvm.amdgcn.mfma.f32.32x32x4.xf32", multiply<32, 4, kXf32>},
    {"llvm.amdgcn.mfma.f32.16x16x8.xf32", multiply<16, 8, kXf32>},
    {"llvm.amdgcn.mfma.f64.16x16x4f64", multiply<16, 4, kDouble>},
    {"llvm.amdgcn.mfma.f32.16x16x32.f16", multiply<16, 32, kHalf>},
    {"llvm.amdgcn.mfma.f32.32x32x16.f16", multiply<32, 16, kHalf>},
    {"llvm.amdgcn.mfma.f32.16x16x32.bf16", multiply<16, 32, kBfloat>},
    {"llvm.amdgcn.mfma.f32.32x32x16.bf16", multiply<32, 16, kBfloat>},
    {"llvm.amdgcn.mfma.i32.16x16x64.i8", multiply<16, 64, kInt8>},
    {"llvm.amdgcn.mfma.i32.32x32x32.i8", multiply<32, 32, kInt8>},
    {"llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4", multiply_with_scales<16, 128>},
    {"llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4", multiply_with_scales<32, 64>},
    {"llvm.amdgcn.ds.read.tr16.b64", read_transposed<16>},
    {"llvm.amdgcn.ds.read.tr8.b64", read_transposed<8>},
    {"llvm.amdgcn.ds.read.tr4.b64", read_transposed<4>},
});

}  // namespace

std::span<const Builtin> matrix_builtins() { return kMatrixBuiltins; }

}  // namespace fenceline::compiler
