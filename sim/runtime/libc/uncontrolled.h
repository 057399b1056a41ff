// Threads and processes that the scheduler does not control. Nothing that they do is checked, so
// a run that starts one is refused.
#pragma once

namespace fenceline {

class Process;

// At the end of a run: refuses it if one has been started in a way that the runtime did not see.
void require_control(Process& process);

}  // namespace fenceline
