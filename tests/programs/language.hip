// Device code that must compute on the simulator what it computes on a GPU.
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>

#include <cmath>

#include "cases.h"

CASE(ids_in_three_dimensions, "clean") {
  int* seen = zeros(size_t{24} * 105);
  launch(0, dim3(2, 3, 4), dim3(5, 3, 7), [=] __device__ {
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    seen[block * 105 + thread] += __lane_id() == thread % warpSize ? 1 : 0;
  });
  finish_all();
  for (int i = 0; i < 24 * 105; ++i) assert(seen[i] == 1);
}

CASE(shuffles, "clean") {
  launch(0, 1, 128, [] __device__ {
    const int lane = static_cast<int>(__lane_id());
    assert(__shfl(lane, 5) == 5 && __shfl(lane, 1, 16) == lane / 16 * 16 + 1);
    assert(__shfl_up(lane, 2) == (lane < 2 ? lane : lane - 2));
    assert(__shfl_down(lane * 0.5, 3) == (lane > 60 ? lane : lane + 3) * 0.5);
    assert(__builtin_amdgcn_readlane(lane, 9) == 9);
    assert(__builtin_amdgcn_ds_permute(4 * (63 - lane), lane) == 63 - lane);
    assert(__builtin_amdgcn_ds_swizzle(lane, 0x041f) == (lane ^ 1));
    if (lane >= 7) assert(__builtin_amdgcn_readfirstlane(lane) == 7);
  });
}

CASE(ballots_under_divergence, "clean") {
  launch(0, 1, 64, [] __device__ {
    const unsigned lane = threadIdx.x;
    for (unsigned i = 0; i <= lane % 4; ++i) {
      assert(__popcll(__ballot(1)) == 16 * (4 - i));
      if (lane % 8 == i) continue;
      assert(__popcll(__ballot(1)) == 16 * (4 - i) - 8);
    }
    assert(__ballot(1) == ~0ULL && __any(lane == 63) && !__all(lane != 63));
    switch (lane % 3) {
      case 0: assert(__popcll(__ballot(1)) == 22); [[fallthrough]];
      case 1: assert(__popcll(__ballot(1)) == 43); break;
      default: assert(__popcll(__ballot(1)) == 21);
    }
  });
}

template <class T>
void check_math(double tolerance) {
  constexpr int kCount = 12;
  constexpr int kFunctions = 13;
  T* inputs = zeros<T>(kCount);
  T* results = zeros<T>(size_t{kCount} * kFunctions);
  for (int i = 0; i < kCount; ++i) inputs[i] = static_cast<T>(0.013 * std::pow(11.3, i * 1.7));
  const auto evaluate = [] __host__ __device__(T x, T * out) {
    const T small = x / (1 + x);
    int exponent = 0;
    *out++ = std::sin(x);
    *out++ = std::cos(x);
    *out++ = std::tan(x);
    *out++ = std::exp(small);
    *out++ = std::log(x);
    *out++ = std::pow(x, small);
    *out++ = std::sqrt(x);
    *out++ = std::tanh(x);
    *out++ = std::erf(small);
    *out++ = std::cbrt(x);
    *out++ = std::atan2(x, T{2});
    *out++ = std::fmod(x, T{3});
    *out = std::ldexp(std::frexp(x, &exponent), 3);
  };
  launch(0, 1, kCount,
         [=] __device__ { evaluate(inputs[threadIdx.x], results + threadIdx.x * kFunctions); });
  finish_all();
  for (int i = 0; i < kCount; ++i) {
    T expected[kFunctions];
    evaluate(inputs[i], expected);
    for (int f = 0; f < kFunctions; ++f) {
      assert(std::fabs(results[i * kFunctions + f] - expected[f]) <=
             tolerance * std::fabs(expected[f]));
    }
  }
}
CASE(float_math, "clean") { check_math<float>(1e-5); }
CASE(double_math, "clean") { check_math<double>(1e-13); }

CASE(fast_math_and_bits, "clean") {
  launch(0, 1, 1, [] __device__ {
    const unsigned one = blockDim.x;
    const auto x = static_cast<float>(one);
    assert(fabsf(__expf(x) - 2.7182818F) < 1e-5F && fabsf(__sinf(x) - 0.841471F) < 1e-5F);
    assert(rsqrtf(4 * x) == 0.5F && __fdividef(x, 4) == 0.25F && __saturatef(3 * x) == 1);
    assert(__mul24(one, -3) == -3 && __umulhi(one << 31, 4) == 2 && __clz(one) == 31);
    assert(__brev(one) == 1U << 31 && __ffs(8 * one) == 4 &&
           __byte_perm(one, 0, 0x0123) == 1 << 24);
    printf("%d\n", __mul24(one, 2));
    float sine = 0;
    float cosine = 0;
    sincosf(x - 1, &sine, &cosine);
    assert(sine == 0 && cosine == 1);
  });
}

CASE(halves, "clean") {
  launch(0, 1, 1, [] __device__ {
    const auto one = static_cast<float>(blockDim.x);
    const __half2 pair =
        __hfma2(__floats2half2_rn(one, 2), __float2half2_rn(3), __float2half2_rn(1));
    assert(__low2float(pair) == 4 && __high2float(pair) == 7);
    assert(__half2float(__hadd(__float2half(2048 * one), __float2half(1))) == 2048);
    assert(__half2float(hsqrt(__float2half(9 * one))) == 3);
    assert(fabsf(__half2float(hexp(__float2half(one))) - 2.718F) < 2e-3F);
    assert(static_cast<float>(hip_bfloat16(257 * one)) == 256);
    assert(static_cast<float>(static_cast<__bf16>(259 * one)) == 260);
  });
}

CASE(atomic_arithmetic, "clean") {
  int* ints = zeros(6);
  auto* floats = zeros<float>();
  auto* doubles = zeros<double>();
  launch(0, 2, 64, [=] __device__ {
    const int lane = static_cast<int>(threadIdx.x);
    atomicMin(ints, -lane);
    atomicMax(ints + 1, lane);
    atomicOr(ints + 2, 1 << lane % 8);
    atomicXor(ints + 3, lane + static_cast<int>(blockIdx.x));
    atomicSub(ints + 4, 2);
    atomicDec(reinterpret_cast<unsigned*>(ints + 5), 199);
    atomicAdd(floats, 0.5F);
    unsafeAtomicAdd(doubles, 0.25);
  });
  finish_all();
  assert(ints[0] == -63 && ints[1] == 63 && ints[2] == 255 && ints[3] == 64 && ints[4] == -256);
  assert(ints[5] == 72 && *floats == 64 && *doubles == 32);
}

__device__ void atomicIncAndRelease(int* flag) {
  __builtin_amdgcn_atomic_inc32(reinterpret_cast<unsigned*>(flag), 9, kRelease, "");
}

CASE(own_increment_keeps_its_order, "clean") {
  int* words = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    words[1] = 1;
    atomicIncAndRelease(words);
  });
  launch(1, 1, 1, [=] __device__ {
    await(words);
    assert(words[1] == 1);
  });
}

CASE(hips_increment_is_relaxed, "race") {
  int* words = zeros(2);
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 0) {
      words[1] = 1;  // <- hips_increment_is_relaxed
      atomicInc(reinterpret_cast<unsigned*>(words), 9);
    } else {
      await<kAcquire, kAgent>(words);
      assert(words[1] == 1);
    }
  });
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ void count_down(int* word, int n) {
  if (n == 0) return;
  count_down(word, n - 1);
  *word += 1;  // <- race_inside_recursion
}

__device__ void signal_recursively(int* flag, int n) {
  if (n > 0) signal_recursively(flag, n - 1);
  atomicAdd(flag, 1);  // <- atomic_inside_recursion
}

CASE(recursion, "clean") {
  launch(0, 1, 8, [] __device__ {
    int own = 0;
    count_down(&own, fibonacci(10));
    assert(own == 55);
  });
}

CASE(race_inside_recursion, "race") {
  int* word = zeros();
  launch(0, 2, 1, [=] __device__ { count_down(word, 2); });
}

CASE(atomic_inside_recursion, "unsupported") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { signal_recursively(flag, 1); });
}

struct Shape {
  __device__ virtual int sides() const { return 0; }
};
struct Square : Shape {
  __device__ int sides() const override { return 4; }
};
__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*operations[2])(int) = {twice, negated};

CASE(indirect_calls, "clean") {
  launch(0, 1, 2, [] __device__ {
    const Shape plain;
    const Square square;
    const Shape* shape = threadIdx.x == 0 ? &plain : &square;
    __syncthreads();
    assert(operations[threadIdx.x](shape->sides() + 1) == (threadIdx.x == 0 ? 2 : -5));
  });
}

using LdsPointer = __attribute__((address_space(3))) int*;
struct LdsView {
  char tag;
  LdsPointer words;
  int length;
};

CASE(lds_pointers_are_32_bits, "clean") {
  launch(0, 2, 64, [] __device__ {
    __shared__ int tile[64];
    __shared__ LdsView view;
    if (threadIdx.x == 0) view = {'v', (LdsPointer)tile, 64};
    __syncthreads();
    view.words[threadIdx.x] = static_cast<int>(blockIdx.x);
    __syncthreads();
    assert(view.length == 64 && tile[63 - threadIdx.x] == static_cast<int>(blockIdx.x));
    assert((int*)view.words == tile);
  });
}

struct Empty {};
struct Mixed {
  char tag;
  double weight;
  short parts[3];
};

__global__ void take_arguments(bool flag, Empty /*unused*/, Mixed mixed, float4 vector, char last) {
  mixed.parts[threadIdx.x % 3] += 1;
  __syncthreads();
  assert(flag && mixed.weight == 2.5 && mixed.parts[0] + mixed.parts[1] + mixed.parts[2] == 7);
  assert(vector.w == 4 && last == 'z');
}

CASE(arguments_are_private_copies, "clean") {
  take_arguments<<<1, 64>>>(true, {}, {'m', 2.5, {1, 2, 3}}, make_float4(1, 2, 3, 4), 'z');
}

CASE(irreducible_control_flow, "clean") {
  int* total = zeros();
  launch(0, 1, 2, [=] __device__ {
    int left = 3;
    if (threadIdx.x == 1) goto second;
  first:
    atomicAdd(total, 1);
  second:
    atomicAdd(total, 100);
    if (--left > 0) goto first;
  });
  finish_all();
  assert(*total == 605);
}

CASE(empty_assembly, "clean") {
  launch(0, 1, 1, [] __device__ {
    unsigned value = blockDim.x;
    asm volatile("" : "+v"(value)::"memory");
    assert(value == 1);
  });
}

__device__ void read_program_counter() {
  unsigned long long counter = 0;
  asm volatile("s_getpc_b64 %0" : "=s"(counter));  // <- unknown_assembly
}

CASE(unknown_assembly, "unsupported") {
  launch(0, 1, 1, [] __device__ { read_program_counter(); });
}

CASE(unknown_assembly_not_reached, "clean") {
  launch(0, 1, 1, [] __device__ {
    if (threadIdx.x == 1) read_program_counter();
  });
}

CASE(unknown_intrinsic, "unsupported") {
  launch(0, 1, 1,
         [] __device__ { assert(__builtin_amdgcn_s_getpc() != 0); });  // <- unknown_intrinsic
}
