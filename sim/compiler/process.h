// Running other programs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fenceline {

// A null-terminated array for exec, pointing into `strings`.
std::vector<char*> c_strings(std::vector<std::string>& strings);

// A program that runs in the background, and is killed if nobody waits for it.
class Process {
 public:
  // Its standard output and error go to the files that are named. Throws std::system_error if it
  // cannot be started.
  explicit Process(std::vector<std::string> command, const std::filesystem::path& output = {},
                   const std::filesystem::path& errors = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Its exit status, or -1 if a signal ended it.
  int wait();

 private:
  int process_ = 0;
  int status_ = 0;
};

}  // namespace fenceline
