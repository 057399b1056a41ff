// Runs the commands that the manual and --help show, and follows the manual's links.
#include <regex>

#include "tests/support/markdown.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using Pairs = std::vector<std::pair<std::string, std::string>>;

// A part of a command, and why it is not run here.
const Pairs kNotRun{
    {"./dev test", "it is what runs this"},
    {"./dev bench", "it takes minutes of a quiet machine"},
    {"./dev hardware", "it needs a GPU"},
    {"./dev package", "install_test.cpp builds and tries the package"},
    {"sudo apt", "it would change the machine"},
    {"cmake --preset rocm", "it is the test rocm.build"},
    {"cmake --preset hip-cpu", "no package has HIP-CPU"},
    {"build/hip-cpu/", "no package has HIP-CPU"},
};

const Pairs kShortened{
    {"--(seconds|cases) [0-9]+", "--cases 1"},
    {"mpirun -n 16", "mpirun --oversubscribe --mca plm isolated --mca oob_tcp_if_include lo -n 2"},
    {"--gtest_filter=.*", "$& --gtest_list_tests | grep '^  '"},
};

// Those with one of these parts end with another status than 0.
const std::map<std::string, int> kStatuses{{"bug/", 1},
                                           {"rare/", 1},
                                           {"-- faulty.co", 1},
                                           {"fenceline replay", 1},
                                           {"fenceline check ring", 1},
                                           {"rocm/bin/fenceline-scenarios", 2}};

// What docs/testing.md leaves to the reader: with one slot, nobody can send.
constexpr const char* kRunRing = R"(#include <hip/hip_runtime.h>
__device__ int room;
__global__ void send(int slots) { while (slots == 1 && atomicAdd(&room, 0) == 0) {} }
void run_ring(int slots) { send<<<1, 1>>>(slots); (void)hipDeviceSynchronize(); }
)";

std::vector<fs::path> pages() {
  std::vector<fs::path> all{source_path("README.md")};
  for (const fs::path& file : fs::directory_iterator(source_path("docs"))) {
    if (file.extension() == ".md") all.push_back(file);
  }
  std::ranges::sort(all);
  return all;
}

std::string first_block(const std::string& page, const std::string& language) {
  const std::vector<Block> blocks = blocks_of(read_text(source_path(page)));
  return joined(std::ranges::find(blocks, language, &Block::language)->lines);
}

class Manual : public testing::Test {
 protected:
  // The files that a reader is taken to have.
  Manual() {
    fs::create_directory_symlink(FENCELINE_BUILD_DIR, work_.path() / "build");
    fs::create_directory_symlink(source_path("scenarios"), work_.path() / "scenarios");
    const std::string ring = read_text(source_path("tests/consumer/ring.hip"));
    work_.write("ring.hip", ring);
    work_.write("mine.hip", "#define FENCED\n" + ring);
    work_.write("ring_test.hip", kRunRing + first_block("docs/testing.md", "cpp"));
    work_.write("main.cpp", "int main() {}");
    work_.write("Makefile", "my_test: main.cpp\n\t$(HIPCC) $< -o $@\n");
    work_.write("CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.25)\nproject(Mine CXX)\n"
                "add_executable(my_test main.cpp)");
    // For the script, all is built and installed already.
    fs::copy(source_path("dev"), work_.path());
    for (const char* tool : {"cmake", "apt-get", "sudo"}) {
      fs::permissions(work_.write(std::string("stand-ins/") + tool, "#!/bin/sh\n"),
                      fs::perms::owner_all);
    }
  }

  void try_command(std::string command) {
    for (const auto& [part, reason] : kNotRun) {
      if (command.find(part) != std::string::npos) return;
    }
    for (const auto& [pattern, shorter] : kShortened)
      command = std::regex_replace(command, std::regex(pattern), shorter);
    int status = 0;
    for (const auto& [part, other] : kStatuses) {
      if (command.find(part) != std::string::npos) status = other;
    }
    // It must not build in a folder that other tests are using.
    if (command.starts_with("./dev ")) command = "PATH=$PWD/stand-ins:$PATH; " + command;
    const Outcome outcome = work_.run(
        {"env", "HOME=" + work_.path().string(), std::string("FENCELINE=") + FENCELINE_BUILD_DIR,
         "HIP_VISIBLE_DEVICES=-1", "RC_PARAMS=seed=1 max_success=20",
         "OMPI_MCA_orte_tmpdir_base=" + work_.path().string(), "OMPI_ALLOW_RUN_AS_ROOT=1",
         "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "sh", "-c", "PATH=$FENCELINE/bin:$PATH; " + command});
    EXPECT_EQ(outcome.status, status) << command << outcome.out << outcome.err;
  }

  // Each command once, in the order given.
  void try_commands(const Words& commands) {
    std::set<std::string> tried;
    for (const std::string& command : commands) {
      if (tried.insert(command).second) try_command(command);
    }
  }

  Workspace work_;
};

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST_F(Manual, ItsCommandsRunAndHelpAgrees) {
  Words commands;
  std::string manual;
  for (const fs::path& page : pages()) {
    manual += read_text(page);
    for (const Block& block : blocks_of(read_text(page))) {
      if (block.language == "sh")
        std::ranges::copy(lines_of(joined(block.lines)), std::back_inserter(commands));
    }
  }
  ASSERT_GT(commands.size(), 30);
  for (const auto& [part, reason] : kNotRun)
    EXPECT_NE(manual.find(part), std::string::npos) << part;

  for (const char* name :
       {"", "check", "list", "run", "fuzz", "merge", "audit", "replay", "cc", "doctor"}) {
    const std::string help = work_.fenceline(split_words(name + std::string(" --help"))).out;
    const size_t before = commands.size();
    for (const std::string& line : lines_of(help)) {
      if (line.starts_with("  fenceline ")) commands.push_back(line.substr(2));
      if (!line.starts_with("  --")) continue;
      const std::string flag = split_words(line).front();
      EXPECT_NE(manual.find(flag), std::string::npos) << flag << " is not in the manual";
    }
    EXPECT_GT(commands.size(), before) << name << " has no example";
  }
  try_commands(commands);
}

TEST_F(Manual, ItsCMakeProjectConfigures) {
  work_.write("CMakeLists.txt", first_block("docs/install.md", "cmake"));
  try_command(
      "cmake -B mine -DCMAKE_PREFIX_PATH=$FENCELINE && ctest --test-dir mine -N | grep ring");
}

// As GitHub makes them from headings.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : lines_of(read_text(page))) {
    if (!line.starts_with('#')) continue;
    std::string anchor = "#";
    for (const char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST_F(Manual, ItsLinksLeadSomewhere) {
  const std::regex link(R"(\]\(([\w./-]*)(#[\w-]+)?\))");
  const std::string readme = read_text(source_path("README.md"));
  for (const fs::path& page : pages()) {
    if (page.filename() != "README.md") {
      EXPECT_NE(readme.find("(docs/" + page.filename().string() + ") |"), std::string::npos)
          << page;
    }
    const std::string text = read_text(page);
    for (std::sregex_iterator one(text.begin(), text.end(), link), end; one != end; ++one) {
      const fs::path target = one->length(1) == 0 ? page : page.parent_path() / one->str(1);
      EXPECT_TRUE(fs::exists(target)) << page << one->str();
      EXPECT_TRUE(one->length(2) == 0 || anchors_of(target).contains(one->str(2)))
          << page << one->str();
    }
  }
}

}  // namespace
}  // namespace fenceline::test
