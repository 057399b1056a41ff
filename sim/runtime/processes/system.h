// What the operating system says of processes and their programs.
#pragma once

#include <sys/types.h>

#include <string>

namespace fenceline {

// Also if its parent has yet to wait for it. It allocates nothing.
bool is_dead(pid_t process);

// The file that a search of PATH finds, or the name itself.
std::string search_path(const char* name);
// Whether the file is an executable that loads this runtime.
bool is_checked_program(const std::string& path);

}  // namespace fenceline
