// A source file as reports show it.
#pragma once

#include <filesystem>

#include "sim/abi/site.h"

namespace fenceline {

// Whether the file belongs to the compiler, the C++ library, HIP or Fenceline's device library.
bool is_system_source(const std::filesystem::path& path);

// Without their ends, or a byte-order mark. None if it is not a regular file.
std::vector<std::string> source_lines(const std::filesystem::path& path);

class SourceFile {
 public:
  explicit SourceFile(const std::filesystem::path& path);

  bool is_system() const { return system_; }
  Frame frame(std::string function, uint32_t line, uint32_t column) const;

 private:
  std::string shown_;  // Relative to the working folder, if it is inside it.
  bool system_ = false;
  bool library_ = false;
  std::vector<std::string> lines_;
};

}  // namespace fenceline
