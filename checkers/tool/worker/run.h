// One schedule of the program, in this process.
#pragma once

#include "checkers/tool/worker/messages.h"
#include "checkers/tool/worker/protocol.h"
#include "sim/runtime/program.h"

namespace fenceline {

// Part of a process's state. Only the run in which a test program starts may check bodies.
struct TestProgram {
  bool runs_by_itself = false;
};

// It must end the process.
using Deliver = std::function<void(RunResult)>;

// Returns at once, in each rank. The calling thread is then that one's first host thread. `deliver`
// may write to the socket.
void start_run(LoadedProgram& program, RunRequest request, Deliver deliver, int socket = -1);

// The same in a process made for this schedule, which gives the program these standard streams and
// sends the result to the socket.
void start_run_for(int socket, const Streams& streams, LoadedProgram& program, RunRequest request);

}  // namespace fenceline
