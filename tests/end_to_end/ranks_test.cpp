// Checks of several processes: their builds, their reports and their ends.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

class Ranks : public testing::Test {
 protected:
  static const Workspace& built() {
    static const Workspace kWork;
    if (!std::filesystem::exists(kWork.path() / "app"))
      kWork.succeed({std::string(FENCELINE_BUILD_DIR) + "/bin/fenceline-mpicxx",
                     source_path("tests/builds/ranks/signal.hip"), "-lmpi", "-o", "app"});
    return kWork;
  }

  static bool comes_true(const std::function<bool()>& condition) {
    for (int tries = 0; tries < 3000 && !condition(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return condition();
  }
};

TEST_F(Ranks, FindingsNameRanksAndAreFixedAndReplayed) {
  const Outcome one = built().check({"app", "-n", "2", "--jobs", "1", "--", "narrow"});
  ASSERT_EQ(one.report["findings"].size(), 1) << one.out << one.err;
  const nlohmann::json& finding = one.report["findings"][0];
  EXPECT_EQ(finding["rerun"]["result"], "clean");
  EXPECT_NE(finding["locations"][0]["rank"], finding["locations"][1]["rank"]);
  EXPECT_EQ(built().check({"app", "-n", "2", "--jobs", "2", "--", "narrow"}).out, one.out);
  const Outcome replayed = built().fenceline({"replay", finding["replay"]});
  EXPECT_EQ(replayed.status, 1);
  EXPECT_THAT(replayed.out, testing::HasSubstr(finding["message"].get<std::string>()));
}

TEST_F(Ranks, EachRunsItsOwnCodeHoweverAlike) {
  const Workspace work;
  const std::string source = source_path("tests/builds/ranks/own_module.hip");
  for (const char* tables : {"-UTABLES", "-DTABLES"}) {
    for (const std::string rank : {"0", "1"})
      work.succeed({FENCELINE_PROGRAM, "cc", "--genco", tables, "-DRANK=" + rank, source, "-o",
                    rank + ".co"});
    const Outcome outcome = work.check({source, "-n", "2", "--schedules", "11"});
    EXPECT_EQ(outcome.status, 0) << tables << outcome.out << outcome.err;
  }
}

TEST_F(Ranks, NoneRunsAKernelOfALibraryThatItHasClosed) {
  const Workspace work;
  const std::string source = source_path("tests/builds/ranks/closed_library.hip");
  work.succeed({FENCELINE_PROGRAM, "cc", "-shared", "-fPIC", "-DLIBRARY", source, "-o", "it.so"});
  const Outcome outcome = work.check({source, "-n", "2", "--schedules", "11"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(Ranks, ALimitStopsAnyRank) {
  const Outcome outcome = built().check({"app", "-n", "2", "--max-seconds", "1", "--max-iterations",
                                         "1000000000000", "--", "endless"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out,
              testing::AllOf(testing::HasSubstr("--max-seconds"), testing::HasSubstr("rank 1")));
}

TEST_F(Ranks, NoneOutlivesAKilledCheck) {
  const Workspace work;
  const int check = work.start({std::string(FENCELINE_BUILD_DIR) + "/bin/fenceline", "check",
                                built().path() / "app", "-n", "3", "--jobs", "1",
                                "--max-iterations", "1000000000000", "--", "endless"});
  EXPECT_TRUE(comes_true([&] { return std::filesystem::exists(work.path() / "started"); }));
  kill(check, SIGKILL);
  const Words ranks = split_words(work.read("ranks"));
  EXPECT_EQ(ranks.size(), 3);
  // A dead process has no program, even before it is collected.
  for (const std::string& rank : ranks) {
    std::error_code gone;
    EXPECT_TRUE(comes_true([&] {
      return !std::filesystem::exists("/proc/" + rank + "/exe", gone);
    })) << rank;
  }
  work.finish(check);
}

TEST_F(Ranks, ALauncherIsToldWhatToDo) {
  const Outcome outcome = built().run({"env", "OMPI_COMM_WORLD_SIZE=4", "./app", "narrow"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("fenceline check -n 4 ./app"));
}

TEST_F(Ranks, CMakeFindsTheLibraries) {
  const Workspace work;
  work.succeed({"cmake", "-G", "Ninja", "-S", source_path("tests/builds/ranks"), "-B", "out",
                "--toolchain", std::string(FENCELINE_BUILD_DIR) + "/lib/fenceline/toolchain.cmake",
                std::string("-DCMAKE_PREFIX_PATH=") + FENCELINE_BUILD_DIR});
  work.succeed({"cmake", "--build", "out"});
  EXPECT_THAT(work.succeed({"ctest", "--test-dir", "out", "-V"}).out,
              testing::HasSubstr("clean: no error in 2 schedules"));
}

}  // namespace
}  // namespace fenceline::test
