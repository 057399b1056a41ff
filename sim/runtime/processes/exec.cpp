// Processes that run another program, which joins the run as it is loaded.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <filesystem>

#include "sim/runtime/allocator.h"
#include "sim/runtime/endings.h"
#include "sim/runtime/io/channels.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/fork.h"
#include "sim/runtime/processes/group.h"
#include "sim/runtime/processes/system.h"
#include "sim/runtime/watchdog.h"

namespace fenceline {

namespace {

constexpr const char* kJoinVariable = "FENCELINE_JOIN";

// What the new program finds, in the run's shared memory.
struct Invitation {
  const RunFile* file = nullptr;
  Process* process = nullptr;
  bool replaces = false;  // The process is the one that it was, and has the turn.
  bool runs_first_program = false;
  std::atomic<bool> is_taken{false};
};

void join_run();

// The run's objects point into the runtime, so each process must have the same one at the same
// place.
uintptr_t mark_of_runtime() {
  return reinterpret_cast<uintptr_t>(&join_run) ^ abi::kVersion ^ sizeof(Machine) << 48;
}

// The program's variables, and the one that names the invitation.
class Environment {
 public:
  Environment(const ProcessGroup& group, const Invitation& invitation, char* const* variables)
      : own_(fmt::format("{}={} {} {} {}", kJoinVariable, group.file().first, group.file().memory,
                         mark_of_runtime(), reinterpret_cast<uintptr_t>(&invitation))),
        list_{own_.data()} {
    for (; variables && *variables; ++variables) list_.push_back(*variables);
    list_.push_back(nullptr);
  }

  char* const* list() const { return list_.data(); }

 private:
  std::string own_;
  std::vector<char*> list_;
};

// Null if there is no such program, which the system then says in its own way.
Invitation* invite(Process& process, const char* call, const std::string& path) {
  if (access(path.c_str(), X_OK) != 0) return nullptr;
  if (!is_checked_program(path))
    process.refuse(fmt::format("{} of {}, which fenceline cc has not built", call, path));
  process.group.share();
  std::error_code ignored;
  return new Invitation{
      .file = &process.group.file(),
      .runs_first_program = process.runs_first_program &&
                            std::filesystem::equivalent(path, "/proc/self/exe", ignored)};
}

void keep_run_across_exec(const Process& process, bool keeps) {
  if (process.rank != 0) return;
  process.group.file().keep_across_exec(keeps);
  fcntl(process.group.result_descriptor, F_SETFD, keeps ? 0 : FD_CLOEXEC);
}

int replace_program(const char* call, const std::string& path, char* const* arguments,
                    char* const* variables) {
  Process* process = Process::current();
  Invitation* invitation = process ? invite(*process, call, path) : nullptr;
  if (!invitation) return FENCELINE_REAL(execve)(path.c_str(), arguments, variables);
  process->drain(call);
  invitation->process = process;
  invitation->replaces = true;
  const Environment environment(process->group, *invitation, variables);
  // The timer would outlive its handler.
  stop_ticks();
  keep_run_across_exec(*process, true);
  process->group.save_globals();
  FENCELINE_REAL(execve)(path.c_str(), arguments, environment.list());
  const int error = errno;
  process->group.arrive_in(*process);
  keep_run_across_exec(*process, false);
  start_ticks();
  errno = error;
  return -1;
}

// The list ends with a null, after which execle has the variables.
int replace_by_list(const char* call, const std::string& path, const char* first, va_list rest,
                    bool has_variables) {
  std::vector<char*> arguments{const_cast<char*>(first)};
  while (arguments.back()) arguments.push_back(va_arg(rest, char*));
  return replace_program(call, path, arguments.data(),
                         has_variables ? va_arg(rest, char* const*) : environ);
}

int spawn(const char* call, pid_t* result, const std::string& path,
          const posix_spawn_file_actions_t* actions, const posix_spawnattr_t* attributes,
          char* const* arguments, char* const* variables) {
  Process* parent = Process::current();
  Invitation* invitation = parent ? invite(*parent, call, path) : nullptr;
  if (!invitation)
    return FENCELINE_REAL(posix_spawn)(result, path.c_str(), actions, attributes, arguments,
                                       variables);
  ProcessGroup& group = parent->group;
  pid_t pid = 0;
  const int error = FENCELINE_REAL(posix_spawn)(&pid, path.c_str(), actions, attributes, arguments,
                                                Environment(group, *invitation, variables).list());
  if (error != 0) return error;
  // Only then has it closed the descriptors that it does not keep.
  constexpr timespec kNap{0, 100'000};
  while (!invitation->is_taken) {
    if (is_dead(pid))
      parent->refuse(fmt::format("{} of {}, which could not be loaded", call, path));
    raw_syscall(SYS_nanosleep, &kNap, nullptr);
  }
  Process& child = group.add(&parent->lineage, *new LoadedProgram(parent->image()));
  child.lineage.pid = pid;
  std::atomic_ref(invitation->process) = &child;
  if (result) *result = pid;
  parent->machine().host().yield();
  return 0;
}

Process& accept_invitation(Invitation& invitation) {
  if (!invitation.replaces) {
    constexpr timespec kNap{0, 50'000};
    invitation.file->hold_lifeline();
    invitation.is_taken = true;
    while (!std::atomic_ref(invitation.process).load()) raw_syscall(SYS_nanosleep, &kNap, nullptr);
    enter_run(*invitation.process);
    return *invitation.process;
  }
  Process& before = *invitation.process;
  Process& process = before.group.replace(before, *new LoadedProgram(before.image()));
  keep_run_across_exec(process, false);
  if (process.rank != 0) process.group.file().hold_lifeline();
  process.group.arrive_in(process);
  process.first_turn->take();
  start_ticks();
  process.begin();
  return process;
}

// It comes before all that allocates.
[[gnu::constructor(101)]] void join_run() {
  char* text = std::getenv(kJoinVariable);
  if (!text) return;
  const auto next = [&] { return std::strtoull(text, &text, 10); };
  const auto first = static_cast<pid_t>(next());
  const auto memory = static_cast<int>(next());
  void* const heap = to_pointer(abi::kHeapBase);
  if (next() != mark_of_runtime() || !RunFile::reopen(first, memory) || !join_arena(memory) ||
      mmap(heap, abi::kHeapSize, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE, memory, 0) != heap) {
    std::fputs("fenceline: this program cannot join the run; was it built by another version?\n",
               stderr);
    exit_process_now(EXIT_FAILURE);
  }
  Invitation& invitation = *std::bit_cast<Invitation*>(static_cast<uintptr_t>(next()));
  unsetenv(kJoinVariable);
  prepare_process();
  watch_process();
  Process& process = accept_invitation(invitation);
  process.runs_first_program = invitation.runs_first_program;
  note_descriptors_changed(process);
}

}  // namespace

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int execve(const char* path, char* const* arguments,
                            char* const* variables) noexcept {
  return replace_program(__func__, path, arguments, variables);
}

FENCELINE_EXPORT int execv(const char* path, char* const* arguments) noexcept {
  return replace_program(__func__, path, arguments, environ);
}

FENCELINE_EXPORT int execvp(const char* name, char* const* arguments) noexcept {
  return replace_program(__func__, search_path(name), arguments, environ);
}

FENCELINE_EXPORT int execvpe(const char* name, char* const* arguments,
                             char* const* variables) noexcept {
  return replace_program(__func__, search_path(name), arguments, variables);
}

FENCELINE_EXPORT int fexecve(int file, char* const* arguments, char* const* variables) noexcept {
  return replace_program(__func__, fmt::format("/proc/self/fd/{}", file), arguments, variables);
}

#define FENCELINE_EXEC_WITH_LIST(call, path, has_variables)                         \
  FENCELINE_EXPORT int call(const char* name, const char* first, ...) noexcept {    \
    va_list rest;                                                                   \
    va_start(rest, first);                                                          \
    const int result = replace_by_list(__func__, path, first, rest, has_variables); \
    va_end(rest);                                                                   \
    return result;                                                                  \
  }
FENCELINE_EXEC_WITH_LIST(execl, name, false)
FENCELINE_EXEC_WITH_LIST(execle, name, true)
FENCELINE_EXEC_WITH_LIST(execlp, search_path(name), false)
#undef FENCELINE_EXEC_WITH_LIST

FENCELINE_EXPORT int posix_spawn(pid_t* process, const char* path,
                                 const posix_spawn_file_actions_t* actions,
                                 const posix_spawnattr_t* attributes, char* const* arguments,
                                 char* const* variables) {
  return spawn(__func__, process, path, actions, attributes, arguments, variables);
}

FENCELINE_EXPORT int posix_spawnp(pid_t* process, const char* name,
                                  const posix_spawn_file_actions_t* actions,
                                  const posix_spawnattr_t* attributes, char* const* arguments,
                                  char* const* variables) {
  return spawn(__func__, process, search_path(name), actions, attributes, arguments, variables);
}
