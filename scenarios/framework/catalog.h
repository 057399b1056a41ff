// A program's scenarios, and what it says about them.
#pragma once

#include "definition.h"

namespace fenceline::scenario::detail {

using Catalog = std::map<std::string, Definition>;

// The parameters that every scenario has.
Integer ranks_parameter(const Definition& scenario);
Integer stress_parameter();
Integer timed_parameter();

// Throws device::Error for a mistake in the scenario's declaration.
void require_well_formed(const Definition& scenario);

std::string list(const Catalog& catalog, bool names_only);
std::string help(const Definition& scenario);
// For the fuzzer: the scenarios and their parameters, as JSON.
std::string describe(const Catalog& catalog);

}  // namespace fenceline::scenario::detail
