#include "sim/compiler/driver/python_source.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>

namespace fenceline {

std::string python_function_at(std::span<const std::string> lines, uint32_t line) {
  for (size_t index = line <= lines.size() ? line : 0; index-- > 0;) {
    llvm::StringRef text = llvm::StringRef(lines[index]).ltrim();
    if (text.consume_front("def ")) return text.split('(').first.trim().str();
  }
  return {};
}

bool is_iris_access(const std::filesystem::path& file, std::string_view function) {
  constexpr auto kAccesses =
      std::to_array<std::string_view>({"copy", "get", "load", "put", "store"});
  if (std::ranges::count(kAccesses, function) == 0 && !function.starts_with("atomic_") &&
      !function.ends_with("_translate"))
    return false;
  std::error_code ignored;
  for (auto folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (folder.filename() == "iris")
      return std::filesystem::exists(folder / "__init__.py", ignored);
  }
  return false;
}

}  // namespace fenceline
