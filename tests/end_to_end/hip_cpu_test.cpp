// The backend for HIP-CPU, as far as this machine has it.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(HipCpu, SaysWhatIsMissing) {
  const Outcome outcome =
      Workspace().run({"cmake", "-S", source_path(""), "-B", "build", "--preset", "hip-cpu",
                       "-DCMAKE_DISABLE_FIND_PACKAGE_hip_cpu_rt=ON"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("needs AMD's HIP-CPU"));
}

TEST(HipCpu, PassesWhatIsCorrectAndReportsTheGallery) {
  const std::string program = FENCELINE_BUILD_DIR "/hip-cpu/bin/fenceline-scenarios";
  if (!fs::exists(program))
    GTEST_SKIP() << kSkipped << program << " is absent; the hip-cpu preset builds it";
  Workspace().succeed({program, "--hardware", "--ranks", "2,8", "--runs", "1"});
  for (const auto& [name, words] : {std::pair{"relaxed-signal", "does not release the data"},
                                    {"no-acquire", "does not acquire the data"},
                                    {"agent-scope", "a scope does not include"},
                                    {"missing-fence", "may overtake the earlier put"},
                                    {"consumer-queued-first", "work is still queued"},
                                    {"grid-not-resident", "are resident"}}) {
    const Outcome outcome = Workspace().run({program, std::string("bug/") + name, "--ranks", "2"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

}  // namespace
}  // namespace fenceline::test
