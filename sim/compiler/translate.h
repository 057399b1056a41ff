// From IR, as clang or Triton emits it, to one native object.
#pragma once

#include "sim/compiler/driver/translation.h"

namespace fenceline {

void translate(const Translation& translation);

}  // namespace fenceline
