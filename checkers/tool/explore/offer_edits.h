// Gives findings the diffs of their fixes.
#pragma once

#include "checkers/tool/explore/check.h"
#include "checkers/tool/explore/subject.h"

namespace fenceline {

// Where a barrier belongs is a guess, so it is offered only if a check of the edited source bears
// that out. That takes a program that has been given as source.
void offer_edits(const Subject& subject, const CheckOptions& options, Report& report);

}  // namespace fenceline
