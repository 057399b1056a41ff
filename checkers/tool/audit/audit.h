// Weakens each order, scope, fence and barrier of a program in turn.
#pragma once

#include "checkers/tool/explore/check.h"

namespace fenceline::audit {

// Checks the program as written first, and audits it only if that is clean. With `library`, the
// sites inside the device library's calls are weakened too.
CheckResult run_audit(Runner& runner, const CheckOptions& options, bool library);

}  // namespace fenceline::audit
