// Which files a link will read.
#pragma once

#include <string>
#include <vector>

namespace fenceline {

// The objects and archives that these arguments of clang's name, by path or with -l.
std::vector<std::string> linked_files(const std::vector<std::string>& arguments);

}  // namespace fenceline
