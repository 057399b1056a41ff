// The order that ordinary files give processes. One that looks at a name comes after those who have
// made or removed it, and one that reads a file after those who have written to it.
#pragma once

#include <sys/types.h>

namespace fenceline {

// These take the result of the transfer, and give it back.
ssize_t note_file_read(int descriptor, ssize_t result);
ssize_t note_file_written(int descriptor, ssize_t result);

}  // namespace fenceline
