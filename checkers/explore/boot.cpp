// Where a built program starts: it becomes a worker, or checks one schedule by itself.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "checkers/all_checkers.h"
#include "checkers/explore/protocol.h"
#include "checkers/report/collection.h"
#include "sim/engine/host/process.h"
#include "sim/engine/machine.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

constexpr int kNoMoreRequests = 75;
constexpr off_t kOutputTailBytes = 600;
constexpr size_t kOutputTailLines = 4;

// One schedule of the program in this process. It is never destroyed: the program runs on after
// the constructor returns, and the process ends inside `deliver`.
class Run {
 public:
  using Deliver = std::function<void(RunResult)>;

  Run(Image& image, RunRequest request, Deliver deliver)
      : request_(std::move(request)),
        deliver_(std::move(deliver)),
        strategy_(make()),
        checkers_(image.sites, roster_, request_.detail,
                  [this](const std::string& key) { on_finding(key); }),
        machine_(image, roster_, request_.machine, *strategy_, checkers_, [this] { finish(); }) {}

 private:
  std::unique_ptr<Strategy> make() {
    const Schedule& schedule = request_.schedule;
    if (!schedule.policy.empty()) {
      return make_strategy({schedule.policy, schedule.seed, schedule.variant,
                            schedule.expected_steps, schedule.calm});
    }
    auto scripted = std::make_unique<ScriptedStrategy>(schedule.script, [this] {
      abandoned_ = true;
      machine_.observer.on_stall_ended();
      machine_.stop();
    });
    scripted_ = scripted.get();
    return scripted;
  }

  // A lane is not on the stack while its atomic is carried out, so it stops when it goes on.
  void on_finding(const std::string& key) const {
    if (key != request_.break_at) return;
    if (machine_.wavefront && machine_.wavefront->in_atomic() && Machine::current()) {
      fenceline_port.lane->trap = 1;
    } else {
      std::raise(SIGTRAP);
    }
  }

  void finish() {
    if (machine_.wavefront && fenceline_port.lane->trap != 0) std::raise(SIGTRAP);
    std::fflush(nullptr);
    RunResult result{checkers_.take_findings(), machine_.scheduler.steps(),
                     machine_.accesses + machine_.iterations, machine_.reached_exit};
    result.disturbances = strategy_->disturbances();
    if (request_.coverage) result.coverage = checkers_.coverage();
    if (scripted_) {
      result.recording = scripted_->steps();
      result.recording_incomplete = scripted_->incomplete();
      result.abandoned = abandoned_;
      // The program had no chance to look at its last errors.
      if (abandoned_) result.findings.clear();
    }
    deliver_(std::move(result));
  }

  RunRequest request_;
  Deliver deliver_;
  const ScriptedStrategy* scripted_ = nullptr;
  bool abandoned_ = false;
  std::unique_ptr<Strategy> strategy_;
  Roster roster_;
  AllCheckers checkers_;
  Machine machine_;
};

void add_last_output(int output, std::vector<Finding>& findings) {
  const auto failure = std::ranges::find(findings, Kind::kProgramFailed, &Finding::kind);
  if (output < 0 || failure == findings.end()) return;
  const off_t size = lseek(output, 0, SEEK_END);
  std::string text(std::min(size, kOutputTailBytes), '\0');
  if (pread(output, text.data(), text.size(), size - static_cast<off_t>(text.size())) <= 0) return;
  for (size_t lines = 0; lines < kOutputTailLines; ++lines) {
    text.erase(text.find_last_not_of('\n') + 1);
    if (text.empty()) return;
    const size_t start = text.rfind('\n') + 1;
    failure->notes.insert(failure->notes.begin(), "it printed: " + text.substr(start));
    text.erase(start);
  }
}

void run_request_from(int socket, Image& image) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const std::optional<Message> message = receive(socket);
  if (!message) exit_process_now(kNoMoreRequests);
  RunRequest request = decode_request(message->body);
  const int output = request.show_output ? -1 : memfd_create("output", 0);
  if (output >= 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  new Run(image, std::move(request), [socket, output](RunResult result) {
    add_last_output(output, result.findings);
    send(socket, {MessageType::kResult, encode(result)});
    exit_process_now(0);
  });
}

// Forks once for each schedule, and returns in each child.
void serve(int socket, Image& image) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  while (true) {
    const pid_t child = fork();
    if (child == 0) return run_request_from(socket, image);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) exit_process_now(kExitInconclusive);
    if (WIFEXITED(status) && WEXITSTATUS(status) == kNoMoreRequests) exit_process_now(0);
    const auto signal = static_cast<uint8_t>(WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    if (!send(socket, {MessageType::kStatus, {signal}})) exit_process_now(0);
  }
}

void run_alone(Image& image) {
  RunRequest request{.schedule = {std::string(policy_names().front())}, .detail = Detail::kCauses};
  if (const char* path = std::getenv(kRequestVariable)) {
    const int file = open(path, O_RDONLY);
    std::vector<uint8_t> bytes(std::max<off_t>(lseek(file, 0, SEEK_END), 0));
    if (pread(file, bytes.data(), bytes.size(), 0) > 0) request = decode_request(bytes);
    close(file);
  }
  const uint32_t gpus = request.machine.gpus;
  new Run(image, std::move(request), [gpus](RunResult result) {
    Collection collection;
    collection.add(std::move(result.findings), 0);
    Report report{.schedules = 1, .gpus = gpus};
    collection.conclude({}, report);
    std::fputs(render_text(report).c_str(), stderr);
    exit_process_now(exit_status(report.verdict()));
  });
}

}  // namespace

// Each translation unit calls this before any constructor of the program, with the descriptors of
// all units that were linked together.
FENCELINE_EXPORT void fenceline_boot(abi::Module* const* first, abi::Module* const* last) {
  Image& image = Machine::current() ? Machine::current()->image : *new Image;
  for (abi::Module* module : std::span(first, last)) {
    if (module->version != abi::kVersion) {
      std::fputs("fenceline: this program was built by another version; build it again\n", stderr);
      exit_process_now(kExitUsage);
    }
    image.load(*module);
  }
  if (Machine::current()) return;

  const char* socket = std::getenv(kWorkerVariable);
  if (!socket) return run_alone(image);
  const auto descriptor = static_cast<int>(std::strtol(socket, nullptr, 10));
  unsetenv(kWorkerVariable);
  serve(descriptor, image);
}

}  // namespace fenceline
