// What mpirun, torchrun and srun tell a process.
#pragma once

#include <string>

namespace fenceline::device::detail {

// The same in all processes of one launch, and in no other of this machine's.
std::string name_of_job();

}  // namespace fenceline::device::detail
