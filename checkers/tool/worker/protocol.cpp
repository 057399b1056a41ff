#include "checkers/tool/worker/protocol.h"

#include <csignal>
#include <cstring>

#include "sim/support/system_limit.h"

namespace fenceline {

Schedule default_schedule() { return {std::string(policy_names().front())}; }

Schedule schedule_of(const SeededSchedule& seeded, uint64_t expected_steps) {
  return {std::string(seeded.policy), seeded.seed, seeded.variant, expected_steps};
}

bool RunResult::has(Severity severity) const {
  return std::ranges::any_of(findings,
                             [&](const Finding& one) { return one.severity() == severity; });
}

bool RunResult::has(Kind kind) const {
  return std::ranges::count(findings, kind, &Finding::kind) != 0;
}

const Finding* RunResult::limit() const {
  const auto found = std::ranges::find(findings, Kind::kLimit, &Finding::kind);
  return found == findings.end() ? nullptr : &*found;
}

RunResult lost_run(std::string why) {
  return {{Finding{.kind = Kind::kLimit,
                   .message = std::move(why),
                   .key = {Kind::kLimit, FindingKey::Variant::kLostRun}}}};
}

bool is_lost(const RunResult& result) {
  return std::ranges::any_of(result.findings, [](const Finding& one) {
    return one.key.variant == FindingKey::Variant::kLostRun;
  });
}

RunResult dead_run(int signal) {
  if (const auto seconds = system_limit(RLIMIT_CPU);
      seconds && (signal == SIGKILL || signal == SIGXCPU))
    return lost_run("a schedule was killed, most likely at the limit of " +
                    std::to_string(*seconds) + " s of processor time that ulimit -t sets");
  if (signal == SIGKILL)
    return lost_run(
        "a schedule was killed, most likely for lack of memory; a lower --max-memory shows where");
  if (signal != 0)
    return lost_run(std::string("a schedule was ended by a signal: ") + strsignal(signal));
  return lost_run("a schedule ended in a way that Fenceline does not follow");
}

}  // namespace fenceline
