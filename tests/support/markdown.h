// The blocks of code in a page of the manual.
#pragma once

#include <sstream>

#include "tests/support/product.h"

namespace fenceline::test {

struct Block {
  std::string language;
  Words lines;
};

inline std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  bool inside = false;
  std::istringstream text(page);
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with("```")) {
      if (inside) blocks.back().lines.push_back(line + "\n");
    } else if ((inside = !inside)) {
      blocks.push_back({line.substr(3)});
    }
  }
  return blocks;
}

inline std::string joined(const Words& lines) {
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

}  // namespace fenceline::test
