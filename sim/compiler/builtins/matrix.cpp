// The v_mfma instructions. sim/engine/gpu/matrix.cpp has their layouts and arithmetic.

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/device/suspension.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using enum abi::Element;

template <uint8_t Size, uint8_t Depth, abi::Element A, abi::Element B = A>
Value* multiply(BuiltinCall& c) {
  const auto byte = [](uint64_t value) { return static_cast<uint8_t>(value); };
  const unsigned blocks =
      cast<FixedVectorType>(c.type())->getNumElements() * kWaveSize / (Size * Size);
  const abi::MatrixProduct product{A,
                                   B,
                                   Size,
                                   Depth,
                                   byte(blocks),
                                   byte(c.constant(3) & 7),
                                   byte(c.constant(4)),
                                   byte(c.constant(5) & 7)};
  const unsigned group = 1U << product.broadcast_bits;
  if (group > blocks || product.broadcast_block >= group ||
      (product.lane_pattern != 0 && A == kDouble))
    return c.refuse("these modifiers of a matrix instruction");

  Value* active = emit_suspension(c.unit, c, {.op = Op::kShare},
                                  {.value = to_bits(c, c[0]), .compare = to_bits(c, c[1])});
  Value* sums = port_field(c, offsetof(abi::Port, staging));
  store_carried(c, c[2], sums);
  call_hook(c, "fenceline_multiply_matrices", c.getVoidTy(),
            {c.unit.emit_site(c, {.op = Op::kCall}), c.getInt64(std::bit_cast<uint64_t>(product)),
             active, sums});
  return load_carried(c, c.type(), sums);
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
});

}  // namespace

std::span<const Builtin> matrix_builtins() { return kMatrixBuiltins; }

}  // namespace fenceline::compiler
