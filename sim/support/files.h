// Reading and writing whole files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <ios>
#include <span>
#include <string>

namespace fenceline {

// Empty if it cannot be read.
std::string read_file(const std::filesystem::path& path);
[[nodiscard]] bool write_file(const std::filesystem::path& path, const std::string& contents,
                              std::ios::openmode mode = std::ios::trunc);
// Throws a CompileError that says why it could not. A file that it began is removed, and one that
// it could not open stays as it was.
void write_or_refuse(const std::filesystem::path& path, const std::string& contents);

// SHA-256, in hexadecimal.
std::string digest(const std::string& bytes);
// The digest of the file's contents.
std::string fingerprint(const std::filesystem::path& path);

inline std::span<const uint8_t> bytes_of(const std::string& text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

}  // namespace fenceline
