#include "tests/support/product.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace fenceline::test {

namespace fs = std::filesystem;

std::string read_text(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Words split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

fs::path source_path(const std::string& relative) {
  return fs::path(FENCELINE_SOURCE_DIR) / relative;
}
fs::path shared_path(const std::string& relative) { return source_path("../shared") / relative; }

bool names_line(const nlohmann::json& finding, const fs::path& file, int line) {
  for (const auto& location : finding["locations"]) {
    for (const auto& frame : location["stack"]) {
      if (frame["line"] == line &&
          fs::path(frame["file"].get<std::string>()).filename() == file.filename())
        return true;
    }
  }
  return false;
}

fs::path Workspace::write(const std::string& name, const std::string& contents) const {
  fs::create_directories((folder_ / name).parent_path());
  fs::remove(folder_ / name);  // Some file systems flush to disk when a file is overwritten.
  std::ofstream(folder_ / name, std::ios::binary) << contents;
  return folder_ / name;
}

std::string Workspace::read(const std::string& name) const { return read_text(folder_ / name); }

int Workspace::start(const Words& command) const {
  std::vector<const char*> argv;
  for (const std::string& word : command) argv.push_back(word.c_str());
  argv.push_back(nullptr);
  for (const char* name : {"report.json", "stdout", "stderr"}) fs::remove(folder_ / name);
  const pid_t process = fork();
  if (process != 0) return process;
  setpgid(0, 0);
  if (chdir(path().c_str()) != 0) _exit(127);
  setenv("FENCELINE_CACHE", cache.c_str(), 1);
  // Otherwise a program that a test runs by itself would take it that ctest has started it.
  for (const char* name : {"CTEST_INTERACTIVE_DEBUG_MODE", "DASHBOARD_TEST_FROM_CTEST"})
    unsetenv(name);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open("stdout", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(open("stderr", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
  execvp(argv[0], const_cast<char* const*>(argv.data()));
  _exit(127);
}

Outcome Workspace::finish(int process) const {
  int status = 0;
  waitpid(process, &status, 0);
  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("stdout"), read("stderr")};
  if (fs::exists(folder_ / "report.json"))
    outcome.report = nlohmann::json::parse(read("report.json"));
  return outcome;
}

Outcome Workspace::succeed(const Words& command) const {
  Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return outcome;
}

Outcome Workspace::fenceline(Words arguments) const {
  arguments.insert(arguments.begin(), FENCELINE_PROGRAM);
  return run(arguments);
}

void Workspace::apply_diff(const nlohmann::json& finding) const {
  write("fix.diff", finding.at("diff"));
  succeed({"patch", "-p0", "--binary", "--fuzz=0", "--input=fix.diff"});
}

Outcome Workspace::check(Words arguments) const {
  fs::remove_all(folder_ / "fenceline-replays");
  arguments.insert(arguments.begin(), {"check", "--json", "report.json"});
  return fenceline(arguments);
}

std::string Workspace::build(const fs::path& source, const Words& flags) const {
  // The working folder is part of the cache's key, so a file of the project is built from a fixed
  // one.
  const bool is_projects = source.string().starts_with(FENCELINE_SOURCE_DIR);
  Words command{"env",
                "-C",
                is_projects ? FENCELINE_BUILD_DIR "/tests" : path(),
                FENCELINE_PROGRAM,
                "cc",
                "--fenceline-cache",
                source,
                "-o",
                path() / source.stem()};
  command.insert(command.end(), flags.begin(), flags.end());
  const Outcome outcome = run(command);
  if (outcome.status != 0)
    throw std::runtime_error("cannot build " + source.string() + ":\n" + outcome.err);
  return source.stem();
}

size_t sampled_quarter() {
  const char* chosen = std::getenv("FENCELINE_QUARTER");
  const std::string commit =
      Workspace().run({"git", "-C", source_path(""), "rev-parse", "--short", "HEAD"}).out;
  return std::strtoull(chosen ? chosen : commit.c_str(), nullptr, 16) % 4;
}

}  // namespace fenceline::test
