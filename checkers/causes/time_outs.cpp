#include "checkers/causes/time_outs.h"

#include "checkers/causes/conclusion.h"

namespace fenceline {

bool diagnose_time_out(const Findings& findings, const Trace& trace, const Race& race,
                       Finding& finding) {
  if (!trace.give_up) return false;
  const Moment& wait = *trace.give_up;
  const auto follows = [&](const RacingAccess& access) {
    const Moment moment = trace.moment(access.where, access.time);
    return moment.group() == wait.group() ? moment.time >= wait.time
                                          : trace.happens_before(wait, moment);
  };
  if (!follows(race.earlier) && !follows(race.later)) return false;
  finding.locations.push_back(
      findings.at(roles::kWait, wait.where, "gives up, because a peer is late", wait.time));
  finding.locations.back().culprit = true;
  finding.faults.push_back(findings.fault_at(Fault::Type::kTimeOut, wait.where.site));
  Conclusion(findings, race, finding)
      .draw(
          {"timed-out", "a wait gives up, and the program goes on as if it had not"},
          "when the wait gives up, leave the data alone, or make the program fail: trap, or set an"
          " error that the host turns into its exit status");
  return true;
}

}  // namespace fenceline
