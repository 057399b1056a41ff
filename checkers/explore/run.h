// One schedule of the program, in this process.
#pragma once

#include "checkers/explore/messages.h"
#include "checkers/explore/protocol.h"
#include "sim/engine/image.h"

namespace fenceline {

// Attached to a run's machine. Only the run in which a test program starts may check bodies.
struct TestProgram {
  bool runs_by_itself = false;
};

// It must end the process.
using Deliver = std::function<void(RunResult)>;

// Returns at once. The calling thread is then the run's first host thread.
void start_run(Image& image, RunRequest request, Deliver deliver);

// The same in a process made for this schedule, which gives the program these standard streams and
// sends the result to the socket.
void start_run_for(int socket, const Streams& streams, Image& image, RunRequest request);

}  // namespace fenceline
