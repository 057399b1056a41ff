// Where a built program starts: it becomes a worker, or checks one schedule by itself.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "checkers/report/collection.h"
#include "checkers/tool/worker/capacity.h"
#include "checkers/tool/worker/ctest.h"
#include "checkers/tool/worker/messages.h"
#include "checkers/tool/worker/run.h"
#include "sim/runtime/allocator.h"
#include "sim/runtime/endings.h"
#include "sim/runtime/hip/visible_gpus.h"
#include "sim/runtime/process.h"
#include "sim/runtime/processes/fork.h"

// Defined by <fenceline/testing/gtest.h>.
extern "C" [[gnu::weak, gnu::visibility("default")]] const int fenceline_is_test_program;

namespace fenceline {
namespace {

constexpr int kNoMoreRequests = 75;

void run_request_from(int socket, LoadedProgram& program) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  use_warm_memory();
  const std::optional<Message> message = receive(socket);
  if (!message) exit_process_now(kNoMoreRequests);
  start_run_for(socket, *message->streams, program, decode_request(message->body));
}

// Forks once for each schedule, and returns in each child.
void serve(int socket, LoadedProgram& program) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  if (!&fenceline_is_test_program) map_warm_memory();
  while (true) {
    const pid_t child = _Fork();
    if (child == 0) return run_request_from(socket, program);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) exit_process_now(kExitInconclusive);
    if (WIFEXITED(status) && WEXITSTATUS(status) == kNoMoreRequests) exit_process_now(0);
    const auto signal = static_cast<uint8_t>(WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    if (!send(socket, {MessageType::kStatus, {signal}})) exit_process_now(0);
  }
}

void report_alone(RunResult result, uint32_t gpus) {
  Report report = report_of_run(std::move(result.findings), gpus);
  report.basis = result.basis;
  // The program may have ended with the stream locked, or made it buffered.
  fputs_unlocked(render_text(report, wants_colour(stderr)).c_str(), stderr);
  flush_streams();
  exit_process_now(exit_status(report.verdict()));
}

// Each copy would be checked by itself, and wait for peers that are not in its run.
void refuse_launcher() {
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "LOCAL_WORLD_SIZE"}) {
    const char* size = std::getenv(name);
    if (!size || std::strtol(size, nullptr, 10) <= 1) continue;
    std::fprintf(
        stderr,
        "fenceline: a launcher cannot start this program's ranks. Run: fenceline check -n %s %s\n",
        size, program_invocation_name);
    exit_process_now(kExitUsage);
  }
}

void run_alone(LoadedProgram& program) {
  RunRequest request{
      .machine = {.max_memory = usable_memory_mib(), .max_output = 0, .probe = Probe::kHeldWork},
      .schedule = default_schedule(),
      .detail = Detail::kCauses};
  if (const char* path = std::getenv(kRequestVariable)) {
    const int file = open(path, O_RDONLY);
    std::vector<uint8_t> bytes(std::max<off_t>(lseek(file, 0, SEEK_END), 0));
    if (pread(file, bytes.data(), bytes.size(), 0) > 0) request = decode_request(bytes);
    close(file);
  } else {
    refuse_launcher();
    if (is_under_ctest()) become_check();
  }
  // It cannot be run a second time.
  request.machine.tracks_unwritten = true;
  const uint32_t gpus = request.machine.gpus;
  start_run(program, std::move(request),
            [gpus](RunResult result) { report_alone(std::move(result), gpus); });
}

// A test program runs for as long as its tests take, and has an exit status of its own.
void run_tests(LoadedProgram& program) {
  const RunRequest request{.machine = {.max_iterations = UINT64_MAX,
                                       .max_seconds = 0,
                                       .max_threads = 0,
                                       .max_output = 0,
                                       .tracks_unwritten = true},
                           .schedule = default_schedule(),
                           .detail = Detail::kCauses};
  start_run(program, request, [gpus = request.machine.gpus](RunResult result) {
    const auto only_status = [](const Finding& one) { return one.kind == Kind::kProgramFailed; };
    if (result.reached_exit && std::ranges::all_of(result.findings, only_status))
      exit_process_now(result.findings.empty() ? kExitClean : kExitErrors);
    report_alone(std::move(result), gpus);
  });
  Process::current()->state<TestProgram>().runs_by_itself = true;
}

void begin_first_process(LoadedProgram& program) {
  const char* socket = std::getenv(kWorkerVariable);
  if (!socket) return &fenceline_is_test_program ? run_tests(program) : run_alone(program);
  const auto descriptor = static_cast<int>(std::strtol(socket, nullptr, 10));
  unsetenv(kWorkerVariable);
  if (const char* bind = std::getenv(kBindVariable);
      bind && bind == std::string_view(kWorkerVariable))
    unsetenv(kBindVariable);
  serve(descriptor, program);
}

}  // namespace

// Each translation unit calls this before any constructor of the program, with the descriptors of
// all units that were linked together.
FENCELINE_EXPORT void fenceline_boot(abi::Module* const* first, abi::Module* const* last) {
  LoadedProgram& program =
      current_machine() ? Process::current()->program() : *new LoadedProgram(*new Image);
  for (abi::Module* module : std::span(first, last)) {
    if (module->version != abi::kVersion) {
      std::fputs("fenceline: this program was built by another version; build it again\n", stderr);
      exit_process_now(kExitUsage);
    }
    program.load(*module);
  }
  if (current_machine()) return;

  prepare_process();
  hip::forget_visible_gpus();
  begin_first_process(program);
  // Each rank would free what a frame of the runtime's owned at this point.
  start_ranks(current_machine()->options().ranks);
}

// For Python, once it has imported its libraries. It returns in each schedule's first process.
FENCELINE_EXPORT void fenceline_python_boot(const char* target, uint32_t hip_version) {
  LoadedProgram& program = *new LoadedProgram(*new Image);
  program.is_interpreter = true;
  program.image.script = Manifest{.target = target, .hip_version = hip_version};
  prepare_process();
  hip::forget_visible_gpus();
  begin_first_process(program);
}

}  // namespace fenceline
