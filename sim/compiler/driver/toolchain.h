// The programs and libraries that a build uses.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/support/subprocess.h"

namespace fenceline {

std::filesystem::path device_library(const std::string& name);
// The folder that holds Fenceline's own bin, include and lib.
const std::filesystem::path& installation();

// The program that has Fenceline's passes.
std::filesystem::path llvm_program();
// What programs link in place of libamdhip64.
std::filesystem::path runtime_library();

// A program in the folder of the clang that is used, such as clang++ itself.
std::filesystem::path beside_clang(const std::string& name);

// Whether this processor can fuse products and sums, as a GPU does.
bool has_fused_multiply_add();

// Throws a failed tool's messages as a CompileError, unless the disk that holds them is full.
[[noreturn]] void fail_with_log(const std::filesystem::path& log, const std::string& more = {});

// A run of clang in the background, with its messages kept in a file.
class Clang {
 public:
  Clang(const std::vector<std::string>& arguments, std::filesystem::path log);

  // Waits for it, and says whether it succeeded.
  bool wait() { return process_.wait() == 0; }
  std::string messages() const;
  // Throws its messages, and then these, as a CompileError.
  [[noreturn]] void fail(const std::string& more = {}) const { fail_with_log(log_, more); }
  // Waits for it, and throws its messages as a CompileError if it failed.
  void require_success();

 private:
  std::filesystem::path log_;
  Subprocess process_;
};

}  // namespace fenceline
