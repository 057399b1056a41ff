#include "sim/runtime/processes/run_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "sim/abi/abi.h"
#include "sim/runtime/endings.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/support/system_limit.h"

namespace fenceline {

namespace {

// Moves the descriptor out of the program's way. Returns -1 if that fails.
int set_aside(int descriptor) {
  constexpr uint64_t kUsual = 400;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC,
                          std::min(kUsual, system_limit(RLIMIT_NOFILE).value_or(UINT64_MAX) - 4));
  raw_syscall(SYS_close, descriptor);
  return moved;
}

bool open_as(pid_t owner, int descriptor, int flags) {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", owner, descriptor);
  const int opened = open(path.data(), flags | O_CLOEXEC);
  if (opened < 0 || opened == descriptor) return opened >= 0;
  const bool moved = raw_syscall(SYS_dup3, opened, descriptor, O_CLOEXEC) >= 0;
  raw_syscall(SYS_close, opened);
  return moved;
}

}  // namespace

std::optional<RunFile> RunFile::create() {
  constexpr uint64_t kBytes = abi::kHeapSize + abi::kArenaSize;
  std::array<int, 2> ends{};
  if (system_limit(RLIMIT_FSIZE).value_or(kBytes) < kBytes ||
      raw_syscall(SYS_pipe2, ends.data(), O_CLOEXEC) != 0)
    return std::nullopt;
  raw_syscall(SYS_close, ends[0]);
  const RunFile file{getpid(), set_aside(memfd_create("fenceline", MFD_CLOEXEC)),
                     set_aside(ends[1])};
  if (file.lifeline < 0 || ftruncate(file.memory, kBytes) != 0) return std::nullopt;
  return file;
}

bool RunFile::reopen(pid_t first, int descriptor) {
  return first == getpid() || open_as(first, descriptor, O_RDWR);
}

// The pipe's last writer going away is news for each reader, which it gets as a signal of its
// choice.
void RunFile::hold_lifeline() const {
  pollfd state{lifeline, POLLIN, 0};
  if (!open_as(first, lifeline, O_RDONLY | O_NONBLOCK) ||
      fcntl(lifeline, F_SETOWN, getpid()) != 0 || fcntl(lifeline, F_SETSIG, SIGKILL) != 0 ||
      fcntl(lifeline, F_SETFL, O_ASYNC | O_NONBLOCK) != 0 ||
      raw_syscall(SYS_poll, &state, 1, 0) != 0)
    exit_process_now(EXIT_FAILURE);
}

void RunFile::keep_across_exec(bool keeps) const {
  for (const int descriptor : {memory, lifeline})
    fcntl(descriptor, F_SETFD, keeps ? 0 : FD_CLOEXEC);
}

uint64_t RunFile::bytes() const {
  struct stat status{};
  fstat(memory, &status);
  return status.st_blocks * S_BLKSIZE;
}

}  // namespace fenceline
