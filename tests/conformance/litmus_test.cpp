// Runs public litmus tests through the real compiler and engine, against their published verdicts.
#include "tests/conformance/litmus.h"

#include <fmt/core.h>

#include "tests/conformance/litmus_variant.h"
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

// A program with fewer kernels starts sooner, but each program costs a compilation.
constexpr size_t kBatch = 24;

// By test: why the published verdict on its outcome is not ours.
using Exceptions = std::map<std::string, std::string>;

Exceptions read_exceptions(const std::string& suite) {
  Exceptions exceptions;
  for (const Words& row : read_rows(source_path("tests/conformance/exceptions.csv"))) {
    if (row[0] == suite) exceptions[row[1]] = row[2];
  }
  return exceptions;
}

struct Observation {
  bool seen = false;
  bool race = false;
  bool finished = true;
};

// A barrier cannot span GPUs, and a test on two GPUs has no level left to move to.
bool can_lift(const Litmus& test) {
  return std::ranges::all_of(test.threads, [](const LitmusThread& thread) {
    return thread.gpu == 0 && thread.code.find("s_barrier") == std::string::npos;
  });
}

class Suite {
 public:
  Suite(std::string name, std::vector<Litmus> tests)
      : name_(std::move(name)), tests_(std::move(tests)), exceptions_(read_exceptions(name_)) {}

  void run() {
    for (size_t index = 0; index < tests_.size(); ++index) {
      if (index % kBatch == 0) {
        const auto batch =
            std::span(tests_).subspan(index, std::min(kBatch, tests_.size() - index));
        program_ = workspace_.build(workspace_.write("batch.hip", to_hip(batch)),
                                    {"-w", "-I", source_path("")});
      }
      SCOPED_TRACE(tests_[index].name);
      run(index, kAsWritten);
      if (can_lift(tests_[index])) run(index, kLifted);
    }
    for (const auto& [what, count] : tally_) fmt::print("{}: {} {}\n", name_, count, what);
  }

 private:
  Observation observe(size_t index, Variant variant, Words flags) const {
    workspace_.write("log", "");
    flags.insert(flags.end(), {"--jobs", "1", program_, "--", std::to_string(index % kBatch),
                               std::to_string(variant), "log"});
    const Outcome outcome = workspace_.check(flags);
    const std::string log = workspace_.read("log");
    EXPECT_FALSE(log.empty()) << outcome.out << outcome.err;
    Observation observation{log.find('1') != std::string::npos, false,
                            outcome.report.value("exhaustive", "") != "unfinished"};
    for (const auto& finding : outcome.report["findings"]) {
      EXPECT_EQ(finding["kind"], "race") << outcome.out;
      observation.race = true;
    }
    return observation;
  }

  void run(size_t index, Variant variant) {
    const Litmus& test = tests_[index];
    const std::string form = variant == kLifted ? "lifted" : "as written";
    SCOPED_TRACE(form);
    const auto count = [&](const std::string& what) {
      ++tally_[fmt::format("{}, {}", form, what)];
    };

    const Observation sampled = observe(index, variant, {});
    const Observation searched = observe(index, variant, {"--exhaustive", "--schedules", "1000"});
    if (!searched.finished) count("too large to search whole");
    if (searched.finished) {
      EXPECT_TRUE(searched.seen || !sampled.seen) << "the search missed an outcome";
      EXPECT_EQ(searched.race, sampled.race);
    }
    const auto listed = exceptions_.find(test.name);
    const std::string exception = listed == exceptions_.end() ? "" : listed->second;
    if (test.race_free) {
      // A race that only load buffering reaches is not found.
      const bool matches = sampled.race != *test.race_free;
      EXPECT_TRUE(matches || (!sampled.race && exception == "load buffering"));
      count(matches ? "race verdict matched" : "race verdict missed: " + exception);
    }

    bool seen = sampled.seen || searched.seen;
    std::string how = sampled.seen ? "seen by default" : "seen by the search";
    // A race has no outcome here. With relaxed atomics in its place, the outcome should occur.
    if (test.allowed && !seen && sampled.race) {
      seen = observe(index, kPlainAsRelaxed, {"--exhaustive", "--schedules", "1000"}).seen;
      how = "a race, seen with relaxed atomics";
    }
    EXPECT_EQ(seen == test.allowed, exception.empty()) << (test.allowed ? "allowed" : "forbidden");
    count(fmt::format("{}, {} {}", test.allowed ? "allowed" : "forbidden", seen ? how : "not seen",
                      exception));
  }

  std::string name_;
  std::vector<Litmus> tests_;
  Exceptions exceptions_;
  Workspace workspace_;
  std::string program_;
  std::map<std::string, int> tally_;
};

void run_suite(const std::string& name, std::vector<Litmus> (*read)(const std::filesystem::path&)) {
  const std::filesystem::path folder = shared_path("litmus/" + name);
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << kSkipped << folder << " is absent";
  const size_t quarter = sampled_quarter();
  SCOPED_TRACE(fmt::format("FENCELINE_QUARTER={}", quarter));
  std::vector<Litmus> chosen;
  size_t index = 0;
  Exceptions unmatched = read_exceptions(name);
  for (Litmus& test : read(folder)) {
    unmatched.erase(test.name);
    if (index++ % 4 == quarter || is_whole_sweep()) chosen.push_back(std::move(test));
  }
  EXPECT_EQ(unmatched, Exceptions{});
  Suite(name, std::move(chosen)).run();
}

TEST(Litmus, Ptx) { run_suite("ptx", read_ptx); }
TEST(Litmus, OpenCl) { run_suite("opencl", read_opencl); }
TEST(Litmus, Hsa) { run_suite("hsa", read_hsa); }

}  // namespace
}  // namespace fenceline::test
