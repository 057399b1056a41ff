// Advice for Python programs, in the words of Triton and PyTorch.
#pragma once

#include "checkers/report/finding.h"

namespace fenceline {

// Does nothing unless one of the finding's lines is in Python.
void advise_in_python(Finding& finding);

}  // namespace fenceline
