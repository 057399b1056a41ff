// Mistakes with buffers that HIP does not notice, and so gives no error code for.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// Ends the run if the bytes are ordinary host memory that has been freed, or leave their
// allocation. Returns that allocation, if it is known.
std::shared_ptr<const HostAllocation> check_host_buffer(Process& process, std::string_view call,
                                                        uintptr_t address, uint64_t size,
                                                        std::string_view role);

// Reports a copy whose source and destination share some bytes, unless they are the same.
void check_overlap(const Call& call, const Copy& copy);

}  // namespace fenceline::hip
