#include "checkers/explore/files.h"

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "checkers/report/input_error.h"
#include "sim/compiler/files.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxInputBytes = size_t{16} << 20;

[[noreturn]] void fail(const std::string& action, const fs::path& path, int error) {
  throw InputError("cannot " + action + " " + path.string() + ": " + std::strerror(error));
}

}  // namespace

std::string read_input(const fs::path& path) {
  if (fs::is_directory(path)) fail("read", path, EISDIR);
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", path, errno);
  std::string text(kMaxInputBytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(file.gcount());
  if (text.size() > kMaxInputBytes)
    throw InputError(path.string() + ": larger than the limit of 16 MiB");
  return text;
}

bool is_stream(const fs::path& path) {
  return fs::exists(path) && (!fs::is_regular_file(path) || path.parent_path() == "/dev");
}

std::string why_unwritable(const fs::path& path) {
  if (fs::is_directory(path)) return path.string() + " is a folder";
  if (is_stream(path)) return {};
  const fs::path folder = fs::weakly_canonical(fs::absolute(path)).parent_path();
  if (!fs::is_directory(folder)) return "there is no folder " + folder.string();
  if (access(folder.c_str(), W_OK) == 0) return {};
  return "cannot write in " + folder.string() + ": " + std::strerror(errno);
}

void write_output(const fs::path& path, const std::string& contents) {
  if (is_stream(path)) {
    if (!write_file(path, contents, std::ios::app)) fail("write", path, errno);
    return;
  }
  const fs::path target = fs::exists(path) ? fs::canonical(path) : path;
  const fs::path partial = target.string() + "." + std::to_string(getpid()) + ".partial";
  if (write_file(partial, contents) && std::rename(partial.c_str(), target.c_str()) == 0) return;
  const int error = errno;
  unlink(partial.c_str());
  fail("write", path, error);
}

}  // namespace fenceline
