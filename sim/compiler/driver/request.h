// What a hipcc command line asks for.
#pragma once

#include <optional>

#include "sim/compiler/driver/driver.h"
#include "sim/compiler/driver/hip_headers.h"

namespace fenceline {

enum class Language : uint8_t { kHip, kCxx, kC, kDeviceIr };

struct Source {
  std::filesystem::path file;
  Language language = Language::kHip;
  size_t place = 0;  // Among the linker's inputs.
};

// The flags that ask for a rule for make.
struct DependencyFlags {
  bool wanted = false;
  bool system_headers = false;
  bool phony_targets = false;
  std::string file;
  std::string target;
};

struct Request {
  // In rising order of precedence, for when the flags ask for several.
  enum class Goal : uint8_t {
    kProgram,
    kObjects,
    kArchive,
    kCodeObject,
    kClangOnly,  // Preprocessing, or a question, which clang answers by itself.
  };

  // Throws CompileError.
  static Request parse(const std::vector<std::string>& arguments, Dialect dialect);

  Goal goal = Goal::kProgram;
  std::vector<Source> sources;
  std::vector<std::string> compile_flags;
  std::vector<std::string>
      link_inputs;  // Sources stand in their place among objects and libraries.
  std::vector<std::string> toolchain_flags;  // Those of the compiler that the link gets too.
  std::set<std::string> files;
  std::string output;  // If it is empty, each source gives its name to its own output.
  std::string target;
  HipHeaders hip;
  bool relocatable = false;
  DependencyFlags dependencies;
};

}  // namespace fenceline
