#include "sim/runtime/io/pci.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/process.h"

namespace fenceline {

// All are on the first NUMA node, which every computer has.
int open_pci_file(const char* path) {
  constexpr std::string_view kDevices = "/sys/bus/pci/devices/";
  const Process* process = Turn::is_callers() ? Process::current() : nullptr;
  if (!process || !process->has_used_hip || !path || !std::string_view(path).starts_with(kDevices))
    return -1;
  for (size_t bus = 1; bus <= process->contexts().size(); ++bus) {
    if (path != fmt::format("{}0000:{:02x}:00.0/numa_node", kDevices, bus)) continue;
    const int file = memfd_create("numa_node", MFD_CLOEXEC);
    raw_syscall(SYS_pwrite64, file, +"0\n", 2, 0);
    return file;
  }
  return -1;
}

}  // namespace fenceline
