#include "checkers/tool/worker/worker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "checkers/report/input_error.h"
#include "checkers/tool/worker/c_strings.h"
#include "checkers/tool/worker/messages.h"
#include "checkers/tool/worker/supervision.h"
#include "sim/support/system_limit.h"

namespace fenceline {
namespace {

// Above the descriptors that a program expects to get first.
int worker_descriptor() {
  constexpr uint64_t kUsual = 200;
  return static_cast<int>(std::min(kUsual, system_limit(RLIMIT_NOFILE).value_or(UINT64_MAX) - 1));
}

RunResult decode(const Message& result) {
  try {
    return decode_result(result.body);
  } catch (const std::exception&) {
    throw InputError("the program was built by another version of Fenceline; build it again");
  }
}

}  // namespace

Worker::Worker(const Subject& subject) : input_(subject.input()) {
  // Children inherit the first, so their addresses repeat. The second lets us reap their children.
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], worker_descriptor());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // In a group of its own, the terminal's Ctrl-C does not reach it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> arguments = subject.argv();
  std::vector<std::string> variables{fmt::format("{}={}", kWorkerVariable, worker_descriptor())};
  // Libraries then bind their symbols once, and not again in each schedule.
  if (!std::getenv(kBindVariable))
    variables.push_back(fmt::format("{}={}", kBindVariable, kWorkerVariable));
  for (char** variable = environ; *variable; ++variable) variables.emplace_back(*variable);
  const int error = posix_spawn(&process_, subject.executable().c_str(), &actions, &attributes,
                                c_strings(arguments).data(), c_strings(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  throw InputError(
      fmt::format("cannot run {}: {}", subject.executable().string(), std::strerror(error)));
}

void Worker::end() {
  if (!alive()) return;
  kill(-process_, SIGKILL);
  while (waitpid(-process_, nullptr, 0) > 0 || errno == EINTR) {
  }
  close(socket_);
  process_ = 0;
}

std::optional<RunResult> Worker::run(const RunRequest& request,
                                     const std::function<bool()>& is_unwanted) {
  Supervision supervision(request, input_.get());
  std::optional<RunResult> result;
  const auto start = [&] {
    result.reset();
    send(socket_, {MessageType::kRequest, encode(supervision.request()), supervision.streams()});
  };
  start();
  while (true) {
    if (!supervision.await_message(socket_, -process_)) {
      if (!is_unwanted() && !supervision.has_given_up()) continue;
      end();
      return is_unwanted() ? std::nullopt : supervision.conclude(std::nullopt);
    }
    const std::optional<Message> message = receive(socket_);
    if (!message) break;
    if (message->type == MessageType::kResult) {
      result = decode(*message);
    } else if (result && supervision.repeats(*result)) {
      start();
    } else {
      return supervision.conclude(result ? std::move(result) : dead_run(message->body.front()));
    }
  }
  end();
  return supervision.conclude(lost_run(
      "the program did not start, was built by another version of Fenceline, or was killed"));
}

}  // namespace fenceline
