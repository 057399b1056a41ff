// A rendezvous of one machine's processes.
#pragma once

#include "rendezvous.h"

namespace fenceline::device::detail {

// Waits for all of them to come under that name, and throws if one has not in time.
std::unique_ptr<Rendezvous> meet_processes(const std::string& name, int rank, int ranks,
                                           std::chrono::seconds patience);

}  // namespace fenceline::device::detail
