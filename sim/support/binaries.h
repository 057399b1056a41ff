// What a built file is and holds. A file that cannot be read is and holds nothing.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

namespace fenceline {

bool is_elf(const std::filesystem::path& file);
bool is_archive(const std::filesystem::path& file);
bool has_section(const std::filesystem::path& file, std::string_view name);
std::set<std::string> exported_symbols(const std::filesystem::path& file);
// One that it defines or needs. Stripping keeps these.
bool has_dynamic_symbol(const std::filesystem::path& file, std::string_view name);

}  // namespace fenceline
