#include "sim/compiler/toolchain.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "sim/compiler/driver.h"

namespace fenceline {

namespace fs = std::filesystem;

fs::path device_library(const std::string& name) {
  return fs::path(FENCELINE_DEVICE_LIBRARIES) / (name + ".bc");
}

fs::path runtime_library() {
  return fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib" / FENCELINE_RUNTIME;
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

Clang::Clang(const std::vector<std::string>& arguments, fs::path log) : log_(std::move(log)) {
  std::vector<const char*> argv{FENCELINE_CLANG};
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  const int error = posix_spawn(&process_, argv[0], &actions, nullptr,
                                const_cast<char* const*>(argv.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw CompileError(std::string("fenceline: cannot run " FENCELINE_CLANG ": ") +
                       std::strerror(error) + "\n");
  }
}

Clang::~Clang() {
  if (process_ != 0) kill(process_, SIGKILL);
  wait();
}

bool Clang::wait() {
  while (process_ != 0 && waitpid(process_, &status_, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return status_ == 0;
}

void Clang::require_success() {
  if (!wait()) throw CompileError(messages());
}

}  // namespace fenceline
