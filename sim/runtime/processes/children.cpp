// Waiting for other processes, and sending them signals.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "sim/runtime/endings.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

// Null with errno set if there is no such child, and with errno 0 if none has ended. Any id that is
// not positive stands for all children.
Lineage* await_child(Process& parent, const char* call, pid_t wanted, int options) {
  HostThread& self = parent.machine().host();
  self.spin();
  Lineage* ended = nullptr;
  bool has_any = false;
  const auto look = [&] {
    parent.machine().strategy().touch({Resource::Kind::kMappings});
    has_any = false;
    for (const Process& one : parent.group.processes()) {
      Lineage& child = one.lineage;
      if (child.parent != &parent.lineage || child.is_reaped || (wanted > 0 && child.pid != wanted))
        continue;
      has_any = true;
      if (child.status && !ended) ended = &child;
    }
    return ended || !has_any || (options & WNOHANG) != 0;
  };
  self.wait_until({call, &parent.lineage.waiters}, look);
  if (ended) {
    acquire(self.thread(), ended->at_end);
    parent.machine().livelocks().note_progress();
    ended->is_reaped = (options & WNOWAIT) == 0 && !parent.group.is_debugged;
    if (ended->is_reaped) raw_syscall(SYS_wait4, ended->pid.load(), 0, 0, 0);
    if ((options & WNOWAIT) == 0) ended->parent = nullptr;
  }
  errno = has_any ? 0 : ECHILD;
  return ended;
}

pid_t wait_for_child(const char* call, pid_t wanted, int* status, int options, rusage* usage) {
  Process* parent = Process::current();
  if (!parent || !parent->group.is_shared())
    return FENCELINE_REAL(wait4)(wanted, status, options, usage);
  const Lineage* child = await_child(*parent, call, wanted, options);
  if (!child) return errno == 0 ? 0 : -1;
  if (status) *status = W_EXITCODE(*child->status, 0);
  if (usage) *usage = {};
  return child->pid;
}

bool is_harmless(int signal) {
  return signal == 0 || signal == SIGCHLD || signal == SIGCONT || signal == SIGURG ||
         signal == SIGWINCH;
}

// The signal ends the process, or else is ignored. A handler would run at no point that is known.
void send_to(Process& sender, Process& target, int signal) {
  const auto disposition = std::make_shared<Disposition>();
  target.visit([=] { *disposition = disposition_of(signal); });
  if (*disposition == Disposition::kIgnored) return;
  if (*disposition == Disposition::kHandled)
    sender.refuse("a signal to another process that handles it");
  sender.stop({.kind = Diagnostic::Kind::kProgramFailed,
               .what = fmt::format("{} was killed by SIG{}", target.name(),
                                   signal < SIGRTMIN ? sigabbrev_np(signal) : "RT"),
               .where = sender.machine().running()});
}

}  // namespace

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT pid_t wait(int* status) {
  return wait_for_child(__func__, -1, status, 0, nullptr);
}

FENCELINE_EXPORT pid_t waitpid(pid_t wanted, int* status, int options) {
  return wait_for_child(__func__, wanted, status, options, nullptr);
}

FENCELINE_EXPORT pid_t wait3(int* status, int options, rusage* usage) noexcept {
  return wait_for_child(__func__, -1, status, options, usage);
}

FENCELINE_EXPORT pid_t wait4(pid_t wanted, int* status, int options, rusage* usage) noexcept {
  return wait_for_child(__func__, wanted, status, options, usage);
}

FENCELINE_EXPORT int waitid(idtype_t type, id_t id, siginfo_t* result, int options) {
  Process* parent = Process::current();
  if (!parent || !parent->group.is_shared())
    return FENCELINE_REAL(waitid)(type, id, result, options);
  if (type == P_PIDFD) parent->refuse("waitid with a descriptor");
  const Lineage* child =
      await_child(*parent, __func__, type == P_PID ? static_cast<pid_t>(id) : -1, options);
  *result = {};
  if (!child) return errno == 0 ? 0 : -1;
  result->si_signo = SIGCHLD;
  result->si_code = CLD_EXITED;
  result->si_pid = child->pid;
  result->si_status = *child->status;
  return 0;
}

FENCELINE_EXPORT int kill(pid_t pid, int signal) noexcept {
  Process* sender = Process::current();
  if (!sender || !sender->group.is_shared()) return FENCELINE_REAL(kill)(pid, signal);
  if (pid <= 0 && signal != 0) sender->refuse("a signal to a group of processes");
  Process* target = sender->group.find(pid);
  if (!target || (target == sender && signal != SIGKILL)) return FENCELINE_REAL(kill)(pid, signal);
  sender->machine().host().spin();
  if (!target->lineage.status && !is_harmless(signal))
    send_to(*sender, *sender->group.find(pid), signal);
  return 0;
}
