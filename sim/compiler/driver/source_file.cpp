#include "sim/compiler/driver/source_file.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "sim/compiler/driver/python_source.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/files.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxLineLength = 200;

// Only the folder is resolved, so that a link keeps the name by which the user knows it.
fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path).parent_path(), ignored) / path.filename();
}

std::string own_headers(const char* folder) {
  return resolved(installation() / "include/fenceline" / folder);
}

// The collectives' kernels count as the program's own, wherever they are installed.
bool is_collective_path(llvm::StringRef path) {
  static const std::string kKernels = own_headers("kernels/gpu/");
  return path.starts_with(kKernels);
}

// A finding inside Fenceline's other headers is about the line that calls them.
bool is_library_path(llvm::StringRef path) {
  static const std::array kFolders{own_headers("device/"), own_headers("kernels/"),
                                   own_headers("scenario/"), own_headers("testing/")};
  return !is_collective_path(path) && std::ranges::any_of(kFolders, [&](const std::string& one) {
    return path.starts_with(one);
  });
}

// A project may have an include/hip of its own, which lacks the file that names HIP's version.
bool is_hip_path(llvm::StringRef path) {
  static const std::string kLater = own_headers("later-hip/");
  static const std::string kLibraries = own_headers("libraries/");
  if (path.starts_with(kLater) || path.starts_with(kLibraries)) return true;
  constexpr llvm::StringRef kFolder = "/include/hip/";
  const size_t start = path.rfind(kFolder);
  if (start == llvm::StringRef::npos) return false;
  std::error_code ignored;
  return fs::exists(path.take_front(start + kFolder.size()).str() + "hip_version.h", ignored);
}

bool is_system_path(llvm::StringRef path) {
  if (is_collective_path(path)) return false;
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
         path.starts_with("/usr/local/include/") || is_hip_path(path) ||
         path.contains("/triton/language/") || path.contains("/triton/experimental/gluon/") ||
         path.contains("/torch/distributed/_symmetric_memory/") || is_library_path(path);
}

}  // namespace

std::vector<std::string> source_lines(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return {};
  const std::string bytes = read_file(path);
  llvm::StringRef rest(bytes);
  rest.consume_front("\xef\xbb\xbf");
  std::vector<std::string> lines;
  while (!rest.empty()) {
    const size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    lines.push_back(rest.take_front(end).str());
    rest = rest.drop_front(end);
    if (!rest.consume_front("\r\n")) rest = rest.substr(1);
  }
  return lines;
}

bool is_system_source(const fs::path& path) {
  return is_system_path(path.lexically_normal().string()) ||
         is_system_path(resolved(path).string());
}

SourceFile::SourceFile(const fs::path& path) {
  const fs::path whole = resolved(path);
  const fs::path relative = whole.lexically_relative(fs::current_path());
  system_ = is_system_source(path);
  library_ = is_library_path(whole.string());
  shown_ = system_ || relative.empty() || *relative.begin() == ".." ? whole : relative;
  if (!system_) lines_ = source_lines(whole);
}

Frame SourceFile::frame(std::string function, uint32_t line, uint32_t column) const {
  const llvm::StringRef text = line - 1 < lines_.size() ? llvm::StringRef(lines_[line - 1]) : "";
  // Triton names the kernel, whatever has been inlined into it.
  const bool is_python = shown_.ends_with(".py") && !text.empty();
  if (is_python) function = python_function_at(lines_, line);
  const bool is_iris = is_python && is_iris_access(fs::absolute(shown_), function);
  return {shown_,
          std::move(function),
          text.trim().take_front(kMaxLineLength).str(),
          line,
          column,
          system_ || is_iris,
          library_,
          static_cast<uint32_t>(text.size() - text.ltrim().size())};
}

}  // namespace fenceline
