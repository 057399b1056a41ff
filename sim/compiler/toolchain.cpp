#include "sim/compiler/toolchain.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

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

fs::path llvm_program() { return installation() / "lib" / FENCELINE_LLVM_PROGRAM; }

fs::path runtime_library() { return installation() / "lib" / FENCELINE_RUNTIME; }

fs::path beside_clang(const std::string& name) {
  return fs::path(FENCELINE_CLANG).parent_path() / name;
}

bool has_fused_multiply_add() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("f16c");
}

bool write_file(const fs::path& path, const std::string& contents, std::ios::openmode mode) {
  std::ofstream file(path, std::ios::binary | mode);
  file << contents;
  file.close();
  return !file.fail();
}

std::string digest(const std::string& bytes) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(bytes)), true);
}

bool file_starts_with(const fs::path& path, std::string_view magic) {
  std::string start(magic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == magic;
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
