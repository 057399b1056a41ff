// DPP, matrix instructions and narrow numbers, against values worked out another way.
#include <cmath>

#include "cases.h"

template <int Control, int Rows = 15, int Banks = 15, bool Zeroes = false>
__device__ int dpp(int value) {
  return __builtin_amdgcn_update_dpp(-1, value, Control, Rows, Banks, Zeroes);
}

CASE(dpp_patterns, "clean") {
  launch(0, 1, 64, [] __device__ {
    const int lane = static_cast<int>(threadIdx.x);
    assert(dpp<0b00011011>(lane) == lane / 4 * 4 + 3 - lane % 4);
    assert(dpp<0x102>(lane) == (lane % 16 < 14 ? lane + 2 : -1));
    assert((dpp<0x113, 15, 15, true>(lane)) == (lane % 16 < 3 ? 0 : lane - 3));
    assert(dpp<0x121>(lane) == (lane % 16 == 0 ? lane + 15 : lane - 1));
    assert(dpp<0x130>(lane) == (lane == 63 ? -1 : lane + 1) &&
           dpp<0x13c>(lane) == (lane + 63) % 64);
    assert(dpp<0x140>(lane) == lane / 16 * 16 + 15 - lane % 16);
    assert((dpp<0x141, 0b0010, 0b0011>(lane)) == (lane >= 16 && lane < 24 ? 39 - lane : -1));
    if (lane % 2 == 0) assert(dpp<0x111>(lane) == -1);
    assert(__builtin_amdgcn_ds_swizzle(lane, 0xc020) == lane / 32 * 32 + (lane + 1) % 32);
  });
}

CASE(dpp_scan, "clean") {
  launch(0, 1, 64, [] __device__ {
    const int lane = static_cast<int>(threadIdx.x);
    int sum = lane;
    sum += dpp<0x111, 15, 15, true>(sum);
    sum += dpp<0x112, 15, 15, true>(sum);
    sum += dpp<0x114, 15, 15, true>(sum);
    sum += dpp<0x118, 15, 15, true>(sum);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x142, 0b1010, 15, false);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x143, 0b1100, 15, false);
    assert(sum == lane * (lane + 1) / 2);
  });
}

extern "C" __device__ int __ockl_wfred_add_i32(int);
extern "C" __device__ float __ockl_wfred_min_f32(float);

CASE(reductions_count_active_lanes, "clean") {
  launch(0, 1, 64, [] __device__ {
    if (threadIdx.x < 10 || threadIdx.x > 12) return;
    assert(__ockl_wfred_add_i32(static_cast<int>(threadIdx.x)) == 33);
    assert(__ockl_wfred_min_f32(static_cast<float>(threadIdx.x)) == 10);
  });
}

template <class T, int Count>
using Vector = T __attribute__((ext_vector_type(Count)));

__device__ inline int element_a(int row, int k) { return (3 * row + 5 * k) % 7 - 3; }
__device__ inline int element_b(int k, int column) { return (2 * k + column * column) % 5 - 2; }

__device__ inline int product(int row, int column, int depth) {
  int sum = 1;
  for (int k = 0; k < depth; ++k) sum += element_a(row, k) * element_b(k, column);
  return sum;
}

// `encode` gives an element's bits, and `multiply` takes the two operands as 64 bits each.
template <int Size, int Depth, int Bits, class Encode, class Multiply>
__device__ void check_product(Encode encode, Multiply multiply) {
  constexpr int kPerLane = Depth * Size / 64;
  const int column = static_cast<int>(threadIdx.x) % Size;
  const int part = static_cast<int>(threadIdx.x) / Size;
  uint64_t a = 0;
  uint64_t b = 0;
  for (int i = 0; i < kPerLane; ++i) {
    a |= uint64_t{encode(element_a(column, part * kPerLane + i))} << Bits * i;
    b |= uint64_t{encode(element_b(part * kPerLane + i, column))} << Bits * i;
  }
  const auto sums = multiply(a, b);
  for (int i = 0; i < Size * Size / 64; ++i) {
    const int row = Bits == 64 ? 4 * i + part : i / 4 * 8 + 4 * part + i % 4;
    assert(static_cast<int>(sums[i]) == product(row, column, Depth));
  }
}

template <class To, class From>
__device__ To bits_as(From from) {
  return __builtin_bit_cast(To, from);
}

CASE(matrix_products, "clean") {
  launch(0, 2, 64, [] __device__ {
    const auto single = [](int x) { return bits_as<uint32_t>(static_cast<float>(x)); };
    const auto half = [](int x) { return bits_as<uint16_t>(static_cast<_Float16>(x)); };
    const Vector<float, 4> four = 1;
    const Vector<float, 16> sixteen = 1;
    check_product<32, 8, 16>(half, [=](uint64_t a, uint64_t b) {
      return __builtin_amdgcn_mfma_f32_32x32x8f16(
          bits_as<Vector<_Float16, 4>>(a), bits_as<Vector<_Float16, 4>>(b), sixteen, 0, 0, 0);
    });
    check_product<16, 16, 16>([=](int x) { return single(x) >> 16; },
                              [=](uint64_t a, uint64_t b) {
                                return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(
                                    bits_as<Vector<short, 4>>(a), bits_as<Vector<short, 4>>(b),
                                    four, 0, 0, 0);
                              });
    check_product<16, 4, 32>(single, [=](uint32_t a, uint32_t b) {
      return __builtin_amdgcn_mfma_f32_16x16x4f32(bits_as<float>(a), bits_as<float>(b), four, 0, 0,
                                                  0);
    });
    check_product<16, 4, 64>([](int x) { return bits_as<uint64_t>(static_cast<double>(x)); },
                             [](uint64_t a, uint64_t b) {
                               return __builtin_amdgcn_mfma_f64_16x16x4f64(
                                   bits_as<double>(a), bits_as<double>(b), Vector<double, 4>(1), 0,
                                   0, 0);
                             });
    check_product<32, 16, 8>([](int x) { return static_cast<uint8_t>(x); },
                             [](int64_t a, int64_t b) {
                               return __builtin_amdgcn_mfma_i32_32x32x16_i8(
                                   a, b, Vector<int, 16>(1), 0, 0, 0);
                             });
    check_product<16, 32, 8>(
        [](int x) { return static_cast<uint8_t>(__builtin_amdgcn_cvt_pk_fp8_f32(x, 0, 0, false)); },
        [=](int64_t a, int64_t b) {
          return __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(a, b, four, 0, 0, 0);
        });
  });
}

CASE(matrix_blocks_and_broadcast, "clean") {
  launch(0, 1, 64, [] __device__ {
    const unsigned lane = threadIdx.x;
    const auto value = static_cast<float>(lane);
    const auto own = __builtin_amdgcn_mfma_f32_4x4x1f32(value, value, Vector<float, 4>(0), 0, 0, 0);
    const auto shared =
        __builtin_amdgcn_mfma_f32_4x4x1f32(value, value, Vector<float, 4>(0), 4, 2, 0);
    const unsigned first = lane / 4 * 4;
    for (unsigned row = 0; row < 4; ++row)
      assert(own[row] == (first + row) * lane && shared[row] == (8 + row) * lane);
  });
}

CASE(matrix_needs_every_lane, "unsupported") {
  launch(0, 1, 32, [] __device__ {
    Vector<float, 4> sums = 0;
    sums = __builtin_amdgcn_mfma_f32_4x4x1f32(1, 1, sums, 0, 0, 0);  // <- matrix_needs_every_lane
    assert(sums[0] == 1);
  });
}

CASE(eight_bit_floats, "clean") {
  launch(0, 1, 256, [] __device__ {
    const int bits = static_cast<int>(threadIdx.x);
    const float narrow = __builtin_amdgcn_cvt_f32_fp8(bits << 8, 1);
    const float wide = __builtin_amdgcn_cvt_pk_f32_bf8(bits << 24, true)[1];
    assert(std::isnan(narrow) == (bits == 0x80) && std::isnan(wide) == (bits == 0x80));
    assert(__builtin_amdgcn_cvt_pk_fp8_f32(narrow, 0, 0x1234, true) == (bits << 16 | 0x1234));
    assert(__builtin_amdgcn_cvt_pk_bf8_f32(0, wide, 0, false) == bits << 8);
    if (bits == 1) assert(narrow == 0x1p-10F && wide == 0x1p-17F);
    if (bits == 0xff) assert(narrow == -240 && wide == -57344);
    // Ties go to even, too much is NaN, and there is no negative zero.
    assert(__builtin_amdgcn_cvt_pk_fp8_f32(1.0625F, 1.1875F, 0, false) == 0x4240);
    assert(__builtin_amdgcn_cvt_pk_fp8_f32(248, -1e-9F, 0, false) == 0x0080);
    assert(__builtin_amdgcn_cvt_sr_fp8_f32(1.03125F, bits << 12, 0, 0) ==
           (bits < 192 ? 0x40 : 0x41));
  });
}

CASE(bytes_and_fields, "clean") {
  launch(0, 1, 1, [] __device__ {
    assert(__byte_perm(0x33221100, 0x77665544, 0x7150) == 0x77115500);
    assert(__builtin_amdgcn_perm(0x77668544, 0x33221100, 0x0c0a0d06) == 0x00ffff66);
    assert(__builtin_amdgcn_alignbyte(0x77665544, 0x33221100, 1) == 0x44332211);
    assert(__builtin_amdgcn_ubfe(0xabcd, 4, 8) == 0xbc &&
           __builtin_amdgcn_sbfe(0xabcd, 4, 8) == 0xffffffbc);
    assert(__builtin_amdgcn_sdot4(0x01ff0203, 0x05040302, 10, false) == 23);
    assert(__builtin_amdgcn_udot4(0xff, 0xff, UINT32_MAX - 5, true) == UINT32_MAX);
    const auto halves = __builtin_amdgcn_cvt_pkrtz(1e6F, -1.0009F);
    assert(halves[0] == 65504 && halves[1] == -1);
    assert(__builtin_amdgcn_fdot2(Vector<_Float16, 2>{2, 3}, Vector<_Float16, 2>{4, 5}, 1, false) ==
           24);
  });
}
