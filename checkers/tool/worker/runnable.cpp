#include "checkers/tool/worker/runnable.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace fenceline {
namespace {

struct TaskStatus {
  char state = 0;
  pid_t parent = 0;
  pid_t group = 0;
};

// A process may end at any moment, and then has none.
TaskStatus status_of(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  TaskStatus status;
  std::istringstream(line.substr(line.rfind(')') + 1)) >> status.state >> status.parent >>
      status.group;
  return status;
}

template <class Test>
bool has_entry(const std::filesystem::path& folder, const Test& test) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (test(entry->path())) return true;
  }
  return false;
}

}  // namespace

bool is_runnable(pid_t process) {
  return has_entry("/proc", [&](const std::filesystem::path& folder) {
    const TaskStatus own = status_of(folder);
    return (folder.filename() == std::to_string(process) || own.parent == process ||
            own.group == process) &&
           has_entry(folder / "task", [](const std::filesystem::path& thread) {
             return status_of(thread).state == 'R';
           });
  });
}

}  // namespace fenceline
