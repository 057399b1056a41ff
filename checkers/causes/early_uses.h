// Says whether a buffer that was used too early lacks a fence or a quiet, and where.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/transfers/transfers.h"

namespace fenceline {

// Without a trace, no signal is named, and a fence is not told from a quiet.
void diagnose_early_uses(Findings& findings, const TransferChecker& transfers, const Trace* trace);

}  // namespace fenceline
