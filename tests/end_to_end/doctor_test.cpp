// `fenceline doctor`.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

using testing::HasSubstr;

TEST(Doctor, TriesTheToolchain) {
  const Workspace work;
  const Outcome outcome = work.fenceline({"doctor"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("builds and runs"));
  const Outcome missing = work.fenceline({"doctor", "--rocm-path", "nowhere"});
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.out, HasSubstr("MISSING"));
}

TEST(Doctor, PrintsThePageOfWhatIsSupported) {
  EXPECT_EQ(Workspace().fenceline({"doctor", "--supported"}).out,
            read_text(source_path("docs/supported.md")))
      << "run: build/bin/fenceline doctor --supported > docs/supported.md";
}

}  // namespace
}  // namespace fenceline::test
