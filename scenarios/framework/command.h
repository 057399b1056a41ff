// The command line of a program of scenarios.
#pragma once

#include <optional>

#include "definition.h"

namespace fenceline::scenario::detail {

using Catalog = std::map<std::string, Definition>;

struct Command {
  std::string
      text;  // What --list, --names, --describe or --help asks for. Otherwise the rest is set.
  const Definition* scenario = nullptr;
  std::optional<Arguments> arguments;
};

// Throws device::Error for bad usage.
Command parse_command(const Catalog& catalog, std::vector<std::string> words);

}  // namespace fenceline::scenario::detail
