// The collectives' scenarios. `./dev test` runs a sample of each sweep; with FENCELINE_SWEEP=whole
// in the environment, these tests run all of it.
#include <fmt/core.h>

#include "tests/support/scenarios.h"

namespace fenceline::test {
namespace {

const Words kTypes{"fp16", "bf16", "fp32"};
const Words kLaunches{"direct", "graph", "mixed"};

// In the sample, the types take turns, and so do direct calls and graphs.
TEST(Variants, AreCleanAndRightOnEveryNumberOfGpus) {
  size_t turn = 0;
  for_each_variant([&](const std::string& name, const std::string& variant) {
    for (const int gpus : {1, 2, 3, 4, 8}) {
      for (size_t type = 0; type < kTypes.size(); ++type) {
        const std::string flags = variant + " --dtype " + kTypes[type] + " --launch " +
                                  kLaunches[(type + turn / kTypes.size()) % kLaunches.size()];
        if (is_whole_sweep()) {
          expect_clean(name, gpus, flags, 64);
        } else if (type == turn % kTypes.size()) {
          expect_clean(name, gpus, flags, gpus <= 3 ? 11 : 2);
        }
      }
      ++turn;
    }
  });
}

// Few workgroups with many tiles each, aligned and padded rows, and fewer threads than ranks.
TEST(Variants, AreCleanAndRightWithOtherConfigs) {
  for_each_variant([&](const std::string& name, const std::string& variant) {
    std::string shape = " --m 23 --n 32";
    if (name != "all-reduce-rmsnorm") shape += " --tile-m 5 --tile-n 8 --xcds 2 --swizzle 2";
    if (name.find("gemm") != std::string::npos) shape += " --gemm-workgroups 5 --k 21 --tile-k 4";
    if (name == "flash-decode") shape = " --head-size 8 --page-size 2 --splits 1 --kv-heads 1";
    expect_clean(name, 3, variant + shape + " --padding 8 --comm-workgroups 3 --threads 2", 4);
  });
}

// Of three ranks and two, which run side by side on different data.
TEST(Variants, AreCleanAndRightInGroups) {
  for_each_variant([&](const std::string& name, const std::string& variant) {
    expect_clean(name, 5, variant + " --groups 2 --launch mixed", is_whole_sweep() ? 64 : 1);
  });
}

TEST(Variants, AreCleanAndRightAsProcesses) {
  size_t turn = 0;
  for_each_variant([&](const std::string& name, const std::string& variant) {
    for (const int ranks : {1, 2, 3, 4, 8}) {
      if (!is_whole_sweep() && std::cmp_not_equal(ranks, 2 + turn % 2)) continue;
      for (size_t launch = 0; launch < (is_whole_sweep() ? 2 : 1); ++launch) {
        expect_clean(fmt::format("{} -n {}", name, ranks), ranks,
                     variant + " --launch " + kLaunches[is_whole_sweep() ? launch : turn % 3],
                     is_whole_sweep() ? 11 : 1);
      }
    }
    ++turn;
  });
}

TEST(Variants, DecodeLongSequences) {
  expect_clean("flash-decode", 2, "--lengths long --scale given --dtype fp32 --splits 1", 2);
}

TEST(Variants, CompareEveryElementOfEveryIteration) {
  const Outcome outcome = Workspace().fenceline(
      split_words("run all-gather --gpus 3 --schedules 1 -- --m 5 --n 7 --iterations 4"));
  EXPECT_NE(
      outcome.out.find("all " + std::to_string(3 * 4 * (3 * 5 + 5) * 7) + " values are right"),
      std::string::npos);
}

// 288 persistent workgroups, most of which have no tile, and tiles that straddle up to 8 ranks.
TEST(Matrix, GemmReduceScatter) {
  constexpr int kSampleStep = 17;  // Shares no factor with the lengths of the lists.
  int index = 0;
  for (const char* variant : {"atomic", "fused", "two-stream"}) {
    for (const std::string& type : kTypes) {
      for (const int size : {64, 128, 256}) {
        for (const int tile : {32, 64}) {
          for (const int gpus : {1, 2, 4, 8}) {
            if (index++ % kSampleStep != 0 && !is_whole_sweep()) continue;
            expect_clean(
                "gemm-reduce-scatter", gpus,
                fmt::format("--variant {0} --dtype {1} --m {2} --n {2} --k {2} --tile-m {3} "
                            "--tile-n {3} --tile-k {4} --gemm-workgroups 288 --threads 256",
                            variant, type, size, tile, tile / 2),
                is_whole_sweep() ? 4 : 1);
          }
        }
      }
    }
  }
}

// Each program is clean, and has a race without any one of its edges.
TEST(Generated, ProgramsNeedEveryEdgeAndNoMore) {
  int removed = 0;
  for (int program = 0; program < (is_whole_sweep() ? 200 : 5); ++program) {
    const int gpus = 2 + program % 3;
    const std::string flags = fmt::format("--program {} --steps {}", program, 4 + program % 9);
    expect_clean("generated", gpus, flags);
    for (int edge = 0;; ++edge, ++removed) {
      const std::string words = fmt::format(
          "run bug/missing-edge --json report.json --gpus {} --schedules 1 -- {} --edge {}", gpus,
          flags, edge);
      const Outcome outcome = Workspace().fenceline(split_words(words));
      if (outcome.err.find(fmt::format("this program has {} edges", edge)) != std::string::npos)
        break;
      ASSERT_EQ(outcome.status, 1) << words << "\n" << outcome.out << outcome.err;
      EXPECT_EQ(outcome.report["findings"][0]["kind"], "race") << words;
    }
  }
  fmt::print("{} edges were removed\n", removed);
  EXPECT_GT(removed, 25);
}

TEST(Variants, RefuseWhatCannotRun) {
  expect_refused("reduce-scatter -- --m 7", "m is 7, too few to split among 8 ranks");
  expect_refused("gemm-reduce-scatter -- --k 3", "k is 3, too few to split among 8 ranks");
  expect_refused("dispatch -- --experts 7", "experts is 7, too few to split among 8 ranks");
  expect_refused("gemm-all-scatter -- --n 2", "n is 2, too few");
  expect_refused("all-reduce -- --m 16384 --n 16384 --tile-m 1 --tile-n 1",
                 "tiles; make them larger");
  expect_refused("all-reduce -- --m 16384 --n 16384 --iterations 1000", "does not fit");
  expect_refused("all-reduce -- --variant low-latency --m 16384 --n 8192 --iterations 1",
                 "does not fit");
  expect_refused("all-reduce -n 3 --gpus 2", "needs 3 GPUs here, and has 2");
  expect_refused("gemm-all-reduce -- --tile-m 256 --tile-n 256 --tile-k 64", "131072 bytes of LDS");
  expect_refused("gemm-reduce-scatter -- --gemm-workgroups 60000",
                 "60000 workgroups must be resident together");
  expect_refused("all-reduce --compute-units 1 -- --m 99 --n 99 --tile-m 4 --tile-n 4",
                 "64 workgroups must be resident together");
}

// Each of the two kernels would fit alone.
TEST(Variants, CountBothKernelsOfAnOverlap) {
  const std::string flags =
      " --gemm-workgroups 2 --comm-workgroups 1 --tile-m 128 --tile-n 128 --tile-k 64";
  expect_refused("gemm-reduce-scatter --compute-units 2 -- --variant two-stream" + flags,
                 "3 workgroups must be resident together, and this GPU has room for 2");
  EXPECT_EQ(Workspace()
                .fenceline(split_words("run gemm-reduce-scatter --gpus 2 --schedules 11 "
                                       "--compute-units 3 -- --variant two-stream" +
                                       flags))
                .status,
            0);
}

}  // namespace
}  // namespace fenceline::test
