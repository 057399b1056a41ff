// What sysfs says of the simulated GPUs, which libraries read to place their threads.
#pragma once

namespace fenceline {

// A descriptor for the file's text, or -1 for any other path.
int open_pci_file(const char* path);

}  // namespace fenceline
