// Scenarios that users write.
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

// Each of these is a mistake in a scenario that would otherwise pass for clean.
TEST(OwnScenarios, MustCompareSomethingAndGetItRight) {
  const Workspace workspace;
  const std::string program = workspace.build(workspace.write("my scénarios.hip", R"(
#include <fenceline/scenario/scenario.h>
using namespace fenceline::scenario;
const Integer kUnlisted{"unlisted", "", 1, {0, 1}};
const Integer kOutside{"outside", "", 2, {0, 1}};
const Scenario kSilent({.name = "silent", .body = [](Run&) {}});
const Scenario kWrong({.name = "wrong", .body = [](Run& run) {
  constexpr int64_t kBig = int64_t{1} << 62;
  run.expect("big", run.world.full<int64_t>(3, kBig), 3, [](size_t i) { return kBig + i / 2; });
}});
const Scenario kNan({.name = "nan", .body = [](Run& run) {
  run.expect("nan", run.world.full<float>(1, NAN), 1, [](size_t) { return Within{0, INFINITY}; });
}});
const Scenario kForgets({.name = "forgets", .body = [](Run& run) { (void)run[kUnlisted]; }});
const Scenario kDefault({.name = "default", .parameters = {&kOutside}, .body = [](Run&) {}});
const Scenario kOdd({.name = "odd", .refuse = [](const Arguments& arguments) {
  return std::string(arguments.ranks() % 2 == 1 ? "it needs pairs" : "");
}, .body = [](Run&) {}});
)"));
  const auto expect = [&](const std::string& name, int status, const std::string& words) {
    const Outcome outcome =
        workspace.fenceline({"run", program, "--gpus", "1", "--schedules", "1", "--", name});
    EXPECT_EQ(outcome.status, status) << name;
    EXPECT_NE(outcome.err.find(words), std::string::npos) << outcome.err;
  };
  expect("silent", 1, "compared no value");
  expect("wrong", 1, "big[2] is 4611686018427387904, not 4611686018427387905");
  expect("nan", 1, "1 of 1 are wrong");
  expect("forgets", 1, "--unlisted is not among");
  expect("default", 2, "a default outside its range");
  expect("odd", 2, "it needs pairs");
  expect("--ranks", 2, "name one of these scenarios");
  EXPECT_EQ(split_words(workspace.fenceline({"list", "--names", program}).out).size(), 6);
}

}  // namespace
}  // namespace fenceline::test
