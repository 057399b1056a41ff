// Names bytes, and shows their values, as the program's types do.
#pragma once

#include <string>
#include <vector>

#include "sim/abi/exit_test.h"
#include "sim/model/region.h"

namespace fenceline {

struct MemberPath {
  std::string text;  // To go after the region's name, as in "->slot[2]" or "[3].ready".
  std::vector<const std::string*> members;  // What it has besides subscripts.
  bool is_exact = false;                    // It stands for those bytes and no others.
};

// The innermost member, element or run of elements that holds the bytes. Empty if none is known.
MemberPath path_to(const Region& region, uint64_t offset, uint64_t size);

// Whether two words of one size differ by subscripts alone, as far as the region's type is known.
bool are_alike(const Region& region, uint64_t first, uint64_t second, uint64_t size);

// The contents of a word. Where its type is not known, it is taken as `test` takes it.
class WordFormat {
 public:
  WordFormat(const Region* region, uint64_t offset, uint32_t size, const ExitTest& test);

  std::string operator()(uint64_t value) const;
  std::string wanted(uint64_t value) const;

 private:
  ExitTest test_;
  uint32_t size_;
  uint32_t element_size_;
  DataType::Kind kind_;
};

}  // namespace fenceline
