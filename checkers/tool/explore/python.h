// Python scripts as programs to check.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fenceline {

bool is_script(const std::filesystem::path& file);

// The interpreter's own path. Throws an InputError that says what to install if it is missing, or
// lacks PyTorch or Triton.
std::filesystem::path find_python(const std::string& name);

// Starts a worker, once the script's own arguments have been added. Its schedules share `scratch`.
std::vector<std::string> command_for_script(const std::string& script,
                                            const std::vector<std::string>& flags,
                                            const std::filesystem::path& scratch);

}  // namespace fenceline
