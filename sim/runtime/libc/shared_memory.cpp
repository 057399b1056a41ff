// Memory that processes share through the operating system. Its locks and atomics are the same
// objects in all of them, at whatever address each has it.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <cstring>

#include "sim/runtime/io/names.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

struct SharedFiles {
  SharedFile& add(Machine& machine) {
    if (all.size() == INT16_MAX) machine.stop_at({LimitReached::Which::kRegistry});
    return all.emplace_back(static_cast<uint16_t>(all.size()));
  }

  std::deque<SharedFile> all;
  std::map<std::pair<dev_t, ino_t>, SharedFile*> by_inode;
};

// The runtime's own mappings, and those of threads as they begin and end, are none of the
// program's.
Process* mapping_process(const void* address) {
  const bool is_own =
      reinterpret_cast<uintptr_t>(address) - abi::kHeapBase < abi::kHeapSize + abi::kArenaSize;
  return Turn::is_callers() && !is_own ? Process::current() : nullptr;
}

void forget_ranges(Process& process, uintptr_t start, uint64_t size) {
  auto& ranges = process.memory.shared;
  for (auto range = ranges.begin(); range != ranges.end();) {
    auto [base, own] = *range;
    if (base + own.size <= start || start + size <= base) {
      ++range;
      continue;
    }
    range = ranges.erase(range);
    if (base < start) ranges[base] = {start - base, own.file, own.offset};
    if (const uintptr_t end = start + size; end < base + own.size)
      ranges[end] = {base + own.size - end, own.file, own.offset + (end - base)};
  }
}

// Without an inode, the memory is anonymous.
void add_range(Process& process, void* start, uint64_t size,
               std::optional<std::pair<dev_t, ino_t>> inode, uint64_t offset) {
  auto& files = process.group.state<SharedFiles>();
  SharedFile* file = inode && files.by_inode.contains(*inode) ? files.by_inode.at(*inode)
                                                              : &files.add(process.machine());
  if (inode) files.by_inode[*inode] = file;
  process.memory.shared[reinterpret_cast<uintptr_t>(start)] = {size, file, offset};
}

}  // namespace

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT void* mmap(void* wanted, size_t size, int protection, int flags, int file,
                            off_t offset) noexcept {
  void* start =
      to_pointer(with_errno(raw_syscall(SYS_mmap, wanted, size, protection, flags, file, offset)));
  Process* process = start == MAP_FAILED ? nullptr : mapping_process(start);
  if (!process) return start;
  forget_ranges(*process, reinterpret_cast<uintptr_t>(start), size);
  if ((flags & MAP_SHARED) == 0) return start;
  struct stat status{};
  const bool has_file =
      (flags & MAP_ANONYMOUS) == 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  add_range(*process, start, size,
            has_file ? std::optional(std::pair(status.st_dev, status.st_ino)) : std::nullopt,
            offset);
  return start;
}

FENCELINE_EXPORT void* mmap64(void* wanted, size_t size, int protection, int flags, int file,
                              off_t offset) noexcept {
  return mmap(wanted, size, protection, flags, file, offset);
}

FENCELINE_EXPORT int munmap(void* start, size_t size) noexcept {
  if (Process* process = mapping_process(start))
    forget_ranges(*process, reinterpret_cast<uintptr_t>(start), size);
  return static_cast<int>(with_errno(raw_syscall(SYS_munmap, start, size)));
}

FENCELINE_EXPORT int shm_open(const char* name, int flags, mode_t mode) {
  if (Process* process = Process::current())
    note_name(*process, (flags & O_CREAT) == 0
                            ? ""
                            : "/dev/shm/" + std::string(name + std::strspn(name, "/")));
  return FENCELINE_REAL(shm_open)(name, flags, mode);
}

FENCELINE_EXPORT void* shmat(int id, const void* wanted, int flags) noexcept {
  void* start = FENCELINE_REAL(shmat)(id, wanted, flags);
  shmid_ds status{};
  if (Process* process = mapping_process(start);
      process && start != MAP_FAILED && shmctl(id, IPC_STAT, &status) == 0) {
    if (status.shm_perm.__key != IPC_PRIVATE) note_name(*process, "");
    forget_ranges(*process, reinterpret_cast<uintptr_t>(start), status.shm_segsz);
    add_range(*process, start, status.shm_segsz, std::pair(dev_t{0}, ino_t(id)), 0);
  }
  return start;
}
