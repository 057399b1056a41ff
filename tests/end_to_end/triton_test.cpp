// Kernels from Triton, as the IR that it emits.
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;

TEST(Triton, ExampleRacesUntilItsScopeIsWidened) {
  const Workspace work;
  const fs::path folder = source_path("scenarios/triton");
  const std::string program = work.build(folder / "exchange.hip");
  const auto check = [&](const std::string& form) {
    const Outcome built = work.fenceline({"cc", folder / (form + ".ll")});
    EXPECT_EQ(built.status, 0) << built.err;
    return work.check({program, "--", form + ".co"});
  };
  EXPECT_EQ(check("fixed").status, 0);
  for (const std::string form : {"faulty", "cas"}) {
    const Outcome outcome = check(form);
    ASSERT_EQ(outcome.report["findings"].size(), 1) << outcome.out;
    const nlohmann::json& race = outcome.report["findings"][0];
    EXPECT_EQ(race["cause"], "scope-too-narrow");
    EXPECT_EQ(race["rerun"]["result"], "clean");
    EXPECT_EQ(race["locations"][0]["source"], "tl.store(inbox + places, places)");
    EXPECT_EQ(race["locations"][1]["source"], "return tl.sum(tl.load(inbox + places))");
  }
}

// Triton lays out the operands, so this checks the matrix instructions against another's reading.
TEST(Triton, MatrixProductIsRight) {
  const Workspace work;
  ASSERT_EQ(work.fenceline({"cc", source_path("tests/triton/product.ll")}).status, 0);
  const Outcome outcome = work.check({source_path("tests/triton/product.hip")});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace fenceline::test
