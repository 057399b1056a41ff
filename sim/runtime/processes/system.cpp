#include "sim/runtime/processes/system.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <sstream>

#include "sim/runtime/libc/syscall.h"

namespace fenceline {

bool is_dead(pid_t process) {
  std::array<char, 512> text{};
  std::snprintf(text.data(), text.size(), "/proc/%d/stat", process);
  const long file = raw_syscall(SYS_open, text.data(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return file == -ENOENT || file == -ESRCH;
  text = {};
  raw_syscall(SYS_read, file, text.data(), text.size() - 1);
  raw_syscall(SYS_close, file);
  // A process that replaces its program from another thread passes through that state too, and then
  // still counts that thread.
  const char* fields = std::strrchr(text.data(), ')');
  char state = 0;
  int threads = 0;
  return !fields ||
         (std::sscanf(fields,
                      ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d",
                      &state, &threads) == 2 &&
          (state == 'Z' || state == 'X') && threads <= 1);
}

std::string search_path(const char* name) {
  const char* variable = std::getenv("PATH");
  std::istringstream folders(std::strchr(name, '/') ? "" : variable ? variable : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::string path = (folder.empty() ? "." : folder) + "/" + name;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return name;
}

// The libraries that it needs are among its strings, each by its bare name.
bool is_checked_program(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const off_t size = lseek(file, 0, SEEK_END);
  void* start = size > 0 ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  raw_syscall(SYS_close, file);
  if (start == MAP_FAILED) return false;
  const std::string_view bytes(static_cast<const char*>(start), size);
  const bool is_checked =
      bytes.starts_with(ELFMAG) &&
      bytes.find(std::string_view("\0libfenceline_runtime.so", 24)) != bytes.npos;
  munmap(start, size);
  return is_checked;
}

}  // namespace fenceline
