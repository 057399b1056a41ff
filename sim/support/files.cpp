#include "sim/support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "sim/support/compile_error.h"

namespace fenceline {

namespace fs = std::filesystem;

namespace {

bool write_and_close(std::ofstream& file, const std::string& contents) {
  file << contents;
  file.close();
  return !file.fail();
}

}  // namespace

bool write_file(const fs::path& path, const std::string& contents, std::ios::openmode mode) {
  std::ofstream file(path, std::ios::binary | mode);
  return write_and_close(file, contents);
}

void write_or_refuse(const fs::path& path, const std::string& contents) {
  std::ofstream file(path, std::ios::binary);
  const bool opened = file.is_open();
  if (opened && write_and_close(file, contents)) return;
  const std::string why = std::strerror(errno);
  if (opened && fs::is_regular_file(path)) unlink(path.c_str());
  refuse_request("cannot write " + path.string() + ": " + why);
}

std::string digest(const std::string& bytes) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(bytes)), true);
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::string fingerprint(const fs::path& path) { return digest(read_file(path)); }

}  // namespace fenceline
