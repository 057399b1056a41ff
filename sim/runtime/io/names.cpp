#include "sim/runtime/io/names.h"

#include <unistd.h>

#include <filesystem>

#include "sim/runtime/processes/group.h"

namespace fenceline {

void note_name(Process& process, const std::string& path) {
  ProcessGroup& group = process.group;
  group.uses_names = true;
  if (path.empty() || access(path.c_str(), F_OK) == 0) return;
  std::error_code ignored;
  group.at_end([&group, whole = std::filesystem::absolute(path, ignored)](bool /*failed*/) {
    if (group.is_shared() || !group.reached_exit) unlink(whole.c_str());
  });
}

}  // namespace fenceline
