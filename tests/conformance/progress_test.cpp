// Runs public forward-progress tests. None that terminates may be called a deadlock.
#include <fmt/core.h>

#include <regex>

#include "tests/conformance/litmus.h"
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

// The second argument is the dynamic LDS of a workgroup, which sets how many are resident.
constexpr const char* kMain = R"(
int main(int, char** argv) {
  int* memory = nullptr;
  (void)hipMalloc(&memory, 16);
  (void)hipMemset(memory, 0, 16);
  kernels[atoi(argv[1])]<<<2, 1, atoi(argv[2])>>>(memory);
})";

// Each thread is a workgroup. The tests' model is sequentially consistent.
std::string kernel_of(const std::string& text, size_t index) {
  static const auto kRules = std::to_array<std::pair<std::regex, const char*>>({
      {std::regex(R"(Exch\(Mem\[(\d)\],(\d)\))"),
       "__atomic_exchange_n(memory + $1, $2, __ATOMIC_SEQ_CST)"},
      {std::regex(R"(Mem\[(\d)\] = (\d))"), "__atomic_store_n(memory + $1, $2, __ATOMIC_SEQ_CST)"},
      {std::regex(R"(Mem\[(\d)\])"), "__atomic_load_n(memory + $1, __ATOMIC_SEQ_CST)"},
      {std::regex("goto END"), "return"},
      {std::regex(R"(goto (\d))"), "goto line$1"},
      {std::regex(R"(\n(\d):)"), "\nline$1:"},
      {std::regex(R"(THREAD (\d))"), "}(); if (blockIdx.x == $1) [=] {"},
  });
  std::string code = text;
  for (const auto& [from, to] : kRules) code = std::regex_replace(code, from, to);
  return fmt::format("__global__ void test{}(int* memory) {{ [] {{\n{}}}(); }}\n", index, code);
}

TEST(Progress, NoFalseDeadlock) {
  const std::filesystem::path folder = shared_path("litmus/progress");
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << kSkipped << folder << " is absent";
  const std::vector<Words> rows = read_rows(folder / "expected.csv");
  std::string source = "#include <hip/hip_runtime.h>\n";
  std::string table;
  for (size_t i = 0; i < rows.size(); ++i) {
    source += kernel_of(read_text(folder / rows[i][0]), i);
    table += fmt::format("test{}, ", i);
  }
  const Workspace workspace;
  const std::string program =
      workspace.build(workspace.write("progress.hip", source + "void (*const kernels[])(int*) = {" +
                                                          table + "};" + kMain),
                      {"-w"});

  std::map<std::string, int> tally;
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const bool all_resident : {true, false}) {
      const Outcome outcome =
          workspace.check({"--compute-units", "1", "--max-iterations", "200000", "--jobs", "1",
                           program, "--", std::to_string(i), all_resident ? "0" : "65536"});
      const bool terminates = all_resident || rows[i][2] == "1";
      if (terminates) EXPECT_EQ(outcome.status, 0) << rows[i][0] << "\n" << outcome.out;
      const nlohmann::json& findings = outcome.report["findings"];
      ++tally[fmt::format("{}, {}: {}", all_resident ? "all resident" : "one resident",
                          terminates ? "terminates" : "may hang",
                          findings.empty() ? "clean" : findings[0]["kind"].get<std::string>())];
    }
  }
  EXPECT_EQ(tally["one resident, may hang: deadlock"], 43);
  for (const auto& [what, count] : tally) fmt::print("progress: {} {}\n", count, what);
}

}  // namespace
}  // namespace fenceline::test
