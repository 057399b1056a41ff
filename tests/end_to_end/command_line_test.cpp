// The commands as a user meets them: inputs, outputs and exit statuses.
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

constexpr const char* kRacy = R"(#include <hip/hip_runtime.h>
__device__ int word;
__global__ void racy() { word = blockIdx.x; }
int main() { racy<<<2, 1>>>(); }
)";

TEST(CommandLine, BadUsageGetsOneLine) {
  const Workspace workspace;
  workspace.write("a.hip", kRacy);
  workspace.write("notes.txt", "");
  workspace.write("b.hip", "#include \"table.def\"");
  workspace.write("table.def", "int main() {}");
  const std::vector<std::pair<Words, std::string>> uses{
      {{}, "command"},
      {{"check"}, "files"},
      {{"check", "missing.hip"}, "missing.hip: no such file"},
      {{"check", "notes.txt"}, "not HIP source"},
      {{"check", "/bin/true"}, "not HIP source"},
      {{"check", "a.hip", "--frobnicate"}, "--frobnicate"},
      {{"check", "a.hip", "--gpus", "0"}, "--gpus"},
      {{"check", "a.hip", "--seed", "-1"}, "--seed"},
      {{"check", "a.hip", "--strategy", "best"}, "pct"},
      {{"check", "a.hip", "--json", "no/folder/out.json"}, "no folder"},
      {{"check", "a.hip", "--json", "./a.hip"}, "overwrite"},
      {{"check", "missing.hip", "--html", "a.hip"}, "overwrite the source file"},
      {{"check", "a.hip", "--junit", ""}, "--junit"},
      {{"check", "a.hip", "--suppress", "notes.txt"}, "notes.txt:1"},
      {{"replay", "notes.txt"}, "not a replay file"},
      {{"replay", "notes.txt", "--", "1"}, "are for --gdb"},
      {{"check", "b.hip", "--json", "table.def"}, "would overwrite the input"},
      {{"cc"}, "no input files"},
  };
  for (const auto& [arguments, expected] : uses) {
    const Outcome outcome = workspace.fenceline(arguments);
    EXPECT_EQ(outcome.status, 2) << expected;
    EXPECT_NE(outcome.err.find(expected), std::string::npos) << outcome.err;
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
}

TEST(CommandLine, CompileErrorShowsClangsMessage) {
  const Workspace workspace;
  workspace.write("broken.hip",
                  "#include <hip/hip_runtime.h>\n__global__ void k() { nonsense(); }\n");
  const Outcome outcome = workspace.check({"broken.hip"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.err.find("broken.hip:2:23: error: use of undeclared identifier"),
            std::string::npos)
      << outcome.err;
}

TEST(CommandLine, OrdinaryFilesWork) {
  const Workspace workspace;
  std::string text = "\xef\xbb\xbf";
  for (const char c : std::string(kRacy))
    text += c == '\n' ? " // caf\xe9 \x1b[2J\r\n" : std::string{c};
  workspace.write("my kernels/r\u00e9seau 'a'.hip", text);
  const Outcome outcome = workspace.check({"my kernels/r\u00e9seau 'a'.hip"});

  ASSERT_EQ(outcome.status, 1) << outcome.err;
  const nlohmann::json& location = outcome.report["findings"][0]["locations"][0];
  EXPECT_EQ(location["file"], "my kernels/r\u00e9seau 'a'.hip");
  EXPECT_EQ(location["line"], 3);
  EXPECT_EQ(outcome.out.find_first_of("\r\x1b"), std::string::npos);

  // The command that the report prints can be pasted into a shell.
  const size_t start = outcome.out.find("fenceline replay ") + std::string("fenceline").size();
  const std::string arguments = outcome.out.substr(start, outcome.out.find('\n', start) - start);
  EXPECT_EQ(workspace.run({"sh", "-c", "\"$0\"" + arguments, FENCELINE_PROGRAM}).status, 1);
}

TEST(CommandLine, FlagsAndArgumentsArriveAndOutputIsShownOnce) {
  const Workspace workspace;
  workspace.write("include/greeting.h", "#define GREETING \"hello\"\n");
  workspace.write("a.hip", R"(
    #include <hip/hip_runtime.h>
    #include "greeting.h"
    __global__ void greet(int n) { printf("%s %5.1f|%-3d|%*d|%lld%%\n", GREETING, 0.5F, n, 3, VALUE, -1LL << 40); }
    int main(int, char** argv) { greet<<<1, 1>>>(atoi(argv[1])); })");
  const Outcome outcome =
      workspace.check({"-I", "include", "a.hip", "-DVALUE=7", "--schedules", "5", "--", "42"});
  EXPECT_EQ(outcome.out,
            "hello   0.5|42 |  7|-1099511627776%\nclean: no error in 5 schedules; 1 kernel ran on "
            "1 GPU\n")
      << outcome.err;
  EXPECT_EQ(outcome.report["format"], 1);
  EXPECT_EQ(outcome.report["verdict"], "clean");
}

TEST(CommandLine, SeparateUnitsLinkAndRunOnTheirOwn) {
  const Workspace workspace;
  workspace.write("first.hip", R"(#include <hip/hip_runtime.h>
    static __global__ void work(int* word) { *word = 1; }
    void start(int* word) { work<<<1, 1>>>(word); })");
  workspace.write("second.hip", R"(#include <hip/hip_runtime.h>
    void start(int* word);
    static __global__ void work(int* word) { *word = 2; }
    int main() {
      int* word;
      hipStream_t stream;
      (void)hipMalloc(&word, 4);
      (void)hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
      start(word);
      work<<<1, 1, 0, stream>>>(word);
    })");
  ASSERT_EQ(workspace.fenceline({"cc", "-c", "-O3", "--offload-arch=gfx90a", "first.hip"}).status,
            0);
  const Outcome outcome =
      workspace.run({"./" + workspace.build("second.hip", {"first.o", "-lamdhip64"})});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("first.hip:2"), std::string::npos) << outcome.err;
  EXPECT_NE(outcome.err.find("second.hip:3"), std::string::npos);
}

TEST(Demo, ReadmeShowsItsReportAndTheFixIsClean) {
  const Workspace workspace;
  workspace.write("scenarios/demo.hip", read_text(source_path("scenarios/demo.hip")));
  const Outcome faulty = workspace.check({"scenarios/demo.hip"});
  EXPECT_EQ(faulty.status, 1);
  const std::string report = faulty.out.substr(faulty.out.find("error:"));
  EXPECT_NE(read_text(source_path("README.md")).find(report), std::string::npos) << report;
  EXPECT_EQ(workspace.check({"scenarios/demo.hip", "-DFIXED"}).status, 0);
}

}  // namespace
}  // namespace fenceline::test
