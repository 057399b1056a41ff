// Requests and results as bytes.
#include "checkers/tool/worker/protocol.h"
#include "sim/support/packing.h"

namespace fenceline {
namespace {

struct MessageFields {
  template <class T>
  static void list(T& x, const auto& all) {
    if constexpr (kIs<T, RunRequest>) {
      all(x.machine, x.schedule, x.detail, x.show_output, x.break_at, x.sites, x.draw,
          x.to_terminal, x.history, x.explains_races);
    } else if constexpr (kIs<T, RunResult>) {
      all(x.findings, x.explained, x.steps, x.work, x.reached_exit, x.livelocked, x.needs_tracking,
          x.has_new_code, x.doubt, x.wave_code_starts, x.tracked, x.speaks_for_all, x.screen,
          x.found_by_ms, x.stopped, x.basis, x.bounded_waits, x.shares_queues, x.uses_names,
          x.output, x.too_large, x.recording, x.recording_incomplete, x.abandoned, x.disturbances,
          x.peak_memory, x.coverage, x.executed, x.history);
    } else if constexpr (kIs<T, MachineOptions>) {
      all(x.gpus, x.compute_units, x.max_iterations, x.max_seconds, x.hardware_queues, x.overrides,
          x.max_threads, x.max_memory, x.max_output, x.tracks_unwritten, x.garbage_seed, x.give_up,
          x.probe, x.ranks, x.screen, x.judge, x.stale);
    } else if constexpr (kIs<T, ScreenOptions>) {
      all(x.is_on, x.expects_races, x.least_work, x.settles_races, x.pins, x.uses_wave_code,
          x.fewest_lanes, x.in_lane_code, x.claimed, x.skipped);
    } else if constexpr (kIs<T, ScreenDoubt>) {
      all(x.memory, x.kind, x.pins);
    } else if constexpr (kIs<T, Pin>) {
      all(x.first, x.last);
    } else if constexpr (kIs<T, Override>) {
      all(x.site, x.order, x.scope, x.failure_order);
    } else if constexpr (kIs<T, StaleRead>) {
      all(x.write, x.read, x.wave, x.time);
    } else if constexpr (kIs<T, GiveUp>) {
      all(x.wait, x.peers_catch_up);
    } else if constexpr (kIs<T, Schedule>) {
      all(x.policy, x.seed, x.variant, x.expected_steps, x.script, x.unpreempted, x.give_up,
          x.accepted, x.patience_ms);
    } else if constexpr (kIs<T, Script>) {
      all(x.steps, x.asleep);
    } else if constexpr (kIs<T, ScriptStep>) {
      all(x.task, x.values);
    } else if constexpr (kIs<T, Sleeper>) {
      all(x.task, x.footprint);
    } else if constexpr (kIs<T, RecordedStep>) {
      all(x.task, x.ready, x.readied_by, x.footprint, x.values);
    } else if constexpr (kIs<T, Resource>) {
      all(x.kind, x.id, x.use);
    } else if constexpr (kIs<T, SyncSite>) {
      all(x.id, x.op, x.form, x.call, x.fixed, x.stack, x.ordinal);
    } else {
      list_for_finding(x, all);
    }
  }

  template <class T>
  static void list_for_finding(T& x, const auto& all) {
    if constexpr (kIs<T, Finding>) {
      all(x.kind, x.only_warns, x.cause, x.message, x.locations, x.notes, x.hardware, x.fixes,
          x.count, x.key, x.merged_keys, x.faults, x.follows, x.repair, x.changes,
          x.return_addresses, x.steps, x.diagram, x.schedule, x.trial, x.edits, x.diff,
          x.replay_file, x.fuzzed);
    } else if constexpr (kIs<T, HardwareVerdict>) {
      all(x.reason, x.assumptions, x.first, x.second, x.first_writes, x.second_writes, x.stale,
          x.shown);
    } else if constexpr (kIs<T, Change>) {
      all(x.type, x.stack, x.other, x.op, x.order, x.failure_order, x.scope);
    } else if constexpr (kIs<T, Edit>) {
      all(x.file, x.line, x.before, x.removed, x.text);
    } else if constexpr (kIs<T, FindingKey>) {
      all(x.kind, x.variant, x.first, x.second, x.construct);
    } else if constexpr (kIs<T, Fault>) {
      all(x.type, x.lines, x.name, x.numbers);
    } else if constexpr (kIs<T, SourceLine>) {
      all(x.file, x.line);
    } else if constexpr (kIs<T, Location>) {
      all(x.role, x.stack, x.actor, x.note, x.culprit, x.repair);
    } else if constexpr (kIs<T, Frame>) {
      all(x.file, x.function, x.text, x.line, x.column, x.system, x.library, x.indent);
    } else if constexpr (kIs<T, Actor>) {
      all(x.kind, x.gpu, x.ordinal, x.kernel, x.block, x.thread, x.stream, x.rank, x.origin,
          x.time);
    } else if constexpr (kIs<T, ThreadAt>) {
      all(x.thread, x.site);
    } else if constexpr (kIs<T, ThreadId>) {
      all(x.wave, x.lane);
    } else if constexpr (kIs<T, Diagram>) {
      all(x.marks, x.arrows, x.left_out);
    } else if constexpr (kIs<T, Mark>) {
      all(x.type, x.what, x.named);
    } else if constexpr (kIs<T, Arrow>) {
      all(x.type, x.from, x.to);
    } else if constexpr (kIs<T, RepairTrial>) {
      all(x.result, x.schedules);
    } else {
      all(x.scenario, x.index, x.gpus, x.compute_units, x.hardware_queues, x.parameters,
          x.preemptions, x.stale_values, x.shrunk);
    }
  }
};

}  // namespace

std::vector<uint8_t> encode(const RunRequest& request) { return pack<MessageFields>(request); }
std::vector<uint8_t> encode(const RunResult& result) { return pack<MessageFields>(result); }

RunRequest decode_request(const std::vector<uint8_t>& bytes) {
  return unpack<MessageFields, RunRequest>(bytes);
}

RunResult decode_result(const std::vector<uint8_t>& bytes) {
  return unpack<MessageFields, RunResult>(bytes);
}

}  // namespace fenceline
