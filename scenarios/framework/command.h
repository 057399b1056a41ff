// The command line of a program of scenarios.
#pragma once

#include "catalog.h"

namespace fenceline::scenario::detail {

struct Command {
  // Those of one run, and its open choices in words. Throws if the scenario refuses them.
  std::pair<Arguments, std::string> arguments(int run) const;

  // What --list, --names, --describe or --help asks for. Otherwise the rest is set.
  std::string text;
  const Definition* scenario = nullptr;
  Conditions conditions;
  std::map<const Parameter*, int> given;
};

// Throws device::Error for bad usage.
Command parse_command(const Catalog& catalog, std::vector<std::string> words);

}  // namespace fenceline::scenario::detail
