#include "child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>
#include <system_error>

namespace fenceline::scenario::detail {

ChildOutcome run_self(std::vector<std::string> arguments, int seconds) {
  arguments.insert(arguments.begin(), "/proc/self/exe");
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the status would be lost.
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a scenario");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // A kernel that spins must not outlive the command.
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    execv(argv[0], argv.data());
    _exit(127);
  }
  close(ends[1]);

  ChildOutcome outcome;
  std::stringstream output;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 1; count > 0 && !outcome.timed_out;) {
    pollfd readable{ends[0], POLLIN, 0};
    const int ready = poll(&readable, 1, seconds * 1000);
    outcome.timed_out = ready == 0;
    if (ready > 0 && (count = read(ends[0], buffer.data(), buffer.size())) > 0)
      output.write(buffer.data(), count);
  }
  close(ends[0]);
  if (outcome.timed_out) kill(child, SIGKILL);
  int status = 0;
  if (waitpid(child, &status, 0) != child)
    throw std::system_error(errno, std::generic_category(), "cannot wait for a scenario");
  if (WIFEXITED(status)) outcome.status = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) outcome.signal = WTERMSIG(status);
  for (std::string line; std::getline(output, line);) outcome.lines.push_back(line);
  return outcome;
}

}  // namespace fenceline::scenario::detail
