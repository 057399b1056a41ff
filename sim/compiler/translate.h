// From IR, as clang or Triton emits it, to one native object.
#pragma once

#include "sim/compiler/job.h"

namespace fenceline {

void translate(const Job& job);

}  // namespace fenceline
