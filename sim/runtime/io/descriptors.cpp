// Making and closing the descriptors of channels.
#include <dirent.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include "sim/runtime/io/channels.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

bool is_reserved(int descriptor) {
  return Channels::current() && ProcessGroup::current()->is_reserved(descriptor);
}

// Runs a system call that closes the descriptor.
int closing(int descriptor, const auto& call) {
  if (is_reserved(descriptor)) return static_cast<int>(with_errno(-EBADF));
  if (Endpoint* endpoint = Channels::find(descriptor)) Channels::current()->note_closing(*endpoint);
  return static_cast<int>(with_errno(call()));
}

std::vector<int> open_descriptors(unsigned first, unsigned last) {
  std::vector<int> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const unsigned descriptor = std::stoul(entry.path().filename());
    if (descriptor >= first && descriptor <= last) found.push_back(static_cast<int>(descriptor));
  }
  return found;
}

void add_one_way(int descriptor, Endpoint::Kind kind) {
  Channels* channels = Channels::current();
  if (!channels) return;
  // The system gives a closed eventfd's number to the next.
  channels->remove(descriptor);
  Endpoint& endpoint = channels->add(descriptor, {kind});
  endpoint.out = endpoint.in;
}

}  // namespace

// The first process still has its findings to print.
void close_all_descriptors(Process& process) {
  for (const int descriptor : open_descriptors(0, UINT_MAX)) {
    if (process.rank != 0 || descriptor > STDERR_FILENO || Channels::find(descriptor))
      close(descriptor);
  }
}

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int pipe2(int* ends, int flags) noexcept {
  if (with_errno(raw_syscall(SYS_pipe2, ends, flags)) < 0) return -1;
  add_one_way(ends[0], Endpoint::Kind::kPipe);
  return 0;
}

FENCELINE_EXPORT int pipe(int* ends) noexcept { return pipe2(ends, 0); }

FENCELINE_EXPORT int eventfd(unsigned count, int flags) noexcept {
  const auto descriptor = static_cast<int>(with_errno(raw_syscall(SYS_eventfd2, count, flags)));
  if (descriptor >= 0) add_one_way(descriptor, Endpoint::Kind::kCounter);
  return descriptor;
}

FENCELINE_EXPORT int eventfd_read(int descriptor, eventfd_t* value) {
  return read(descriptor, value, sizeof *value) == sizeof *value ? 0 : -1;
}

FENCELINE_EXPORT int eventfd_write(int descriptor, eventfd_t value) {
  return write(descriptor, &value, sizeof value) == sizeof value ? 0 : -1;
}

FENCELINE_EXPORT int close(int descriptor) {
  return closing(descriptor, [&] { return raw_syscall(SYS_close, descriptor); });
}

FENCELINE_EXPORT int shutdown(int descriptor, int how) noexcept {
  return closing(descriptor, [&] { return raw_syscall(SYS_shutdown, descriptor, how); });
}

FENCELINE_EXPORT int dup2(int from, int to) noexcept {
  return closing(to, [&] { return raw_syscall(SYS_dup2, from, to); });
}

FENCELINE_EXPORT int dup3(int from, int to, int flags) noexcept {
  return closing(to, [&] { return raw_syscall(SYS_dup3, from, to, flags); });
}

FENCELINE_EXPORT int close_range(unsigned first, unsigned last, int flags) noexcept {
  if (flags != 0 || !Channels::current())
    return static_cast<int>(with_errno(raw_syscall(SYS_close_range, first, last, flags)));
  for (const int descriptor : open_descriptors(first, last)) close(descriptor);
  return 0;
}

FENCELINE_EXPORT void closefrom(int first) noexcept { close_range(first, UINT_MAX, 0); }
