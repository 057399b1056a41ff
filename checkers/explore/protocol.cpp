#include "checkers/explore/protocol.h"

#include <csignal>
#include <cstring>

#include "checkers/explore/finding_json.h"
#include "sim/engine/packing.h"

namespace fenceline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SyncForm, order, failure_order, scope)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SyncSite, id, op, form, call, fixed, stack, ordinal)

namespace {

using nlohmann::json;

constexpr const char* kLostKey = "lost";

struct MessageFields {
  template <class T>
  static void list(T& x, const auto& all) {
    if constexpr (kIs<T, Override>) {
      all(x.site, x.order, x.scope, x.failure_order);
    } else if constexpr (kIs<T, MachineOptions>) {
      all(x.gpus, x.compute_units, x.max_iterations, x.max_seconds, x.hardware_queues, x.overrides,
          x.max_threads, x.max_memory, x.max_output, x.tracks_unwritten);
    } else if constexpr (kIs<T, Resource>) {
      all(x.kind, x.id, x.use);
    } else if constexpr (kIs<T, ScriptStep>) {
      all(x.task, x.values);
    } else if constexpr (kIs<T, RecordedStep>) {
      all(x.task, x.ready, x.readied_by, x.footprint, x.values);
    } else if constexpr (kIs<T, Sleeper>) {
      all(x.task, x.footprint);
    } else if constexpr (kIs<T, Schedule>) {
      all(x.policy, x.seed, x.variant, x.expected_steps, x.script.steps, x.script.asleep, x.calm,
          x.give_up.wait, x.give_up.peers_catch_up, x.accepted);
    } else if constexpr (kIs<T, RunRequest>) {
      all(x.machine, x.schedule, x.detail, x.show_output, x.break_at, x.sites, x.draw,
          x.to_terminal, x.history);
    } else {
      all(x.steps, x.work, x.peak_memory, x.reached_exit, x.needs_tracking, x.tracked,
          x.found_by_ms, x.basis, x.bounded_waits, x.shares_queues, x.too_large, x.recording,
          x.recording_incomplete, x.abandoned, x.disturbances);
      rare_fields(x, all);
    }
  }

  // Most results have none of these, which travel as CBOR.
  static void rare_fields(const RunResult& x, const auto& all) {
    const bool none =
        x.findings.empty() && x.coverage.empty() && x.executed.empty() && x.history.marks.empty();
    const std::vector<uint8_t> bytes =
        none ? std::vector<uint8_t>()
             : json::to_cbor(json::array({x.findings, x.coverage, x.executed, x.history}));
    all(bytes);
  }
  static void rare_fields(RunResult& x, const auto& all) {
    std::vector<uint8_t> bytes;
    all(bytes);
    if (bytes.empty()) return;
    const json fields = json::from_cbor(bytes);
    fields.at(0).get_to(x.findings);
    fields.at(1).get_to(x.coverage);
    fields.at(2).get_to(x.executed);
    fields.at(3).get_to(x.history);
  }
};

}  // namespace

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
  return {{Finding{.kind = Kind::kLimit, .message = std::move(why), .key = kLostKey}}};
}

bool is_lost(const RunResult& result) {
  return std::ranges::count(result.findings, kLostKey, &Finding::key) != 0;
}

RunResult dead_run(int signal) {
  if (signal == SIGKILL)
    return lost_run(
        "a schedule was killed, most likely for lack of memory; a lower --max-memory shows where");
  if (signal != 0)
    return lost_run(std::string("a schedule was ended by a signal: ") + strsignal(signal));
  return lost_run("a schedule ended in a way that Fenceline does not follow, such as exec");
}

std::vector<uint8_t> encode(const RunRequest& request) { return pack<MessageFields>(request); }
std::vector<uint8_t> encode(const RunResult& result) { return pack<MessageFields>(result); }

RunRequest decode_request(const std::vector<uint8_t>& bytes) {
  return unpack<MessageFields, RunRequest>(bytes);
}
RunResult decode_result(const std::vector<uint8_t>& bytes) {
  return unpack<MessageFields, RunResult>(bytes);
}

}  // namespace fenceline
