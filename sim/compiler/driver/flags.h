// A command line as clang's own table of options reads it.
#pragma once

#include <clang/Options/Options.h>

#include <string>
#include <vector>

namespace fenceline {

// An option with its value, or an input.
struct Flag {
  // Whether it is one of these, an alias of one, or in one that is a group.
  bool is(std::initializer_list<clang::options::ID> ids) const;

  llvm::opt::Option option;
  std::string value;
  std::vector<std::string> words;  // As clang would take them.
  bool is_linker_input = false;
};

// It also knows hipcc's own spellings. Throws CompileError if the last option lacks its value.
std::vector<Flag> parse_flags(const std::vector<std::string>& words);

// Replaces each @FILE by the words in it. Throws CompileError.
std::vector<std::string> with_response_files(const std::vector<std::string>& arguments);

}  // namespace fenceline
