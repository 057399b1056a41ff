// What Triton's debug information leaves out about the Python lines that it names.
#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace fenceline {

// The function that the line is in, or else nothing. Lines count from 1.
std::string python_function_at(std::span<const std::string> lines, uint32_t line);

// Whether it is one of Iris's remote accesses, about which a finding names the caller's line. Its
// collectives count as the program's own.
bool is_iris_access(const std::filesystem::path& file, std::string_view function);

}  // namespace fenceline
