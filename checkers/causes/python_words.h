// Advice for Python programs, in the words of Triton and PyTorch.
#pragma once

#include "checkers/findings.h"

namespace fenceline {

// Does nothing unless one of the finding's lines is in Python.
void advise_in_python(const SiteTable& sites, Finding& finding);

// For an operation of a Triton kernel, which is at `line`.
std::string triton_words_for(const Site& site, const Change& change, const std::string& line);

}  // namespace fenceline
