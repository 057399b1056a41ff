#include "sim/runtime/io/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <cstring>
#include <filesystem>

#include "sim/model/synchronize.h"
#include "sim/runtime/io/pci.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

// A path as the calls that end in "at" take it.
struct FileName {
  std::string whole() const {
    std::array<char, PATH_MAX> base{};
    const std::string link =
        folder == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(folder);
    raw_syscall(SYS_readlink, link.c_str(), base.data(), base.size() - 1);
    return (std::filesystem::path(base.data()) / path).lexically_normal();
  }
  std::optional<struct stat> status() const {
    struct stat found{};
    if (raw_syscall(SYS_newfstatat, folder, path, &found, 0) != 0) return std::nullopt;
    return found;
  }

  const char* path = nullptr;
  int folder = AT_FDCWD;
};

class Files {
 public:
  // Null in a run of one process.
  static Files* current() {
    ProcessGroup* group = Turn::is_callers() ? ProcessGroup::current() : nullptr;
    if (!group || !group->is_shared() || group->machine.wavefront()) return nullptr;
    return &group->state<Files>();
  }

  void look(FileName name, bool only_reads) {
    const auto found = names_.find(name.whole());
    if (found == names_.end() || !learn(found->second.history)) return;
    found->second.is_message |= only_reads;
    if (!std::exchange(will_remove_, true))
      ProcessGroup::current()->at_end([this](bool /*failed*/) { remove_messages(); });
  }

  void change(FileName name, bool existed) {
    extend(names_.try_emplace(name.whole(), Name{.is_new = !existed}).first->second.history);
  }

  void read(const struct stat& file) {
    if (const auto found = contents_.find({file.st_dev, file.st_ino}); found != contents_.end())
      learn(found->second);
  }

  void write(const struct stat& file) { extend(contents_[{file.st_dev, file.st_ino}]); }

 private:
  struct History {
    VectorClock clock;
    uint32_t last_rank = 0;
  };

  struct Name {
    History history;
    bool is_new = false;
    bool is_message = false;  // One process has made it, and another has read or tested it.
  };

  static void extend(History& history) {
    history.clock.join(release(current_machine()->host().thread()));
    history.last_rank = Process::current()->rank;
  }

  // Whether it was news from another process. Schedules side by side would mix that up.
  static bool learn(const History& history) {
    acquire(current_machine()->host().thread(), history.clock);
    const bool is_news = history.last_rank != Process::current()->rank;
    ProcessGroup::current()->uses_names |= is_news;
    return is_news;
  }

  // The next schedule would take them for its own.
  void remove_messages() const {
    for (const auto& [path, name] : names_) {
      if (name.is_new && name.is_message) raw_syscall(SYS_unlink, path.c_str());
    }
  }

  std::map<std::string, Name> names_;
  std::map<std::pair<dev_t, ino_t>, History> contents_;
  bool will_remove_ = false;
};

ssize_t note_transfer(int descriptor, ssize_t result, void (Files::*note)(const struct stat&)) {
  Files* files = result > 0 && descriptor > STDERR_FILENO ? Files::current() : nullptr;
  struct stat status{};
  if (files && raw_syscall(SYS_fstat, descriptor, &status) == 0 && S_ISREG(status.st_mode))
    (files->*note)(status);
  return result;
}

// The call tells whether the name is there, and with `tells_size` how much has been written.
int after_look(FileName name, bool tells_size, int result) {
  if (Files* files = name.path ? Files::current() : nullptr) {
    files->look(name, true);
    if (const auto status = tells_size ? name.status() : std::nullopt) files->read(*status);
  }
  return result;
}

// Runs a call that may make, replace or remove the name.
template <class Call>
auto changing(FileName name, const Call& call) {
  Files* files = name.path ? Files::current() : nullptr;
  if (!files) return call();
  const std::optional<struct stat> before = name.status();
  const auto result = call();
  const std::optional<struct stat> after = name.status();
  if ((before ? before->st_ino : 0) != (after ? after->st_ino : 0))
    files->change(name, before.has_value());
  return result;
}

// An open that succeeds either way learns nothing.
template <class Call>
auto opening(FileName name, int flags, const Call& call) {
  Files* files = name.path ? Files::current() : nullptr;
  if (files && (flags & (O_CREAT | O_EXCL)) != O_CREAT)
    files->look(name, (flags & O_ACCMODE) == O_RDONLY);
  return (flags & O_CREAT) != 0 ? changing(name, call) : call();
}

int open_name(FileName name, int flags, mode_t mode = 0) {
  if (const int file = open_pci_file(name.path); file >= 0) return file;
  return opening(name, flags, [&] {
    return static_cast<int>(
        with_errno(raw_syscall(SYS_openat, name.folder, name.path, flags, mode)));
  });
}

}  // namespace

ssize_t note_file_read(int descriptor, ssize_t result) {
  return note_transfer(descriptor, result, &Files::read);
}

ssize_t note_file_written(int descriptor, ssize_t result) {
  return note_transfer(descriptor, result, &Files::write);
}

}  // namespace fenceline

using namespace fenceline;

// Each has a second name for large files, which on x86-64 is the same function.
#define FENCELINE_ALSO_64(name) asm(".globl " #name "64\n.set " #name "64, " #name)

FENCELINE_EXPORT int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  return open_name({path}, flags, mode);
}
FENCELINE_ALSO_64(open);

FENCELINE_EXPORT int openat(int folder, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  return open_name({path, folder}, flags, mode);
}
FENCELINE_ALSO_64(openat);

FENCELINE_EXPORT int __open_2(const char* path, int flags) { return open_name({path}, flags); }
FENCELINE_EXPORT int __open64_2(const char* path, int flags) { return open_name({path}, flags); }

FENCELINE_EXPORT int creat(const char* path, mode_t mode) {
  return open_name({path}, O_WRONLY | O_CREAT | O_TRUNC, mode);
}
FENCELINE_ALSO_64(creat);

FENCELINE_EXPORT FILE* fopen(const char* path, const char* mode) {
  if (const int file = open_pci_file(path); file >= 0) return fdopen(file, mode);
  const int flags = *mode == 'r' ? (std::strchr(mode, '+') ? O_RDWR : O_RDONLY)
                                 : O_WRONLY | O_CREAT | (std::strchr(mode, 'x') ? O_EXCL : 0);
  return opening({path}, flags, [&] { return FENCELINE_REAL(fopen)(path, mode); });
}
FENCELINE_ALSO_64(fopen);

FENCELINE_EXPORT int access(const char* path, int mode) noexcept {
  return after_look({path}, false,
                    static_cast<int>(with_errno(raw_syscall(SYS_access, path, mode))));
}

FENCELINE_EXPORT int fstatat(int folder, const char* path, struct stat* out, int flags) noexcept {
  return after_look(
      {path, folder}, true,
      static_cast<int>(with_errno(raw_syscall(SYS_newfstatat, folder, path, out, flags))));
}
FENCELINE_ALSO_64(fstatat);

FENCELINE_EXPORT int stat(const char* path, struct stat* out) noexcept {
  return fstatat(AT_FDCWD, path, out, 0);
}
FENCELINE_ALSO_64(stat);

FENCELINE_EXPORT int lstat(const char* path, struct stat* out) noexcept {
  return fstatat(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
}
FENCELINE_ALSO_64(lstat);

FENCELINE_EXPORT ssize_t pread(int descriptor, void* data, size_t size, off_t at) {
  return note_file_read(descriptor,
                        with_errno(raw_syscall(SYS_pread64, descriptor, data, size, at)));
}
FENCELINE_ALSO_64(pread);

FENCELINE_EXPORT ssize_t pwrite(int descriptor, const void* data, size_t size, off_t at) {
  return note_file_written(descriptor,
                           with_errno(raw_syscall(SYS_pwrite64, descriptor, data, size, at)));
}
FENCELINE_ALSO_64(pwrite);

#undef FENCELINE_ALSO_64

FENCELINE_EXPORT int rename(const char* from, const char* to) noexcept {
  return changing({from},
                  [&] { return changing({to}, [&] { return FENCELINE_REAL(rename)(from, to); }); });
}

FENCELINE_EXPORT int link(const char* from, const char* to) noexcept {
  return opening({to}, O_WRONLY | O_CREAT | O_EXCL, [&] { return FENCELINE_REAL(link)(from, to); });
}

FENCELINE_EXPORT int mkdir(const char* path, mode_t mode) noexcept {
  return opening({path}, O_WRONLY | O_CREAT | O_EXCL,
                 [&] { return FENCELINE_REAL(mkdir)(path, mode); });
}

FENCELINE_EXPORT int unlink(const char* path) noexcept {
  return changing({path}, [&] { return FENCELINE_REAL(unlink)(path); });
}

FENCELINE_EXPORT int rmdir(const char* path) noexcept {
  return changing({path}, [&] { return FENCELINE_REAL(rmdir)(path); });
}

FENCELINE_EXPORT int remove(const char* path) noexcept {
  return changing({path}, [&] { return FENCELINE_REAL(remove)(path); });
}
