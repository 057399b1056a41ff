// Fenceline away from its checkout: installed, packaged, and inside another CMake project.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kBuild = FENCELINE_BUILD_DIR;

class Installed : public testing::Test {
 protected:
  Installed() { fs::copy(source_path("tests/consumer"), work_.path() / "their project"); }

  void configure(const std::string& setting) const {
    work_.succeed(
        {"cmake", "-G", "Unix Makefiles", "-S", "their project", "-B", "their build", setting});
  }

  void build_and_test() const {
    work_.succeed({"cmake", "--build", "their build"});
    EXPECT_THAT(work_.succeed({"ctest", "--test-dir", "their build", "--output-on-failure"}).out,
                HasSubstr("0 tests failed out of 7"));
  }

  Workspace work_;
};

TEST_F(Installed, AMovedPrefixServesFindPackage) {
  work_.succeed({"cmake", "--install", kBuild, "--prefix", work_.path() / "first"});
  const fs::path prefix = work_.path() / "d\u00e9plac\u00e9 ici";
  fs::rename(work_.path() / "first", prefix);
  configure("-DCMAKE_PREFIX_PATH=" + prefix.string());
  build_and_test();

  // Nothing comes from the checkout or its build.
  const std::string headers =
      work_.succeed({"sh", "-c", "find 'their build' -name '*.d' -exec cat {} +"}).out;
  EXPECT_THAT(headers, AllOf(HasSubstr("ici/include/fenceline/scenario/scenario.h"),
                             Not(HasSubstr(" " FENCELINE_SOURCE_DIR "/"))));
  for (const fs::path& program :
       {prefix / "bin/fenceline-scenarios", fs::path("their build/fenced")})
    EXPECT_THAT(work_.succeed({"ldd", program}).out, Not(HasSubstr(kBuild + "/")));
}

TEST_F(Installed, TheDebianPackageWorksWhereverItIsUnpacked) {
  work_.succeed({"cpack", "--config", kBuild + "/CPackConfig.cmake", "-B", work_.path(), "-D",
                 "CPACK_DEBIAN_FILE_NAME=fenceline.deb"});
  EXPECT_THAT(work_.succeed({"dpkg-deb", "--field", "fenceline.deb", "Depends"}).out,
              AllOf(HasSubstr("clang-22"), HasSubstr("libamdhip64-dev"), HasSubstr("libllvm22"),
                    HasSubstr("libtbb12")));
  work_.succeed({"dpkg-deb", "--extract", "fenceline.deb", "root"});
  EXPECT_THAT(work_.succeed({"root/usr/bin/fenceline", "doctor"}).out,
              Not(HasSubstr(kBuild + "/")));
  const Outcome outcome =
      work_.run({"root/usr/bin/fenceline", "run", "bug/missing-quiet", "--html", "page.html"});
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(work_.read("page.html"), HasSubstr("__global__ void exchange"));
}

// With FENCELINE_SWEEP=whole, this also builds the simulator once more.
TEST_F(Installed, FetchContentTakesAGitUrl) {
  fs::create_directory(work_.path() / "repository");
  for (const char* name : {"CMakeLists.txt", "LICENSE", "README.md", "checkers", "cmake", "device",
                           "docs", "kernels", "scenarios", "sim"})
    fs::copy(source_path(name), work_.path() / "repository" / name, fs::copy_options::recursive);
  work_.succeed(
      {"sh", "-c",
       "cd repository && git init -qb main && git add . && "
       "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit "
       "-qm all"});
  configure("-DREPOSITORY=file://" + (work_.path() / "repository").string());
  EXPECT_THAT(work_.succeed({"ctest", "--test-dir", "their build", "-N"}).out,
              HasSubstr("Total Tests: 7"));
  if (is_whole_sweep()) build_and_test();
}

TEST_F(Installed, MistakesInAddingATestAreNamed) {
  for (const auto& [call, message] : {std::pair{"a", "either SOURCES"},
                                      {"a b SOURCES ring.hip", "one name"},
                                      {"a SOURCES rung.hip", "no file"},
                                      {"a SOURCES ring.hip GPUS", "GPUS needs a value"}}) {
    work_.write("their project/CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.22)\nproject(P CXX)\nfind_package(Fenceline)\n"
                "fenceline_add_test(" +
                    std::string(call) + ")");
    const Outcome outcome = work_.run(
        {"cmake", "-S", "their project", "-B", "their build", "-DCMAKE_PREFIX_PATH=" + kBuild});
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Installed, AHipSourceThatWouldBePassedOverStopsTheBuild) {
  work_.write("their project/main.c", "int main(void) { return 0; }");
  for (const std::string source : {"arguments.cpp", "main.c"}) {
    work_.write("their project/CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.22)\nproject(P C CXX)\nfind_package(Fenceline)\n"
                "fenceline_add_test(a SOURCES " +
                    source + ")\ntarget_sources(a PRIVATE ring.hip)");
    configure("-DCMAKE_PREFIX_PATH=" + kBuild);
    EXPECT_THAT(work_.run({"sh", "-c", "cmake --build 'their build' 2>&1"}).out,
                HasSubstr("ring.hip under SOURCES"));
  }
}

}  // namespace
}  // namespace fenceline::test
