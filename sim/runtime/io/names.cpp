#include "sim/runtime/io/names.h"

#include <unistd.h>

#include <filesystem>

#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

// No other run can then have the name at the same time.
bool has_number(std::string_view name, pid_t pid) {
  const std::string number = std::to_string(pid);
  const auto is_digit = [&](size_t at) { return at < name.size() && std::isdigit(name[at]) != 0; };
  const size_t at = name.find(number);
  return at != name.npos && !is_digit(at - 1) && !is_digit(at + number.size());
}

}  // namespace

void note_name(Process& process, const std::string& path) {
  ProcessGroup& group = process.group;
  group.uses_names |= !has_number(path, getpid());
  if (path.empty() || access(path.c_str(), F_OK) == 0) return;
  std::error_code ignored;
  group.at_end([&group, whole = std::filesystem::absolute(path, ignored)](bool /*failed*/) {
    if (group.is_shared() || !group.reached_exit) unlink(whole.c_str());
  });
}

}  // namespace fenceline
