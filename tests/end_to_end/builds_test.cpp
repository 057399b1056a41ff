// Other people's builds: hipcc's flags, libraries, CMake, make, code objects and later headers.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kHipcc = FENCELINE_BUILD_DIR "/bin/fenceline-hipcc";

constexpr const char* kToolchain = FENCELINE_BUILD_DIR "/lib/fenceline/toolchain.cmake";

class Builds : public testing::Test {
 protected:
  Builds() { fs::copy(source_path("tests/builds"), work_.path(), fs::copy_options::recursive); }

  // The program of tests/builds has a race in the library's code when it is given an argument.
  void expect_verdicts(const std::string& program) const {
    EXPECT_THAT(work_.succeed({"./" + program}).err, HasSubstr("clean: no error in 1 schedule"));
    const Outcome faulty = work_.check({program, "--", "racy"});
    ASSERT_EQ(faulty.report["findings"].size(), 1) << faulty.out << faulty.err;
    EXPECT_EQ(faulty.report["findings"][0]["rerun"]["result"], "clean");
    EXPECT_THAT(faulty.out, HasSubstr("signals.hip:"));
  }

  Workspace work_;
};

TEST_F(Builds, MakeLinksDeviceCodeFromAnArchive) {
  work_.succeed({"make", "-j2", std::string("HIPCC=") + kHipcc});
  expect_verdicts("program");
  EXPECT_THAT(work_.read("main.d"), HasSubstr("main.o: main.cpp \\\n  ./signals.h\n"));

  // Without the definition, the kernel that needs it is refused when it gets there.
  work_.succeed({kHipcc, "-fgpu-rdc", "main.o", "launch.o", "-o", "partial"});
  const Outcome partial = work_.run({"./partial"});
  EXPECT_EQ(partial.status, 3);
  EXPECT_THAT(partial.err, HasSubstr("the device function send"));

  work_.succeed(
      {kHipcc, "-fgpu-rdc", "-DOTHER", "--emit-static-lib", "signals.hip", "-o", "libother.a"});
  EXPECT_THAT(work_.run({kHipcc, "main.o", "launch.o", "libsignals.a", "libother.a"}).err,
              HasSubstr("two members of archives define"));
}

TEST_F(Builds, FlagsTakeTheirValuesAsClangsDo) {
  work_.write("a b/plain.c", "int main(void) { return VALUE; }");
  work_.succeed({kHipcc, "-target", "x86_64-linux-gnu", "-B", "a b", "-rpath", "/some where",
                 "--include-directory", "a b", "--define-macro", "VALUE=0", "-Xarch_device", "-O3",
                 "--offload-arch", "gfx90a", "a b/plain.c", "--output", "plain"});
  work_.succeed({"./plain"});
  work_.write("50%/bare.c", "#ifdef __linux__\n#error\n#endif\nint main(void) {}");
  work_.succeed({"env", "TMPDIR=50%", kHipcc, "-undef", "-flto-partition=none", "--emit-static-lib",
                 "50%/bare.c", "-o", "libbare.a"});
  work_.succeed({kHipcc, "-v", "-L.", "-lbare", "-o", "bare"});
  work_.succeed({"./bare"});
  EXPECT_THAT(work_.read("plain"), HasSubstr("/some where"));
  EXPECT_THAT(work_.run({kHipcc, "a b/plain.c", "-B"}).err, HasSubstr("-B needs a value"));
  EXPECT_THAT(work_.run({kHipcc, "--target=aarch64-linux-gnu", "a b/plain.c"}).err,
              HasSubstr("must be x86_64-linux-gnu"));
}

TEST_F(Builds, CMakeNeedsOnlyTheToolchainFile) {
  work_.succeed({"cmake", "-G", "Ninja", "-S", ".", "-B", "out put", "--toolchain", kToolchain});
  work_.succeed({"cmake", "--build", "out put"});
  EXPECT_THAT(work_.succeed({"ctest", "--test-dir", "out put", "-V"}).out,
              HasSubstr("clean: no error in 64 schedules"));
  EXPECT_THAT(
      work_
          .succeed({"env", "FENCELINE_FLAGS=--schedules 3", "ctest", "--test-dir", "out put", "-V"})
          .out,
      HasSubstr("clean: no error in 3 schedules"));
  expect_verdicts("out put/program");
  EXPECT_THAT(work_.succeed({"cmake", "--build", "out put"}).out, HasSubstr("no work to do"));

  work_.write("other.c", "int main(void) { return 0; }");
  work_.succeed(
      {"clang-22", "other.c", "-Wl,--no-as-needed", "out put/libsignals.so", "-o", "other"});
  EXPECT_THAT(work_.run({"env", "LD_LIBRARY_PATH=out put", "./other"}).err,
              HasSubstr("must be linked by it"));
}

TEST_F(Builds, CodeObjectsLoadFromFilesAndMemory) {
  work_.write("flags",
              "--genco \"module.hip\" -O3 --offload-arch=gfx90a,gfx942:xnack- -omodule.co");
  work_.succeed({kHipcc, "@flags"});
  const std::string program = work_.build("loader.hip");
  EXPECT_EQ(work_.check({program, "--", "module.co", "add"}).status, 0);

  const Outcome racy = work_.check({program, "--", "module.co", "count"});
  ASSERT_EQ(racy.status, 1) << racy.out;
  EXPECT_THAT(racy.out, HasSubstr("module.hip:"));

  // One run names all that a kernel has, and nothing of kernels that nobody asks for.
  const Outcome refused = work_.check({program, "--", "module.co", "unknown"});
  EXPECT_EQ(refused.status, 3);
  ASSERT_EQ(refused.report["findings"].size(), 3) << refused.out;
  EXPECT_THAT(refused.report["findings"][0]["message"], HasSubstr("s_getpc_b64"));
  EXPECT_THAT(refused.out,
              testing::AllOf(HasSubstr("v_not_b32"), HasSubstr("hipDestroyTextureObject"),
                             Not(HasSubstr("s_ttracedata"))));

  work_.succeed({kHipcc, "intrinsics.ll"});
  EXPECT_THAT(work_.check({program, "--", "intrinsics.co", "masked"}).out,
              HasSubstr("error: race"));
  EXPECT_THAT(work_.check({program, "--", "intrinsics.co", "unknown"}).out,
              testing::AllOf(HasSubstr("llvm.vp.store"), HasSubstr("the scope \"cluster\""),
                             HasSubstr("fdot2.f16.f16")));

  work_.write("short.co", work_.read("module.co").substr(0, 999));
  EXPECT_THAT(work_.check({program, "--", "short.co", "add"}).out,
              HasSubstr("hipErrorInvalidImage"));
  work_.write("real.co", "__CLANG_OFFLOAD_BUNDLE__" + std::string(100, '\0'));
  EXPECT_EQ(work_.check({program, "--", "real.co", "add"}).status, 3);
}

TEST_F(Builds, OneRunListsKernelsThatCouldBeLaunched) {
  const Outcome outcome = work_.check({"unsupported.hip"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("s_getpc_b64"), HasSubstr("v_not_b32"),
                                          Not(HasSubstr("s_ttracedata"))));
}

// The system's headers under another version stand in for a later ROCm.
TEST_F(Builds, LaterHeadersGetTheirOwnNumbering) {
  const fs::path hip = work_.path() / "my rocm/include/hip";
  fs::create_directories(hip);
  work_.write(
      "my rocm/include/hip/hip_version.h",
      "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 2\n#define HIP_VERSION_PATCH 7\n");
  const Outcome outcome =
      work_.check({"later.hip", "--rocm-path=my rocm", "-fgpu-default-stream=per-thread"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(work_.succeed({"env", "ROCM_PATH=my rocm", kHipcc, "--version"}).out,
              HasSubstr("HIP version: 6.2.7"));
}

TEST_F(Builds, FlagsHideNoAccessOfTheHost) {
  for (const char* flag : {"-D_FORTIFY_SOURCE=2", "-fno-builtin"}) {
    work_.succeed({kHipcc, flag, "-fno-strict-aliasing", "host_accesses.c", "-o", "program"});
    work_.succeed({"./program", "none"});
    for (const char* access : {"memcpy", "memmove", "memset", "masked", "bytes"})
      EXPECT_THAT(work_.run({"./program", access}).err, HasSubstr("out-of-bounds"))
          << flag << access;
  }
}

TEST_F(Builds, OnlyHipsOwnFolderHoldsSystemHeaders) {
  for (const std::string root : {"project", "rocm"}) {
    fs::create_directories(work_.path() / root / "include/hip");
    work_.write(fs::path(root) / "include/hip" / (root + ".h"), "");
  }
  work_.write("rocm/include/hip/hip_version.h", "");
  work_.write("plain.c", "#include <hip/project.h>\n#include <hip/rocm.h>\n");
  work_.succeed({kHipcc, "-c", "-MMD", "-Iproject/include", "-Irocm/include", "plain.c"});
  EXPECT_EQ(work_.read("plain.d"), "plain.o: plain.c \\\n  project/include/hip/project.h\n");
}

// Not even root can open a running program for writing.
TEST_F(Builds, OutputThatCannotBeOpenedStays) {
  work_.write("plain.c", "int word;");
  fs::copy_file("/bin/sh", work_.path() / "sh");
  EXPECT_THAT(work_.run({"./sh", "-c", "\"$0\" -c plain.c -o sh; exit", kHipcc}).err,
              HasSubstr("cannot write sh"));
  EXPECT_TRUE(fs::exists(work_.path() / "sh"));
}

TEST_F(Builds, MissingNamesGetAHint) {
  const auto complaint = [&](const std::string& source) {
    return work_.run({kHipcc, "-c", work_.write("source.hip", source)}).err;
  };
  EXPECT_THAT(complaint("#include <cuda_bf16.h>"), HasSubstr("hipify"));
  EXPECT_THAT(complaint("void f() { cudaDeviceSynchronize(); }"), HasSubstr("hipify"));
  EXPECT_THAT(complaint("#include <hip/hip_fp4.h>"), HasSubstr("--rocm-path"));
  EXPECT_THAT(complaint("hipLibrary_t library;"), HasSubstr("--rocm-path"));
  EXPECT_THAT(complaint("int hipster = missing;"), Not(HasSubstr("fenceline:")));
}

TEST_F(Builds, NoNullArgumentCrashesTheRuntime) {
  Words command{work_.build("null_arguments.hip"), "--schedules", "1", "--"};
  const std::string page = work_.fenceline({"doctor", "--supported"}).out;
  for (const std::string& word : split_words(page.substr(page.find("## HIP calls")))) {
    if (word.starts_with("`hip")) command.push_back(word.substr(1, word.size() - 2));
  }
  ASSERT_GT(command.size(), 300);
  const Outcome outcome = work_.check(command);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(command.back()));
}

TEST_F(Builds, BadRequestsAreNamed) {
  const auto expect_refusal = [&](Words arguments, const char* words) {
    arguments.insert(arguments.begin(), kHipcc);
    const Outcome outcome = work_.run(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(words));
  };
  expect_refusal({"--rocm-path=nowhere", "main.cpp"}, "no HIP headers under nowhere");
  expect_refusal({"--offload-arch=gfx999", "main.cpp"}, "no GPU called gfx999");
  expect_refusal({"--genco", "module.hip", "signals.hip"}, "one source");
  expect_refusal({"-fsanitize=thread", "main.cpp"}, "not supported");
  expect_refusal({"main.cpp", "-o", "./main.cpp"}, "both an input and the output");
  work_.write("old.a", "!<arch>\n");
  expect_refusal({"--emit-static-lib", "old.a", "-o", "old.a"}, "both an input and the output");
  expect_refusal({"-c", "-MD", "-MF", "main.cpp", "main.cpp"}, "both an input and the output");
  work_.write("plain.c", "int word;");
  expect_refusal({"--genco", "plain.c"}, "plain.c is compiled as plain C");
  work_.write("bad.ll", "\ndefine nonsense");
  expect_refusal({"bad.ll"}, "bad.ll:2: error");
  work_.write("empty.ll", "");
  expect_refusal({"empty.ll"}, "has no kernel");
}

}  // namespace
}  // namespace fenceline::test
