// Wave code and settled races must change nothing but the time that a run takes.
#include <fmt/core.h>

#include "tests/support/fast_paths.h"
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

// Some threads update, store or read a few words. A last one may do something else.
std::string racing_kernels(int count) {
  constexpr std::array kFirst{
      "++w[0];",           "w[t % 40] += 1;",      "w[id * 7 % 5] = id;", "w[3] = 1;",
      "w[0] = id < 9000;", "w[1] = w[t % 2] + 1;", "((char*)w)[t % 9]++;"};
  constexpr std::array kLast{"", "if (id == 12000) out[0] = w[0];", "if (id == 12001) w[20] = 9;",
                             "__syncthreads(); if (id == 0) out[0] = w[1];"};
  constexpr std::array kAfter{"",
                              "look<<<1, 1, 0, other>>>(w, out);",
                              "kernels[k]<<<9, 256>>>(w, out);",
                              "kernels[k]<<<9, 256, 0, other>>>(w, out);",
                              "look<<<1, 1>>>(w, out);",
                              "hipFreeAsync(w, other); return hipDeviceSynchronize();"};
  std::string text =
      "#include <hip/hip_runtime.h>\n#include <cstdlib>\n"
      "__global__ void look(int* w, int* out) { out[1] = w[0] + w[3]; }\n";
  std::string names;
  std::string launches;
  for (int k = 0; k < count; ++k) {
    text += fmt::format(
        "__global__ void race{}(int* w, int* out) {{\n"
        "  const int t = threadIdx.x, id = blockIdx.x * 256 + t;\n  {}\n  {}\n}}\n",
        k, kFirst[k % kFirst.size()], kLast[k / kFirst.size() % kLast.size()]);
    names += fmt::format("race{}, ", k);
    launches += fmt::format("  if (k == {}) {{ {} }}\n", k, kAfter[k % kAfter.size()]);
  }
  return fmt::format(R"({}int main(int, char** argv) {{
  void (*kernels[])(int*, int*){{{}}};
  const int k = std::atoi(argv[1]);
  int *w, *out;
  hipStream_t other;
  hipStreamCreateWithFlags(&other, hipStreamNonBlocking);
  hipMalloc(&w, 256);
  hipMalloc(&out, 256);
  hipMemset(w, 0, 256);
  hipDeviceSynchronize();
  kernels[k]<<<48, 256>>>(w, out);
{}  hipDeviceSynchronize();
  int first = 0;
  hipMemcpy(&first, w, 4, hipMemcpyDeviceToHost);
  printf("%d\n", first);
}}
)",
                     text, names, launches);
}

uint64_t occurrences_in(const RunResult& result) {
  uint64_t sum = 0;
  for (const Finding& finding : result.findings) sum += finding.count;
  return sum;
}

TEST(FastPaths, SettledRacesKeepTheirFindings) {
  constexpr int kKernels = 28;
  const Workspace workspace;
  const auto source = workspace.write("racing.hip", racing_kernels(kKernels));
  const auto program = workspace.path() / workspace.build(source, {"-w"});
  int settled = 0;
  int doubted = 0;
  for (int kernel = 0; kernel < kKernels; ++kernel) {
    for (int schedule = is_whole_sweep() ? 0 : kernel % 8; schedule < 8;
         schedule += is_whole_sweep() ? 1 : 8) {
      SCOPED_TRACE(fmt::format("kernel {}, schedule {}", kernel, schedule));
      const BothWays both =
          expect_same_both_ways(program, {std::to_string(kernel)}, schedule,
                                kernel % 2 == 0 ? Detail::kCauses : Detail::kBrief);
      EXPECT_TRUE(both.plain.has(Kind::kRace));
      settled += occurrences_in(both.fast) < occurrences_in(both.plain) ? 1 : 0;
      doubted += both.fast.screen.settles_races ? 0 : 1;
    }
  }
  fmt::print("{} runs settled a race, and {} had to start again\n", settled, doubted);
  EXPECT_GE(settled, 5);
  EXPECT_GE(doubted, 3);
}

}  // namespace
}  // namespace fenceline::test
