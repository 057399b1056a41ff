// Lists all that a program has which cannot be modelled, so that one run shows it all.
#pragma once

#include "sim/engine/gpu/image.h"
#include "sim/model/observer.h"

namespace fenceline {

// Reports the constructs other than the one at which the run has stopped. Kernels that the
// program has no way to launch are left out: those that are neither in `launchable` nor named by
// its host code.
void list_unsupported(const Image& image, std::set<std::string> launchable, SiteId reached,
                      std::string_view reached_call, Observer& observer);

}  // namespace fenceline
