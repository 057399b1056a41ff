#include "sim/compiler/toolchain.h"

#include <fstream>
#include <sstream>

#include "sim/compiler/driver.h"

namespace fenceline {

namespace fs = std::filesystem;

namespace {

std::vector<std::string> clang_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), FENCELINE_CLANG);
  return arguments;
}

}  // namespace

fs::path device_library(const std::string& name) {
  return fs::path(FENCELINE_DEVICE_LIBRARIES) / (name + ".bc");
}

const fs::path& installation() {
  static const fs::path kFolder = fs::canonical("/proc/self/exe").parent_path().parent_path();
  return kFolder;
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

Clang::Clang(const std::vector<std::string>& arguments, fs::path log)
    : log_(std::move(log)), process_(clang_command(arguments), {}, log_) {}

void Clang::require_success() {
  if (!wait()) throw CompileError(messages());
}

}  // namespace fenceline
