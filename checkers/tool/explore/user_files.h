// Reading and writing the user's files. Failures are InputErrors.
#pragma once

#include <filesystem>
#include <string>

namespace fenceline {

// Refuses a file of more than 16 MiB.
std::string read_input(const std::filesystem::path& path);

// Such as /dev/stdout or a pipe, which is written to and never replaced.
bool is_stream(const std::filesystem::path& path);
// Empty if nothing yet stands in the way.
std::string why_unwritable(const std::filesystem::path& path);

// With the folders above it, unless it is there.
void make_folder(const std::filesystem::path& path);

// Replaces the file whole or not at all.
void write_output(const std::filesystem::path& path, const std::string& contents);

}  // namespace fenceline
