#include "sim/runtime/processes/fork.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "sim/runtime/endings.h"
#include "sim/runtime/libc/objects.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/libc/threads.h"
#include "sim/runtime/processes/group.h"
#include "sim/runtime/watchdog.h"

namespace fenceline {

namespace {

// These two are of the fork that the calling thread is in.
thread_local Process* forked = nullptr;
thread_local bool forks_a_rank = false;

// The program's own handlers have run by now, so the child is told of the locks that they take.
void before_fork() {
  forked = nullptr;
  Process* parent = Process::current();
  if (!parent) return;
  struct sigaction on_child{};
  sigaction(SIGCHLD, nullptr, &on_child);
  if (on_child.sa_handler != SIG_DFL && on_child.sa_handler != SIG_IGN)
    parent->refuse("fork in a process that has a handler for SIGCHLD");
  Process& child = parent->group.add(forks_a_rank ? nullptr : &parent->lineage,
                                     *new LoadedProgram(parent->program()));
  child.memory.inherit(parent->memory);
  child.was_forked_after_hip = parent->has_used_hip || parent->was_forked_after_hip;
  child.runs_first_program = parent->runs_first_program;
  inherit_host_objects(*parent, child);
  hide_own_exit(*parent, true);
  forked = &child;
}

void after_fork_in_parent() {
  if (forked) hide_own_exit(*Process::current(), false);
}

void after_fork_in_child() {
  if (!forked) return;
  raw_syscall(SYS_close, forked->group.result_descriptor);
  watch_forked_process();
  enter_run(*forked);
}

// Handlers run in the order of their registration after a fork, and in the reverse order before it.
[[gnu::constructor(102)]] void watch_forks() {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

pid_t end_fork(pid_t child) {
  if (!forked || child == 0) return child;
  Machine& machine = *current_machine();
  if (child < 0) machine.stop_at({LimitReached::Which::kSystemThread});
  forked->lineage.pid = child;
  if (!forks_a_rank && !Process::of(machine).is_interpreter()) machine.host().yield();
  return child;
}

// Those of Open MPI, of MPICH and of torchrun.
void set_rank_variables(uint32_t rank, uint32_t count) {
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK",
        "PMIX_RANK", "PMI_RANK", "MPI_LOCALRANKID", "RANK", "LOCAL_RANK"})
    setenv(name, std::to_string(rank).c_str(), 1);
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_UNIVERSE_SIZE", "PMI_SIZE",
        "MPI_LOCALNRANKS", "WORLD_SIZE", "LOCAL_WORLD_SIZE"})
    setenv(name, std::to_string(count).c_str(), 1);
  setenv("MASTER_ADDR", "127.0.0.1", 0);
  setenv("MASTER_PORT", "29500", 0);
}

}  // namespace

void enter_run(Process& process) {
  Turn::forget();
  process.lineage.pid = getpid();
  process.group.file().hold_lifeline();
  process.first_turn->await();
  start_ticks();
  process.begin();
}

// As with mpirun, only the first has standard input.
void start_ranks(uint32_t count) {
  // For the device library. A launcher's own variables may be meant for fenceline itself.
  setenv("FENCELINE_WORLD", std::to_string(getpid()).c_str(), 1);
  setenv("FENCELINE_RANKS", std::to_string(count).c_str(), 1);
  if (count == 0) return;
  forks_a_rank = true;
  for (uint32_t rank = 1; rank < count; ++rank) {
    if (fork() != 0) continue;
    const int nothing = open("/dev/null", O_RDONLY);
    raw_syscall(SYS_dup2, nothing, STDIN_FILENO);
    raw_syscall(SYS_close, nothing);
    break;
  }
  forks_a_rank = false;
  set_rank_variables(Process::current()->rank, count);
  if (count > 1) current_machine()->host().yield();
}

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT pid_t fork() noexcept { return end_fork(FENCELINE_REAL(fork)()); }

FENCELINE_EXPORT pid_t vfork() noexcept { return fork(); }

// It runs no handlers.
FENCELINE_EXPORT pid_t _Fork() noexcept {
  before_fork();
  const pid_t child = FENCELINE_REAL(_Fork)();
  (child == 0 ? after_fork_in_child : after_fork_in_parent)();
  return end_fork(child);
}
