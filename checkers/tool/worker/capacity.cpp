#include "checkers/tool/worker/capacity.h"
#include "sim/support/system_limit.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace fenceline {
namespace {

// The lowest cap of the process's control groups and of those above them, in either version.
uint64_t control_group_cap() {
  uint64_t lowest = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::filesystem::path group = line.substr(std::min(line.find(":/") + 2, line.size()));
    for (bool above = true; above; group = group.parent_path()) {
      uint64_t cap = 0;
      if (std::ifstream(root / group / (unified ? "memory.max" : "memory.limit_in_bytes")) >> cap)
        lowest = std::min(lowest, cap);
      above = group.has_relative_path();
    }
  }
  return lowest;
}

}  // namespace

uint32_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::min<uint32_t>(CPU_COUNT(&cores), kMaxJobs);
}

uint64_t jobs_with_enough_files() {
  constexpr uint64_t kFilesOfCommand = 24;
  constexpr uint64_t kFilesOfJob = 8;
  const uint64_t files = system_limit(RLIMIT_NOFILE).value_or(UINT64_MAX);
  return files < kFilesOfCommand ? 0 : (files - kFilesOfCommand) / kFilesOfJob;
}

uint32_t usable_memory_mib() {
  static const uint64_t kCap = control_group_cap();
  uint64_t bytes = std::min<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), kCap);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
    bytes = std::min(bytes, system_limit(resource).value_or(bytes));
  return std::max<uint32_t>((bytes >> 20) * 3 / 4, 1);
}

}  // namespace fenceline
