#include "checkers/tool/explore/deadlocks.h"

#include <algorithm>

namespace fenceline {

void explain_deadlock(Runner& runner, const MachineOptions& machine, const Schedule& schedule,
                      Finding& finding) {
  for (const Probe probe : {Probe::kHostsToo, Probe::kRelease}) {
    if (finding.cause != causes::kUnexplained && finding.cause != causes::kWriterFinished) return;
    RunRequest request{machine, schedule};
    request.machine.probe = probe;
    std::optional<RunResult> rerun = runner.run(request);
    if (!rerun) return;
    const auto explained = std::ranges::find(rerun->findings, finding.key, &Finding::key);

    if (explained == rerun->findings.end() || rerun->stopped) return;
    finding.cause = std::move(explained->cause);
    finding.message = std::move(explained->message);
    finding.locations = std::move(explained->locations);
    finding.notes = std::move(explained->notes);
    finding.fixes = std::move(explained->fixes);
    // The second probe relies on the first having tried everything.
    if (rerun->too_large) return;
  }
}

}  // namespace fenceline
