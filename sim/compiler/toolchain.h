// The programs and libraries that a build uses.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/compiler/process.h"

namespace fenceline {

std::filesystem::path device_library(const std::string& name);
// The folder that holds Fenceline's own bin, include and lib.
const std::filesystem::path& installation();

std::string read_file(const std::filesystem::path& path);

// A run of clang in the background, with its messages kept in a file.
class Clang {
 public:
  Clang(const std::vector<std::string>& arguments, std::filesystem::path log);

  // Waits for it, and says whether it succeeded.
  bool wait() { return process_.wait() == 0; }
  std::string messages() const { return read_file(log_); }
  // Waits for it, and throws its messages as a CompileError if it failed.
  void require_success();

 private:
  std::filesystem::path log_;
  Process process_;
};

}  // namespace fenceline
