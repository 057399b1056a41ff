// Checks one function of a running program. gtest.h has the other side.
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <thread>

#include "checkers/tool/explore/check.h"
#include "checkers/tool/testing/request.h"
#include "checkers/tool/worker/capacity.h"
#include "checkers/tool/worker/messages.h"
#include "checkers/tool/worker/run.h"
#include "checkers/tool/worker/supervision.h"
#include "sim/runtime/hip/call.h"
#include "sim/runtime/process.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {
namespace {

using testing::detail::Request;

// The installed header cannot include the engine's, so it has copies of these.
static_assert([] {
  const testing::Options copy;
  const MachineOptions own;
  return copy.gpus == own.gpus && copy.compute_units == own.compute_units &&
         copy.hardware_queues == own.hardware_queues && copy.max_iterations == own.max_iterations &&
         copy.max_seconds == own.max_seconds && copy.max_threads == own.max_threads &&
         copy.max_output == own.max_output;
}());

// Each schedule is a copy of this process, on a machine of its own.
class Forks final : public Runner {
 public:
  Forks(Machine& outer, const Request& body, uint32_t jobs)
      : outer_(outer), body_(body), jobs_(jobs) {}

  std::optional<RunResult> run(const RunRequest& request) override {
    Child child(request);
    start(child);
    return finish(child);
  }

  void run_all(uint64_t first, uint64_t end, const MakeRequest& make,
               const TakeResult& take) override {
    std::deque<Child> running;
    uint64_t next = first;
    for (uint64_t due = first; due < end; ++due) {
      while (next < end && running.size() < jobs_) start(running.emplace_back(make(next++)));
      RunResult result = finish(running.front());
      running.pop_front();
      if (!take(due, std::move(result))) break;
    }
    for (Child& child : running) reap(child);
  }

 private:
  struct Child {
    explicit Child(const RunRequest& request) : supervision(request, nullptr) {}

    Supervision supervision;
    pid_t process = -1;
    int socket = -1;
  };

  void start(Child& child) const {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    std::fflush(nullptr);
    child.process = fork();
    if (child.process == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      outer_.memory().address_space.unmap();
      start_run_for(ends[1], child.supervision.streams(), Process::of(outer_).program(),
                    child.supervision.request());
      body_.run(body_.context);
      Process::current()->exit(0);
    }
    close(ends[1]);
    child.socket = ends[0];
  }

  // Kills it first, if it is still there.
  static void reap(Child& child) {
    close(std::exchange(child.socket, -1));
    if (child.process < 0) return;
    kill(child.process, SIGKILL);
    waitpid(std::exchange(child.process, -1), nullptr, 0);
  }

  // Empty if it is overdue, and does not answer.
  static std::optional<RunResult> wait_for(Child& child) {
    if (child.process < 0) return lost_run("a schedule's process could not be started");
    Supervision& supervision = child.supervision;
    while (!supervision.await_message(child.socket, child.process)) {
      if (supervision.has_given_up()) return std::nullopt;
    }
    if (const auto message = receive(child.socket)) return decode_result(message->body);
    // The body may have closed the socket and gone on. The process is left for `reap`.
    siginfo_t ended{};
    while (waitid(P_PID, child.process, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid == 0) {
      if (supervision.has_given_up()) return std::nullopt;
      supervision.await_message(-1, child.process);
    }
    return dead_run(ended.si_code == CLD_EXITED ? 0 : ended.si_status);
  }

  RunResult finish(Child& child) const {
    std::optional<RunResult> result = wait_for(child);
    reap(child);
    if (!result || !child.supervision.repeats(*result))
      return *child.supervision.conclude(std::move(result));
    start(child);
    return finish(child);
  }

  Machine& outer_;
  const Request& body_;
  uint32_t jobs_;
};

// Why the body cannot be checked, or null.
const char* objection(Machine& outer, const Request& request) {
  const testing::Options& options = request.options;
  if (!Process::of(outer).state<TestProgram>().runs_by_itself)
    return "this assertion is inside another's body, or under 'fenceline check'; run the test "
           "program by itself";
  if (&outer.host() != &outer.hosts().front() ||
      std::ranges::count(outer.hosts(), false, &HostThread::exited) > 1)
    return "another thread is running; start and join threads inside the body";
  if (std::ranges::count(outer.memory().address_space.allocations(), false, &Allocation::freed) !=
      0)
    return "GPU memory or a __device__ variable is in use outside the body, which has GPUs of its "
           "own";
  const hip::Runtime& runtime = Process::of(outer).state<hip::Runtime>();
  if (!runtime.streams.empty() || !runtime.events.empty())
    return "a stream or an event is alive outside the body, which has GPUs of its own";
  static_assert(MachineOptions::kMaxGpus == 64 && MachineOptions::kMaxComputeUnits == 1024 &&
                    MachineOptions::kMaxHardwareQueues == 64,
                "the messages below name these");
  if (options.gpus < 1 || options.gpus > MachineOptions::kMaxGpus)
    return "gpus must be from 1 to 64";
  if (options.compute_units > MachineOptions::kMaxComputeUnits)
    return "compute_units must be at most 1024";
  if (options.hardware_queues < 1 || options.hardware_queues > MachineOptions::kMaxHardwareQueues)
    return "hardware_queues must be from 1 to 64";
  if (request.kind && std::ranges::count(kKindNames, request.kind) == 0)
    return "there is no such kind of finding";
  return nullptr;
}

}  // namespace

FENCELINE_EXPORT void fenceline_check_body(const Request* request) {
  Machine& outer = *current_machine();
  if (const char* why = objection(outer, *request))
    return request->answer(request->context, false, why);

  const testing::Options& given = request->options;
  const CheckOptions options{
      .machine = {.gpus = given.gpus,
                  .compute_units = given.compute_units,
                  .max_iterations = given.max_iterations,
                  .max_seconds = given.max_seconds,
                  .hardware_queues = given.hardware_queues,
                  .max_threads = given.max_threads,
                  .max_memory = given.max_memory != 0 ? given.max_memory : usable_memory_mib(),
                  .max_output = given.max_output,
                  .judge =
                      given.judge == testing::Judge::kGfx942 ? Judge::kGfx942 : Judge::kFormal},
      .schedules = given.schedules,
      .seed = given.seed,
      .exhaustive = given.exhaustive};
  if (Process::of(outer).group.is_shared())
    Process::of(outer).refuse("a check of a body after the test program has started a process");
  // Meanwhile this process is not simulated, so that it can fork and wait.
  fenceline_port.machine = nullptr;
  Forks forks(outer, *request, given.jobs != 0 ? std::min(given.jobs, kMaxJobs) : usable_cores());
  const Report report = check(forks, options).report;
  fenceline_port.machine = &outer;

  const auto is_wanted = [&](const Finding& one) {
    return name(one.kind) == request->kind && !one.is_excused();
  };
  const bool passed = request->kind ? std::ranges::any_of(report.findings, is_wanted)
                                    : report.verdict() == Verdict::kClean;
  request->answer(request->context, passed, render_text(report).c_str());
}

}  // namespace fenceline
