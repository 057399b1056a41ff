#include "sim/compiler/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace fenceline {

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

Process::Process(std::vector<std::string> command, const std::filesystem::path& output,
                 const std::filesystem::path& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int descriptor, const std::filesystem::path& file) {
    if (file.empty()) return;
    posix_spawn_file_actions_addopen(&actions, descriptor, file.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  };
  redirect(STDOUT_FILENO, output);
  redirect(STDERR_FILENO, errors);
  const int error = posix_spawnp(&process_, command.front().c_str(), &actions, nullptr,
                                 c_strings(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
  }
}

Process::~Process() {
  if (process_ != 0) kill(process_, SIGKILL);
  wait();
}

int Process::wait() {
  while (process_ != 0 && waitpid(process_, &status_, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : -1;
}

}  // namespace fenceline
