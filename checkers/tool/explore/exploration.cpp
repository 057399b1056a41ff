#include "checkers/tool/explore/exploration.h"

#include "checkers/tool/explore/deadlocks.h"
#include "checkers/tool/worker/interrupt.h"
#include "sim/schedule/exhaustive.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

constexpr uint64_t kDefaultSchedules = 64;
constexpr uint64_t kDefaultExhaustiveSchedules = 20'000;
// By default, a program gets about this many accesses and loop iterations over all its schedules.
constexpr uint64_t kWorkBudget = 400'000'000;
// More are mostly the same bug, with other threads waiting at other lines.
constexpr size_t kMaxDeadlocksExplained = 8;
// A rerun keeps a trace.
constexpr uint64_t kRerunSlowdown = 5;
constexpr uint64_t kRerunStartMs = 1000;
constexpr size_t kMaxStaleRuns = 4;
constexpr uint64_t kLeastStaleIterations = 1'000'000;

bool has_failed(const RunResult& result) {
  return !result.reached_exit || result.has(Kind::kProgramFailed);
}

}  // namespace

Exploration::Exploration(Runner& runner, const CheckOptions& options, Version version)
    : runner_(runner), options_(options), version_(std::move(version)), machine_(options.machine) {
  machine_.overrides = version_.changes;
}

void Exploration::run() {
  if (options_.only && as_written()) {
    if (auto result = runner_.run(request(*options_.only, false)))
      take(*options_.only, std::move(*result), 1);
    return;
  }
  if (options_.exhaustive) {
    search();
  } else {
    sample();
  }
  give_up_waits();
  if (!as_written()) return;
  look_for_leftovers();
  if (std::optional<Finding> differs = outputs_.finding())
    collection.add({*differs}, differs->schedule);
}

void Exploration::take_causes(uint64_t schedule, std::vector<Finding> explained, bool ended_badly) {
  for (Finding& finding : explained) {
    const auto brief = std::ranges::find(collection.distinct(), finding.key, &Finding::key);
    if (finding.kind != Kind::kRace || brief == collection.distinct().end() ||
        brief->schedule != schedule)
      continue;
    finding.schedule = schedule;
    if (finding.hardware && brief->hardware) finding.hardware->join(*brief->hardware);
    if (finding.hardware && ended_badly) finding.hardware->stale.reset();
    *brief = std::move(finding);
  }
}

// Runs each schedule that first found a race again, unless it has kept a trace already.
void Exploration::explain() {
  std::vector<uint64_t> racy;
  for (const Finding& finding : collection.distinct()) {
    if (finding.kind == Kind::kRace && std::ranges::count(racy, finding.schedule) == 0 &&
        (finding.schedule != 0 || first_explained_.empty()))
      racy.push_back(finding.schedule);
  }
  take_causes(0, std::exchange(first_explained_, {}), first_ended_badly_);
  const auto make = [&](uint64_t i) {
    return RunRequest{machine_, kept.at(racy[i]), Detail::kCauses};
  };
  runner_.run_all(0, racy.size(), make, [&](uint64_t i, RunResult result) {
    options_.progress("explaining", i + 1, racy.size());
    const bool ended_badly = has_failed(result);
    take_causes(racy[i], std::move(result.findings), ended_badly);
    return true;
  });
  size_t deadlocks = 0;
  for (Finding& finding : collection.distinct()) {
    runner_.locate_crash(finding);
    if (finding.kind == Kind::kDeadlock && ++deadlocks <= kMaxDeadlocksExplained)
      explain_deadlock(runner_, machine_, kept.at(finding.schedule), finding);
  }
}

void Exploration::deliver_stale_values() {
  size_t runs = 0;
  for (Finding& finding : collection.distinct()) {
    if (!finding.hardware || !finding.hardware->stale || stopped_ || ++runs > kMaxStaleRuns)
      continue;
    RunRequest stale{machine_, kept.at(finding.schedule)};
    stale.machine.stale = finding.hardware->stale;
    // The old value may make a loop endless.
    const uint64_t enough = kLeastStaleIterations + 2 * most_work_;
    if (machine_.max_iterations == 0 || machine_.max_iterations > enough)
      stale.machine.max_iterations = enough;
    stale.machine.screen = {.is_on = false, .expects_races = true};
    const std::optional<RunResult> result = runner_.run(stale);
    if (!result || result->stopped || result->has(Severity::kInconclusive)) continue;
    using enum HardwareVerdict::Shown;
    finding.hardware->shown = has_failed(*result) ? kProgramFails : kProgramPasses;
  }
}

Report Exploration::conclude() const {
  Report report{.schedules = count_,
                .seed = options_.seed,
                .gpus = machine_.gpus,
                .judge = machine_.judge,
                .basis = basis_,
                .exhaustive = finished_,
                .speaks_for_all = speaks_for_all_};
  if (count_ == 0) report.basis.reset();
  collection.conclude(options_.accepted, report);
  if (reached_exit_ || stopped_ || report.verdict() != Verdict::kClean) return report;
  report.findings.push_back({.kind = Kind::kLimit,
                             .message = "a suppressed finding stops every schedule, so the rest "
                                        "of the program is not checked"});
  return report;
}

RunRequest Exploration::request(Schedule schedule, bool first) const {
  schedule.accepted = options_.accepted.repairs;
  return {.machine = machine_,
          .schedule = std::move(schedule),
          .show_output = first && as_written() && options_.accepted.repairs.empty(),
          .sites = version_.sites,
          // A trace is slow, and only a rerun for it does not count towards the time limit.
          .explains_races = first && as_written() && !has_time_limit()};
}

// Returns whether more schedules are worth running: the next would stop at the same limit, or take
// as long to end in the same livelock.
bool Exploration::take(Schedule schedule, RunResult result, uint64_t total) {
  goes_on_ = version_.watch(result) && !result.has(Severity::kInconclusive) &&
             (!result.livelocked || !options_.accepted.rules.empty());
  reached_exit_ |= result.reached_exit && schedule.give_up.wait == 0;
  stopped_ |= result.stopped;
  most_work_ = std::max(most_work_, result.work);
  // The others are likely to read the same unwritten bytes, and to raise the same doubts.
  if (count_ == 0) {
    machine_.tracks_unwritten = result.tracked;
    machine_.screen = result.screen;
    machine_.screen.pins.clear();
    first_explained_ = std::move(result.explained);
    first_ended_badly_ = has_failed(result);
  }
  schedule.accepted = options_.accepted.repairs;
  if (result.stopped) schedule.patience_ms = kRerunSlowdown * result.found_by_ms + kRerunStartMs;
  if (schedule.give_up.wait == 0) {
    give_ups_.note(schedule, result);
    compare_with_first(schedule, result);
  }
  collection.add(std::move(result.findings), count_);
  if (count_ == 0 || std::ranges::count(collection.distinct(), count_, &Finding::schedule) != 0)
    kept[count_] = schedule;
  options_.progress(version_.stage, ++count_, total);
  return goes_on_;
}

void Exploration::compare_with_first(const Schedule& schedule, const RunResult& result) {
  basis_ = {std::max(basis_.launches, result.basis.launches),
            std::max(basis_.kernels, result.basis.kernels),
            std::max(basis_.gpus, result.basis.gpus)};
  const Outcome own{result.basis.kernels, result.has(Kind::kProgramFailed)};
  if (count_ == 0) first_ = own;
  if (own.failed && !first_.failed && !first_to_fail_) first_to_fail_ = schedule;
  if (!result.reached_exit) return;
  ran_fewer_kernels_ |= own.kernels < first_.kernels;
  if (outputs_.add(count_, result.output)) kept[count_] = schedule;
}

// A schedule is deterministic, so one that comes out differently now has met something outside the
// program.
void Exploration::look_for_leftovers() {
  if (!ran_fewer_kernels_ && !first_to_fail_) return;
  const auto rerun = [&](const Schedule& schedule) -> std::optional<Outcome> {
    const std::optional<RunResult> result = runner_.run(request(schedule, false));
    if (!result || result->stopped) return std::nullopt;
    return Outcome{result->basis.kernels, result->has(Kind::kProgramFailed)};
  };
  const std::optional<Outcome> first = rerun(kept.at(0));
  if (!first) return;
  if (first->kernels < first_.kernels && !first->failed) {
    collection.add(
        {{.kind = Kind::kLimit,
          .cause = "leftovers",
          .message =
              "later schedules skipped kernels that the first one ran, because of a file or other"
              " state that an earlier schedule left behind",
          .fixes =
              {"remove what it left, and make the program start afresh each time that it runs"},
          .key = {Kind::kLimit, FindingKey::Variant::kLeftovers}}},
        0);
  }
  if (!first_to_fail_) return;
  const char* note =
      "the first schedule passed, and fails when it is run again: this comes from a file or other"
      " state that an earlier schedule left behind";
  if (!first->failed) {
    if (rerun(*first_to_fail_).value_or(Outcome{.failed = true}).failed) return;
    note =
        "it passes when it is run again by itself: this comes from a file or other state that "
        "another"
        " schedule left behind or was using; --jobs 1 runs one at a time";
  }
  for (Finding& finding : collection.distinct()) {
    if (finding.kind != Kind::kProgramFailed) continue;
    finding.cause = "leftovers";
    finding.notes.emplace_back(note);
  }
}

void Exploration::give_up_waits() {
  if (!goes_on_ || interrupted()) return;
  std::vector<Schedule> planned = give_ups_.planned();
  if (options_.schedules != 0 && planned.size() > options_.schedules) {
    std::erase_if(planned, [](const Schedule& one) { return !one.give_up.peers_catch_up; });
    planned.resize(std::min<size_t>(planned.size(), options_.schedules));
  }
  const uint64_t total = count_ + planned.size();
  runner_.run_all(
      0, planned.size(), [&](uint64_t index) { return request(planned[index], false); },
      [&](uint64_t index, RunResult result) {
        return take(planned[index], std::move(result), total);
      });
}

Schedule Exploration::seeded(uint64_t index, uint64_t expected_steps) const {
  return schedule_of(schedule_at(index, options_.seed, options_.strategy), expected_steps);
}

// The first schedule runs alone: it shows the program's output, and measures its length.
void Exploration::sample() {
  runner_.prepare_for((options_.schedules != 0 ? options_.schedules : kDefaultSchedules) - 1);
  std::optional<RunResult> first = runner_.run(request(seeded(0, 0), true));
  if (!first) return;
  const uint64_t steps = first->steps;
  uint64_t total = options_.schedules;
  speaks_for_all_ = total == 0 && first->speaks_for_all;
  if (speaks_for_all_) {
    total = 1;
  } else if (total == 0) {
    total = std::clamp<uint64_t>(kWorkBudget / (first->work + 1), policy_names().size(),
                                 kDefaultSchedules);
  }
  if (!take(seeded(0, 0), std::move(*first), total)) return;
  runner_.run_all(
      1, total, [&](uint64_t index) { return request(seeded(index, steps), false); },
      [&](uint64_t index, RunResult result) {
        return take(seeded(index, steps), std::move(result), total);
      });
}

void Exploration::search() {
  const uint64_t limit = options_.schedules != 0 ? options_.schedules : kDefaultExhaustiveSchedules;
  ExhaustiveSearch search;
  std::optional<Script> script = Script{};
  finished_ = false;
  bool shares_queues = false;
  for (uint64_t runs = 0; script; ++runs) {
    if (runs == limit) return;
    std::optional<RunResult> result = runner_.run(request({.script = *script}, runs == 0));
    if (!result) return;
    const std::vector<RecordedStep> recording = std::move(result->recording);
    const bool incomplete = result->recording_incomplete || result->stopped;
    shares_queues |= result->shares_queues;
    if (!result->abandoned && !take({.script = script_of(recording)}, std::move(*result), 0))
      return;
    if (incomplete) return;
    script = search.advance(recording);
  }
  // The search gives each stream a hardware queue of its own. The first of each strategy does not.
  for (uint64_t index = 0; shares_queues && index < policy_names().size(); ++index) {
    std::optional<RunResult> result = runner_.run(request(seeded(index, 0), false));
    if (!result || !take(seeded(index, 0), std::move(*result), 0)) return;
  }
  finished_ = true;
}

}  // namespace fenceline
