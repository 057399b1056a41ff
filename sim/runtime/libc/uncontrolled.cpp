#include "sim/runtime/libc/uncontrolled.h"

#include <aio.h>
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "sim/runtime/libc/real.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

void refuse_in_run(const char* call, const char* what) {
  if (Machine* machine = current_machine())
    Process::of(*machine).refuse(std::string(call) + ", which starts " + what +
                                 " that it does not control");
}

void refuse_process(const char* call) { refuse_in_run(call, "a process"); }
void refuse_thread(const char* call) { refuse_in_run(call, "a thread"); }

}  // namespace

void require_control(Process& process) {
  siginfo_t child{};
  if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
    process.refuse("a process that the program has started");
}

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT pid_t fork() noexcept {
  if (Machine* machine = current_machine())
    Process::of(*machine).refuse("fork: ranks must be threads");
  return FENCELINE_REAL(fork)();
}

FENCELINE_EXPORT pid_t vfork() noexcept { return fork(); }

FENCELINE_EXPORT pid_t _Fork() noexcept {
  refuse_process(__func__);
  return FENCELINE_REAL(_Fork)();
}

FENCELINE_EXPORT int posix_spawn(pid_t* process, const char* path,
                                 const posix_spawn_file_actions_t* actions,
                                 const posix_spawnattr_t* attributes, char* const* arguments,
                                 char* const* variables) {
  refuse_process(__func__);
  return FENCELINE_REAL(posix_spawn)(process, path, actions, attributes, arguments, variables);
}

FENCELINE_EXPORT int posix_spawnp(pid_t* process, const char* name,
                                  const posix_spawn_file_actions_t* actions,
                                  const posix_spawnattr_t* attributes, char* const* arguments,
                                  char* const* variables) {
  refuse_process(__func__);
  return FENCELINE_REAL(posix_spawnp)(process, name, actions, attributes, arguments, variables);
}

FENCELINE_EXPORT int system(const char* command) {
  if (!command) return 1;
  refuse_process(__func__);
  return FENCELINE_REAL(system)(command);
}

FENCELINE_EXPORT FILE* popen(const char* command, const char* mode) {
  refuse_process(__func__);
  return FENCELINE_REAL(popen)(command, mode);
}

FENCELINE_EXPORT int thrd_create(thrd_t* handle, thrd_start_t routine, void* argument) {
  refuse_thread(__func__);
  return FENCELINE_REAL(thrd_create)(handle, routine, argument);
}

FENCELINE_EXPORT int timer_create(clockid_t clock, sigevent* event, timer_t* timer) noexcept {
  if (event && event->sigev_notify == SIGEV_THREAD) refuse_thread(__func__);
  return FENCELINE_REAL(timer_create)(clock, event, timer);
}

FENCELINE_EXPORT int aio_read(aiocb* request) noexcept {
  refuse_thread(__func__);
  return FENCELINE_REAL(aio_read)(request);
}

FENCELINE_EXPORT int aio_write(aiocb* request) noexcept {
  refuse_thread(__func__);
  return FENCELINE_REAL(aio_write)(request);
}

FENCELINE_EXPORT int clone(int (* /*routine*/)(void*), void* /*stack*/, int /*flags*/,
                           void* /*argument*/, ...) noexcept {
  refuse_in_run(__func__, "a thread or a process");
  errno = ENOSYS;
  return -1;
}
