// flags: --offload-arch=gfx950
// gfx950 as a machine of its own: its size, its narrow floats and its matrix instructions.
#include <cmath>
#include <cstring>

#include "cases.h"

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

template <class Body>
void on_a_wavefront(Body body) {
  launch(0, 1, 64, body);
  finish_all();
}

__global__ void nothing() {}

CASE(its_size, "clean") {
  hipDeviceProp_t properties;
  (void)hipGetDeviceProperties(&properties, 0);
  assert(std::strncmp(properties.gcnArchName, "gfx950", 6) == 0);
  assert(properties.multiProcessorCount == 256 && properties.sharedMemPerBlock == 160 << 10);
  nothing<<<1, 64, 160 << 10>>>();
}

CASE(too_much_lds, "api-misuse") {
  nothing<<<1, 64, (160 << 10) + 1>>>();  // <- too_much_lds
}

CASE(its_own_branch, "race/missing-barrier") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int tile[128];
    tile[threadIdx.x] = 1;  // <- its_own_branch
#ifndef __gfx950__
    __syncthreads();
#endif
    out[threadIdx.x] = tile[127 - threadIdx.x];  // <- its_own_branch
  });
}

CASE(eight_bit_floats_are_ocps, "clean") {
  on_a_wavefront([] __device__ {
    assert(__builtin_amdgcn_cvt_pk_fp8_f32(1, 448, 0, false) == 0x7e38);
    assert(__builtin_amdgcn_cvt_pk_fp8_f32(-0.F, 1000, 0, false) == 0x7f80);
    assert(__builtin_amdgcn_cvt_pk_bf8_f32(1, 1e6F, 0, true) == 0x7c3c0000);
    assert(__builtin_amdgcn_cvt_f32_fp8(0x0100, 1) == 0x1p-9F);
    assert(__builtin_amdgcn_cvt_f32_bf8(0x7b, 0) == 57344);
  });
}

CASE(conversions_with_a_scale, "clean") {
  on_a_wavefront([] __device__ {
    assert(__builtin_amdgcn_cvt_scalef32_f32_fp8(0x3800, 5.F, 1) == 4);
    const auto wide = __builtin_amdgcn_cvt_scalef32_pk_f32_fp4(0xf100, 0.5F, 1);
    assert(wide[0] == 0.25F && wide[1] == -3);
    const auto halves = __builtin_amdgcn_cvt_scalef32_pk_f16_bf8(0xbc3c0000, 2.F, true);
    assert(halves[0] == 2 && halves[1] == -2);
    assert(__builtin_amdgcn_cvt_scalef32_pk_fp4_f32(0x11111111, 5, -100, 2.F, 2) == 0x11f41111);
    const auto bytes =
        __builtin_amdgcn_cvt_scalef32_pk_fp8_f16({1, 2}, Vector<_Float16, 2>{4, -8}, 4.F, true);
    assert(bytes[0] == 1 && bytes[1] == static_cast<short>(0xc038));
  });
}

CASE(swaps_and_truth_tables, "clean") {
  on_a_wavefront([] __device__ {
    const unsigned lane = threadIdx.x;
    const auto rows = __builtin_amdgcn_permlane16_swap(lane, 100 + lane, false, false);
    assert((lane & 16) == 0 ? rows[0] == lane && rows[1] == lane + 16
                            : rows[0] == 84 + lane && rows[1] == 100 + lane);
    const auto halves = __builtin_amdgcn_permlane32_swap(lane, lane, false, false);
    assert(halves[0] + halves[1] == lane + (lane ^ 32));
    assert(__builtin_amdgcn_bitop3_b32(0xf0, 0xcc, 0xaa, 0x6a) == 0x6a);
  });
}

CASE(transposed_read, "clean") {
  on_a_wavefront([] __device__ {
    __shared__ Vector<short, 4> tile[64];
    const int lane = threadIdx.x;
    for (int i = 0; i < 4; ++i) tile[lane][i] = 4 * lane + i;
    // Each 16 lanes have a matrix of 4 rows, and each gets a column.
    const auto column = __builtin_amdgcn_ds_read_tr16_b64_v4i16(
        (__attribute__((address_space(3))) Vector<short, 4>*)&tile[lane]);
    for (int row = 0; row < 4; ++row) assert(column[row] == lane / 16 * 64 + row * 16 + lane % 16);
  });
}

__device__ int a_at(int row, int k) { return (row * 3 + k * k) % 7 - 3; }
__device__ int b_at(int k, int column) { return (k * 5 + column * column) % 9 - 4; }

template <int Size, class Sums, class Term>
__device__ void expect_product(Sums sums, int depth, Term term) {
  const int lane = threadIdx.x;
  for (int i = 0; i < Size * Size / 64; ++i) {
    const int row = i / 4 * 8 + lane / Size * 4 + i % 4;
    float expected = 1;
    for (int k = 0; k < depth; ++k) expected += term(row, k, lane % Size);
    assert(sums[i] == expected);
  }
}

template <int Size, class Element, int Count, class Sum, class Multiply>
__device__ void multiply_wide(Multiply multiply) {
  Vector<Element, Count> a;
  Vector<Element, Count> b;
  const int lane = threadIdx.x;
  for (int i = 0; i < Count; ++i) {
    a[i] = a_at(lane % Size, lane / Size * Count + i);
    b[i] = b_at(lane / Size * Count + i, lane % Size);
  }
  expect_product<Size>(multiply(a, b, Vector<Sum, Size * Size / 64>(1)), Count * 64 / Size,
                       [](int row, int k, int column) { return a_at(row, k) * b_at(k, column); });
}

CASE(wide_matrix_instructions, "clean --schedules 1") {
  on_a_wavefront([] __device__ {
    multiply_wide<16, _Float16, 8, float>([](auto a, auto b, auto c) {
      return __builtin_amdgcn_mfma_f32_16x16x32_f16(a, b, c, 0, 0, 0);
    });
    multiply_wide<32, __bf16, 8, float>([](auto a, auto b, auto c) {
      return __builtin_amdgcn_mfma_f32_32x32x16_bf16(a, b, c, 0, 0, 0);
    });
    multiply_wide<32, signed char, 16, int>([](auto a, auto b, auto c) {
      return __builtin_amdgcn_mfma_i32_32x32x32_i8(
          __builtin_bit_cast(Vector<int, 4>, a), __builtin_bit_cast(Vector<int, 4>, b), c, 0, 0, 0);
    });
  });
}

// A has 8 bits and B has 4, so their layouts differ.
CASE(matrix_instruction_with_scales, "clean --schedules 1") {
  on_a_wavefront([] __device__ {
    constexpr int kFp4OfWhole[] = {0, 2, 4, 5, 6};
    const int line = threadIdx.x % 16;
    const int stretch = threadIdx.x / 16;
    Vector<int, 8> a = 0;
    Vector<int, 8> b = 0;
    for (int i = 0; i < 32; ++i) {
      const int of_a = a_at(line, 16 * stretch + i % 16 + i / 16 * 64);
      const int of_b = b_at(32 * stretch + i, line);
      a[i / 4] |= (__builtin_amdgcn_cvt_pk_fp8_f32(of_a, 0, 0, false) & 0xffU) << 8 * (i % 4);
      b[i / 8] |= (kFp4OfWhole[abs(of_b)] | (of_b < 0 ? 8U : 0U)) << 4 * (i % 8);
    }
    const auto scaled = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(
        a, b, Vector<float, 4>(1), 0, 4, 1, (127 + stretch) << 8, 0, 126 + line % 2);
    expect_product<16>(scaled, 128, [](int row, int k, int column) {
      return ldexpf(a_at(row, k) * b_at(k, column), k / 32 + column % 2 - 1);
    });
    const auto plain = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, Vector<float, 4>(1),
                                                                        0, 4, 0, 0, 0, 0);
    expect_product<16>(plain, 128,
                       [](int row, int k, int column) { return a_at(row, k) * b_at(k, column); });
  });
}

CASE(unwritten_operand_with_scales, "uninitialized") {
  Vector<int, 8>* never = nullptr;
  (void)hipMalloc(&never, 64 * sizeof *never);
  float* out = zeros<float>(64);
  on_a_wavefront([=] __device__ {
    const Vector<int, 8> a = never[threadIdx.x];  // <- unwritten_operand_with_scales
    out[threadIdx.x] = __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(a, a, Vector<float, 16>(0),
                                                                       2, 3, 0, 127, 0, 127)[0];
  });
}
