#include "checkers/tool/explore/user_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>

#include "checkers/report/input_error.h"
#include "sim/support/files.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxInputBytes = size_t{16} << 20;

[[noreturn]] void fail(const std::string& action, const fs::path& path, int error) {
  throw InputError("cannot " + action + " " + path.string() + ": " + std::strerror(error));
}

// The last link may lead to a file that does not exist yet.
fs::path behind_links(const fs::path& path) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(path));
  return fs::is_symlink(whole) ? behind_links(whole.parent_path() / fs::read_symlink(whole))
                               : whole;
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
  const fs::path folder = behind_links(path).parent_path();
  if (!fs::is_directory(folder)) return "there is no folder " + folder.string();
  if (access(folder.c_str(), W_OK) == 0) return {};
  return "cannot write in " + folder.string() + ": " + std::strerror(errno);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create", path, error.value());
}

void write_output(const fs::path& path, const std::string& contents) {
  if (is_stream(path)) {
    if (!write_file(path, contents, std::ios::app)) fail("write", path, errno);
    return;
  }
  const fs::path target = behind_links(path);
  // Processes on different machines can have the same id.
  const fs::path partial =
      target.parent_path() / ("fenceline-" + std::to_string(std::random_device()()) + ".partial");
  // The mode comes first, so that a private file is never readable.
  struct stat before{};
  if (stat(target.c_str(), &before) == 0 && write_file(partial, ""))
    chmod(partial.c_str(), (before.st_mode & ALLPERMS) | S_IWUSR);
  if (write_file(partial, contents) &&
      (before.st_mode == 0 || chmod(partial.c_str(), before.st_mode & ALLPERMS) == 0) &&
      std::rename(partial.c_str(), target.c_str()) == 0)
    return;
  const int error = errno;
  unlink(partial.c_str());
  fail("write", path, error);
}

}  // namespace fenceline
