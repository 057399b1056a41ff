// Wave code and settled races must change nothing but the time that a run takes.
#include <fmt/core.h>

#include "checkers/tool/worker/worker.h"
#include "tests/support/fast_paths.h"
#include "tests/support/racing_kernels.h"
#include "tests/support/random_kernels.h"

namespace fenceline::test {
namespace {

TEST(FastPaths, RandomKernelsRunAlikeInWaveCode) {
  constexpr int kKernels = 24;
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << kSkipped << "this processor has no AVX2";
  int runs = 0;
  int in_wave_code = 0;
  int with_findings = 0;
  for (uint32_t seed = 0; seed < (is_whole_sweep() ? 30 : 1); ++seed) {
    const Workspace workspace;
    const auto source = workspace.write("random.hip", random_kernels(seed, kKernels));
    const auto program = workspace.path() / workspace.build(source, {"-w"});
    for (int kernel = 0; kernel < kKernels; ++kernel) {
      for (const uint64_t schedule : {0, 1 + kernel % 7, 8 + kernel}) {
        SCOPED_TRACE(fmt::format("seed {}, kernel {}, schedule {}", seed, kernel, schedule));
        const BothWays both = expect_same_both_ways(program, {std::to_string(kernel)}, schedule);
        ++runs;
        in_wave_code += both.fast.wave_code_starts != 0 ? 1 : 0;
        with_findings += both.plain.findings.empty() ? 0 : 1;
        EXPECT_EQ(both.plain.wave_code_starts, 0);
      }
    }
  }
  fmt::print("{} runs: {} in wave code, {} with findings\n", runs, in_wave_code, with_findings);
  EXPECT_GT(in_wave_code, runs / 2);
  EXPECT_GT(with_findings, 0);
}

TEST(FastPaths, LanesBehindAnEndlessLoopStillShowTheirFaults) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << kSkipped << "this processor has no AVX2";
  const Workspace workspace;
  const auto source = workspace.write("behind.hip", R"(#include <hip/hip_runtime.h>
__global__ void wait_or_stray(unsigned* words) {
  if (threadIdx.x < 32) {
    while (atomicAdd(words, 2) % 2 == 0) {
    }
  }
  words[1000 + threadIdx.x] = 1;
}
int main() {
  unsigned* words;
  hipMalloc(&words, 4000);
  hipMemset(words, 0, 4000);
  wait_or_stray<<<1, 64>>>(words);
  return hipDeviceSynchronize();
}
)");
  const Subject subject({.files = {workspace.path() / workspace.build(source, {"-w"})}});
  const auto result = Worker(subject).run(
      {.machine = {.max_iterations = 1'000'000, .screen = {.least_work = 0, .fewest_lanes = 1}},
       .schedule = default_schedule()});
  ASSERT_TRUE(result);
  EXPECT_TRUE(result->has(Kind::kOutOfBounds));
  EXPECT_NE(result->screen.in_lane_code, kNoSite);
}

TEST(FastPaths, EarlyReadsGrowingLdsAndHostOrderMisleadNothing) {
  const Workspace workspace;
  const auto source = workspace.write("misleading.hip", R"(#include <hip/hip_runtime.h>
#include <string>
__device__ int own() { return blockIdx.x * 256 + threadIdx.x; }
__global__ void collide(int* word) { *word = blockIdx.x; }
__global__ void fill(int* data) { data[own()] += 7; }
__global__ void post(int* flag) { __atomic_fetch_add(flag, 1, __ATOMIC_RELEASE); }
__global__ void fill_and_post(int* data, int* flag) {
  data[own()] = 7;
  __syncthreads();
  if (threadIdx.x == 0) __atomic_fetch_add(flag, 1, __ATOMIC_RELEASE);
}
__global__ void read_early(const int* __restrict__ data, int* flag, int* __restrict__ out) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0) {
  }
  *out = data[10000];
}
__global__ void fill_lds(int count) {
  extern __shared__ int tile[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = 1;
}
int main(int, char** argv) {
  const std::string mode = argv[1];
  int *data, *out, *flag;
  hipMalloc(&data, 1 << 16);
  hipMalloc(&out, 4);
  hipHostMalloc(&flag, 4);
  hipMemset(data, 0, 1 << 16);
  *flag = 0;
  hipStream_t other;
  hipStreamCreateWithFlags(&other, hipStreamNonBlocking);
  if (mode != "ordered by the host") collide<<<2, 1>>>(out);
  hipDeviceSynchronize();
  if (mode == "early read") {
    read_early<<<1, 1, 0, other>>>(data, flag, out);
    fill<<<64, 256>>>(data);
    post<<<1, 1>>>(flag);
  } else if (mode == "growing LDS") {
    fill_lds<<<1, 64, 512>>>(128);
    fill_lds<<<1, 64, 60000>>>(15000);
  } else {
    fill_and_post<<<64, 256>>>(data, flag);
    while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != 64) {
    }
    fill<<<64, 256, 0, other>>>(data);
  }
  return hipDeviceSynchronize();
}
)");
  const auto program = workspace.path() / workspace.build(source, {"-w"});
  for (const auto& [mode, races] :
       {std::pair{"early read", 2}, {"growing LDS", 1}, {"ordered by the host", 0}}) {
    for (const Detail detail : {Detail::kBrief, Detail::kCauses}) {
      SCOPED_TRACE(mode);
      const RunResult fast = expect_same_both_ways(program, {mode}, 0, detail).fast;
      EXPECT_TRUE(fast.reached_exit);
      EXPECT_EQ(fast.findings.size(), races);
    }
  }
}

uint64_t occurrences_in(const RunResult& result) {
  uint64_t sum = 0;
  for (const Finding& finding : result.findings) sum += finding.count;
  return sum;
}

TEST(FastPaths, SettledRacesKeepTheirFindings) {
  constexpr int kKernels = 40;
  int runs = 0;
  int settled = 0;
  int pinned = 0;
  int given_up = 0;
  for (uint32_t seed = 0; seed < (is_whole_sweep() ? 30 : 1); ++seed) {
    const Workspace workspace;
    const auto source = workspace.write("racing.hip", racing_kernels(seed, kKernels));
    const auto program = workspace.path() / workspace.build(source, {"-w"});
    for (int kernel = 0; kernel < kKernels; ++kernel) {
      const uint64_t schedule = kernel % 3 == 0 ? 0 : kernel % 8;
      SCOPED_TRACE(fmt::format("seed {}, kernel {}, schedule {}", seed, kernel, schedule));
      const BothWays both =
          expect_same_both_ways(program, {std::to_string(kernel)}, schedule,
                                kernel % 2 == 0 ? Detail::kCauses : Detail::kBrief);
      ++runs;
      settled += occurrences_in(both.fast) != occurrences_in(both.plain) ? 1 : 0;
      pinned += both.fast.screen.pins.empty() ? 0 : 1;
      given_up += both.fast.screen.settles_races ? 0 : 1;
    }
  }
  fmt::print("{} runs: {} settled a race, {} needed pins, and {} did without settling\n", runs,
             settled, pinned, given_up);
  EXPECT_GT(settled, runs / 5);
  EXPECT_GT(pinned, 0);
  EXPECT_GT(given_up, 0);
}

}  // namespace
}  // namespace fenceline::test
