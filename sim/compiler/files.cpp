#include "sim/compiler/files.h"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "sim/compiler/compile_error.h"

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

bool file_contains(const fs::path& path, std::string_view text) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const auto size = static_cast<size_t>(std::max<off_t>(lseek(file, 0, SEEK_END), 0));
  void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return false;
  const bool found = memmem(bytes, size, text.data(), text.size()) != nullptr;
  munmap(bytes, size);
  return found;
}

std::string fingerprint(const fs::path& path) { return digest(read_file(path)); }

}  // namespace fenceline
