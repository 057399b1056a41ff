#include "checkers/explore/illustrate.h"

#include "checkers/explore/interrupt.h"

namespace fenceline {

void illustrate(Runner& runner, const MachineOptions& machine, Illustrations wanted,
                CheckResult& result) {
  Report& report = result.report;
  std::map<uint64_t, RunRequest> requests;
  std::optional<uint64_t> first;
  for (const Finding& finding : report.findings) {
    if (severity_of(finding.kind) == Severity::kInconclusive) continue;
    if (!first) first = finding.schedule;
    if (wanted.findings || (wanted.history && finding.schedule == first))
      requests[finding.schedule].draw.push_back(finding.key);
  }
  if (wanted.history && (first || (result.schedules.contains(0) && !report.interrupted)))
    requests[first.value_or(0)].history = true;

  const Overtime overtime;
  for (auto& [index, request] : requests) {
    request.machine = machine;
    request.schedule = result.schedules.at(index);
    request.detail = Detail::kCauses;
    std::optional<RunResult> rerun = runner.run(request);
    if (!rerun) return;
    if (request.history) report.history = std::move(rerun->history);
    for (Finding& finding : report.findings) {
      const auto drawn = std::ranges::find(rerun->findings, finding.key, &Finding::key);
      if (finding.schedule == index && drawn != rerun->findings.end())
        finding.diagram = std::move(drawn->diagram);
    }
  }
}

}  // namespace fenceline
