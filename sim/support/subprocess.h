// Running other programs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fenceline {

// A program that runs in the background, and is killed if nobody waits for it.
class Subprocess {
 public:
  // Its standard output and error go to the files that are named. Throws std::runtime_error if it
  // cannot be started.
  explicit Subprocess(const std::vector<std::string>& command,
                      const std::filesystem::path& output = {},
                      const std::filesystem::path& errors = {});
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  // Its exit status, or -1 if a signal ended it.
  int wait();

 private:
  int process_ = 0;  // Until it has been waited for.
  int status_ = 0;
};

}  // namespace fenceline
