#include "sim/runtime/endings.h"

#include <execinfo.h>
#include <fmt/core.h>
#include <stdio_ext.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdlib>

#include "sim/abi/stop_signal.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/process.h"
#include "sim/runtime/watchdog.h"

// The C library's list, which it exports but does not declare.
extern "C" FILE* open_streams asm("_IO_list_all");

namespace fenceline {
namespace {

constexpr size_t kSignalStackBytes = size_t{1} << 18;
constexpr int kBadUsage = 2;
constexpr int kInternalError = 70;

// The stack from `pc` outwards. Each address lies inside its instruction, as symbolizers expect.
std::vector<uint64_t> stack_from(const Machine& machine, uintptr_t pc) {
  if (!Process::of(machine).runs_first_program || Process::of(machine).is_interpreter()) return {};
  std::array<void*, 64> frames{};
  const auto end = frames.begin() + backtrace(frames.data(), frames.size());
  std::vector<uint64_t> addresses{pc};
  auto frame = std::find(frames.begin(), end, to_pointer(pc));
  if (frame != end) ++frame;
  for (; frame != end; ++frame) addresses.push_back(reinterpret_cast<uintptr_t>(*frame) - 1);
  return addresses;
}

std::string describe_crash(int signal, const siginfo_t& info) {
  if (signal == SIGABRT) return " aborted";
  if (signal == SIGFPE) return " divided an integer by zero";
  if (signal != SIGSEGV && signal != SIGBUS) return " ran a trap instruction";
  return fmt::format(" crashed on address {}", info.si_addr);
}

uintptr_t interrupted_at(void* context) {
  return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}

void on_tick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Machine* machine = Turn::holder() == 0 ? nullptr : current_machine();
  const int error = errno;
  const std::optional<LimitReached> limit =
      machine ? exceeded_limit(Process::of(*machine)) : std::nullopt;
  errno = error;
  if (!limit) return;
  fenceline_port.machine = nullptr;
  if (machine->behind_kernel()) machine->stop_at(*limit);
  machine->stop({*limit, machine->running(), stack_from(*machine, interrupted_at(context))});
}

void on_signal(int signal, siginfo_t* info, void* context) {
  Machine* machine = std::exchange(fenceline_port.machine, nullptr);
  if (!machine) exit_process_now(kInternalError);

  const uintptr_t pc = interrupted_at(context);
  if (machine->wavefront() && in_runtime(pc))
    machine->stop({LimitReached{LimitReached::Which::kSimulatorCrash}, machine->running(),
                   stack_from(*machine, pc)});
  // Only lane code can tell which lane it is.
  if (machine->wavefront() && machine->wavefront()->in_wave_code())
    machine->wavefront()->leave_wave_code();
  Process::of(*machine).stop({.kind = Diagnostic::Kind::kProgramFailed,
                              .what = Process::of(*machine).name() + describe_crash(signal, *info),
                              .where = machine->running(),
                              .return_addresses = stack_from(*machine, pc)});
}

// The first request is left to the scheduler, between whose steps the checkers' state is whole.
void on_stop(int signal, siginfo_t* /*info*/, void* context) {
  Machine* machine = current_machine();
  if (!machine) {
    if (signal == stop_signal()) return;
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  // Each process of the run gets the same requests.
  static bool was_asked = false;
  if (signal == stop_signal() && !std::exchange(was_asked, true)) return machine->request_stop();
  if (!Turn::is_callers()) {
    // While the turn is being passed, nobody has it.
    const int holder = Turn::holder();
    if (holder == 0) machine->request_stop();
    if (holder != 0) raw_syscall(SYS_tgkill, getpid(), holder, signal);
    return;
  }
  fenceline_port.machine = nullptr;
  if (signal == stop_signal()) machine->stop_at({LimitReached::Which::kStopRequest});
  machine->stop(
      {LimitReached{.which = LimitReached::Which::kSignal, .amount = static_cast<uint64_t>(signal)},
       machine->running(), stack_from(*machine, interrupted_at(context))});
}

void on_program_exit(int status, void* /*unused*/) {
  if (Process* process = Process::current()) process->exit(status);
}

// The runtime replaces parts of libc, which it can do only if it comes first.
[[gnu::constructor(101)]] void require_first_place() {
  if (dlsym(RTLD_NEXT, "pthread_create")) return;
  std::fputs("fenceline: a program that uses code from fenceline cc must be linked by it too\n",
             stderr);
  exit_process_now(kBadUsage);
}

}  // namespace

std::vector<std::byte> install_signal_stack() {
  std::vector<std::byte> memory;
  memory.reserve(kSignalStackBytes);  // Reserved only, so that its pages are not touched.
  const stack_t stack{memory.data(), 0, memory.capacity()};
  sigaltstack(&stack, nullptr);
  return memory;
}

void prepare_process() {
  // The first walk of a stack allocates, which a signal handler must not.
  void* frame = nullptr;
  backtrace(&frame, 1);
  struct sigaction action{};
  action.sa_sigaction = on_stop;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(stop_signal(), &action, nullptr);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
}

Disposition disposition_of(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return Disposition::kIgnored;
  return action.sa_handler == SIG_DFL || action.sa_sigaction == on_stop ||
                 action.sa_sigaction == on_signal
             ? Disposition::kDefault
             : Disposition::kHandled;
}

// It is in no arena, which other processes might share, and lasts while statics are being
// destroyed.
void watch_forked_process() {
  static std::array<std::byte, kSignalStackBytes> memory;
  const stack_t stack{memory.data(), 0, memory.size()};
  sigaltstack(&stack, nullptr);
}

void watch_process() {
  watch_forked_process();
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
  action.sa_sigaction = on_tick;
  action.sa_flags |= SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  // Registered before the program's own handlers and destructors, so it runs after them.
  on_exit(on_program_exit, nullptr);
}

void stop_for_memory() {
  Machine* machine = current_machine();
  if (!machine) exit_process_now(kInternalError);
  machine->stop_at({LimitReached::Which::kSystemMemory});
}

void flush_streams() {
  for (FILE* stream = open_streams; stream; stream = stream->_chain) {
    if (__fpending(stream) > 0) fflush_unlocked(stream);
  }
}

void exit_process_now(int status) {
  raw_syscall(SYS_exit_group, status);
  __builtin_trap();
}

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT void _exit(int status) {
  if (Process* process = Process::current()) process->exit(status, false);
  exit_process_now(status);
}

FENCELINE_EXPORT void _Exit(int status) noexcept { _exit(status); }
FENCELINE_EXPORT void quick_exit(int status) noexcept { _exit(status); }

FENCELINE_EXPORT void __assert_fail(const char* assertion, const char* /*file*/, unsigned /*line*/,
                                    const char* /*function*/) noexcept {
  Machine* machine = current_machine();
  if (!machine) exit_process_now(kInternalError);
  Process::of(*machine).stop({.kind = Diagnostic::Kind::kProgramFailed,
                              .what = fmt::format("assertion failed: {}", assertion),
                              .where = machine->running()});
}
