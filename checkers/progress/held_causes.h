// Explains a deadlock by the work that a probe has shown to be missing.
#pragma once

#include <optional>

#include "checkers/progress/explanation.h"
#include "checkers/progress/probe_results.h"

namespace fenceline {

std::optional<Explanation> explain_by_probe(const Findings& findings, const Stall& stall,
                                            const StalledWaits& waits, const ProbeResults& probe);

}  // namespace fenceline
