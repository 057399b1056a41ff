#include "checkers/tool/explore/illustrate.h"

#include "checkers/tool/worker/interrupt.h"

namespace fenceline {
namespace {

bool has_picture(const Finding& finding) {
  return finding.severity() != Severity::kInconclusive && finding.kind != Kind::kOutputDiffers;
}

// A run that keeps a trace takes more memory and time, so it can reach a limit that the check did
// not. Returns that limit's message, or nothing.
std::string new_limit(const RunResult& rerun, const Report& report) {
  const Finding* limit = rerun.limit();
  const bool is_new =
      limit && std::ranges::count(report.findings, limit->message, &Finding::message) == 0;
  return is_new ? limit->message : "";
}

}  // namespace

void illustrate(Runner& runner, const MachineOptions& machine, Illustrations wanted,
                CheckResult& result) {
  Report& report = result.report;
  std::map<uint64_t, RunRequest> requests;
  std::optional<uint64_t> first;
  for (const Finding& finding : report.findings) {
    if (!has_picture(finding)) continue;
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
    const std::string limit = new_limit(*rerun, report);
    if (request.history) {
      report.history = std::move(rerun->history);
      report.history_cut_short = limit;
    }
    for (Finding& finding : report.findings) {
      const auto drawn = std::ranges::find(rerun->findings, finding.key, &Finding::key);
      if (finding.schedule != index || !has_picture(finding)) continue;
      if (drawn != rerun->findings.end()) {
        finding.diagram = std::move(drawn->diagram);
      } else if (wanted.findings) {
        finding.notes.push_back("there is no picture, because in the run for it " +
                                (limit.empty() ? "the finding did not recur" : limit));
      }
    }
  }
}

}  // namespace fenceline
