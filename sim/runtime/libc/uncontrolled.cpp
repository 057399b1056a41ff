#include "sim/runtime/libc/uncontrolled.h"

#include <aio.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <mqueue.h>
#include <sys/file.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdarg>

#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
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

FENCELINE_EXPORT int system(const char* command) {
  if (!command) return 1;
  refuse_process(__func__);
  return FENCELINE_REAL(system)(command);
}

FENCELINE_EXPORT FILE* popen(const char* command, const char* mode) {
  refuse_process(__func__);
  return FENCELINE_REAL(popen)(command, mode);
}

// These would order processes, or block one, without the scheduler knowing.
#define FENCELINE_UNMODELLED(call, result, parameters, arguments, ...)                  \
  FENCELINE_EXPORT result call parameters __VA_ARGS__ {                                 \
    if (Machine* machine = current_machine(); machine && machine->registry().has_ranks) \
      Process::of(*machine).refuse(#call " between processes");                         \
    return FENCELINE_REAL(call) arguments;                                              \
  }
FENCELINE_UNMODELLED(semop, int, (int id, sembuf* operations, size_t count),
                     (id, operations, count), noexcept)
FENCELINE_UNMODELLED(msgrcv, ssize_t, (int id, void* out, size_t size, long type, int flags),
                     (id, out, size, type, flags))
FENCELINE_UNMODELLED(mq_receive, ssize_t, (mqd_t queue, char* out, size_t size, unsigned* priority),
                     (queue, out, size, priority))
FENCELINE_UNMODELLED(flock, int, (int file, int operation), (file, operation), noexcept)
FENCELINE_UNMODELLED(lockf, int, (int file, int operation, off_t size), (file, operation, size))
FENCELINE_UNMODELLED(sigwait, int, (const sigset_t* signals, int* signal), (signals, signal))
FENCELINE_UNMODELLED(sigsuspend, int, (const sigset_t* signals), (signals))
FENCELINE_UNMODELLED(pause, int, (), ())
#undef FENCELINE_UNMODELLED

FENCELINE_EXPORT int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const bool locks =
      std::ranges::count(std::array{F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW}, command) != 0;
  if (Machine* machine = current_machine(); locks && machine && machine->registry().has_ranks)
    Process::of(*machine).refuse("a lock by fcntl between processes");
  return static_cast<int>(with_errno(raw_syscall(SYS_fcntl, file, command, argument)));
}
asm(".globl fcntl64\n.set fcntl64, fcntl");

FENCELINE_EXPORT int mkfifo(const char* path, mode_t mode) noexcept {
  if (Process* process = Process::current()) process->refuse("mkfifo; use a pipe or a socket");
  return FENCELINE_REAL(mkfifo)(path, mode);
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
