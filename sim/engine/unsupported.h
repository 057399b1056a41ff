// Lists all that a program has which cannot be modelled, so that one run shows it all.
#pragma once

#include "sim/model/events.h"

namespace fenceline {

class Machine;

// Reports the constructs other than the one at which the run has stopped. Kernels that the
// program has no way to launch are left out.
void list_unsupported(Machine& machine, const Incident& reached);

}  // namespace fenceline
