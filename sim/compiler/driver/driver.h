// `fenceline cc`: builds HIP sources into objects or an executable that runs on the simulator.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "sim/support/compile_error.h"

namespace fenceline {

// The cache follows -I and -isystem, but no other flag that names files or folders.
enum class Cache : bool { kNone, kUse };

// hipcc takes a .cpp file for HIP, and clang++ takes it for plain C++.
enum class Dialect : bool { kHipcc, kClang };

// Takes hipcc's arguments. Warnings go to standard error. Returns the files that it read, apart
// from system headers and libraries.
std::set<std::string> compile(const std::vector<std::string>& arguments, Cache cache = Cache::kNone,
                              Dialect dialect = Dialect::kHipcc);

bool is_source_file(const std::filesystem::path& path);

// Whether the file is an executable that `compile` made.
bool is_simulated_program(const std::filesystem::path& path);

}  // namespace fenceline
