// Each subcommand's flags and help. `cc` is not among them, because its flags are hipcc's.
#pragma once

#include <CLI/CLI.hpp>
#include <span>

#include "checkers/tool/explore/subject.h"

namespace fenceline {

// Carries a subcommand out once its flags are parsed, and returns the exit status.
using Action = std::function<int()>;

struct Subcommand {
  const char* name;
  const char* summary;
  // `passed` has the compiler's flags and the arguments after "--", if it takes them.
  Action (*define)(CLI::App& app, const SubjectSpec& passed);
  bool takes_compile_flags;
  bool takes_tail;
};

std::span<const Subcommand> subcommands();

}  // namespace fenceline
