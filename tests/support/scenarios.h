// Expectations about `fenceline run`.
#pragma once

#include "tests/support/product.h"

namespace fenceline::test {

inline const std::vector<std::pair<std::string, Words>> kVariants{
    {"all-gather", {"push", "pull"}},
    {"all-to-all", {"push", "pull"}},
    {"broadcast", {"push", "pull"}},
    {"reduce-scatter", {"rows", "tiles", "tiles-round-robin"}},
    {"all-reduce", {"atomic", "spinlock", "one-shot", "two-shot", "ring", "low-latency"}},
    {"gemm-reduce-scatter", {"atomic", "fused", "two-stream"}},
    {"gemm-all-reduce", {"atomic", "one-shot", "ring"}},
    {"gemm-all-scatter", {"bulk-synchronous", "fused", "producer-consumer", "specialized"}},
    {"all-gather-gemm", {"pull", "push"}},
    {"all-to-all-v", {"push", "pull"}},
    {"all-reduce-rmsnorm", {"one-shot", "two-shot"}},
    {"dispatch", {}},
    {"combine", {}},
    {"flash-decode", {}},
};

// Calls back with a scenario's name, and the parameter that chooses one of its variants.
template <class Test>
void for_each_variant(Test test) {
  for (const auto& [name, variants] : kVariants) {
    if (variants.empty()) test(name, "");
    for (const std::string& variant : variants) test(name, "--variant " + variant);
  }
}

// No finding of any kind and a satisfied oracle, in one schedule of each strategy.
inline void expect_clean(const std::string& scenario, int gpus, const std::string& parameters,
                         int schedules = 11) {
  const std::string command = "run " + scenario + " --json report.json --gpus " +
                              std::to_string(gpus) + " --schedules " + std::to_string(schedules) +
                              " -- " + parameters;
  const Outcome outcome = Workspace().fenceline(split_words(command));
  SCOPED_TRACE(command + "\n" + outcome.out + outcome.err);
  ASSERT_EQ(outcome.status, 0);
  EXPECT_TRUE(outcome.report["findings"].empty());
  EXPECT_NE(outcome.out.find("are right on " + std::to_string(gpus) + " rank"), std::string::npos);
}

inline void expect_refused(const std::string& words, const std::string& reason) {
  const Outcome outcome = Workspace().fenceline(split_words("run " + words));
  SCOPED_TRACE(words + "\n" + outcome.out + outcome.err);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_NE(outcome.err.find(reason), std::string::npos);
}

}  // namespace fenceline::test
