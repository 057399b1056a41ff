#include "checkers/explore/exploration.h"

#include "sim/schedule/exhaustive.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

constexpr uint64_t kDefaultSchedules = 64;
constexpr uint64_t kDefaultExhaustiveSchedules = 20'000;
// By default, a program gets about this many accesses and loop iterations over all its schedules.
constexpr uint64_t kWorkBudget = 400'000'000;

}  // namespace

Exploration::Exploration(Runner& runner, const CheckOptions& options, Version version)
    : runner_(runner), options_(options), version_(std::move(version)), machine_(options.machine) {
  machine_.overrides = version_.changes;
}

void Exploration::run() {
  if (options_.only && as_written()) {
    if (auto result = runner_.run(request(*options_.only, false)))
      take(*options_.only, std::move(*result), 1);
  } else if (options_.exhaustive) {
    search();
  } else {
    sample();
  }
}

// Runs each schedule that first found a race again, this time keeping a trace.
void Exploration::explain() {
  std::vector<uint64_t> racy;
  for (const Finding& finding : collection.distinct()) {
    if (finding.kind == Kind::kRace && std::ranges::count(racy, finding.schedule) == 0)
      racy.push_back(finding.schedule);
  }
  const auto make = [&](uint64_t i) {
    return RunRequest{machine_, kept.at(racy[i]), Detail::kCauses};
  };
  runner_.run_all(0, racy.size(), make, [&](uint64_t i, RunResult result) {
    options_.progress("explaining", i + 1, racy.size());
    for (Finding& explained : result.findings) {
      const auto brief = std::ranges::find(collection.distinct(), explained.key, &Finding::key);
      if (explained.kind != Kind::kRace || brief == collection.distinct().end() ||
          brief->schedule != racy[i])
        continue;
      explained.schedule = racy[i];
      *brief = std::move(explained);
    }
    return true;
  });
  for (Finding& finding : collection.distinct()) runner_.locate_crash(finding);
}

Report Exploration::conclude() const {
  Report report{
      .schedules = count_, .seed = options_.seed, .gpus = machine_.gpus, .exhaustive = finished_};
  collection.conclude(options_.suppressions, report);
  if (reached_exit_ || report.verdict() != Verdict::kClean) return report;
  report.findings.push_back({.kind = Kind::kLimit,
                             .message = "a suppressed finding stops every schedule, so the rest "
                                        "of the program is not checked"});
  return report;
}

RunRequest Exploration::request(Schedule schedule, bool first) const {
  return {.machine = machine_,
          .schedule = std::move(schedule),
          .show_output = first && as_written(),
          .sites = version_.sites};
}

// Returns whether more schedules are worth running: the next would stop at the same limit.
bool Exploration::take(const Schedule& schedule, RunResult result, uint64_t total) {
  const bool go_on = version_.watch(result) && !result.has(Severity::kInconclusive);
  reached_exit_ |= result.reached_exit;
  const size_t before = collection.distinct().size();
  const bool replaces = std::ranges::any_of(
      collection.distinct(), [](const Finding& one) { return !one.follows.empty(); });
  collection.add(std::move(result.findings), count_);
  if (count_ == 0 || replaces || collection.distinct().size() > before) kept[count_] = schedule;
  options_.progress(version_.stage, ++count_, total);
  return go_on;
}

Schedule Exploration::seeded(uint64_t index, uint64_t expected_steps) const {
  return schedule_of(schedule_at(index, options_.seed, options_.strategy), expected_steps);
}

// The first schedule runs alone: it shows the program's output, and measures its length.
void Exploration::sample() {
  std::optional<RunResult> first = runner_.run(request(seeded(0, 0), true));
  if (!first) return;
  const uint64_t steps = first->steps;
  uint64_t total = options_.schedules;
  if (total == 0) {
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
  for (uint64_t runs = 0; script; ++runs) {
    if (runs == limit) return;
    std::optional<RunResult> result = runner_.run(request({.script = *script}, runs == 0));
    if (!result) return;
    const std::vector<RecordedStep> recording = std::move(result->recording);
    const bool incomplete = result->recording_incomplete;
    if (!result->abandoned && !take({.script = script_of(recording)}, std::move(*result), 0))
      return;
    if (incomplete) return;
    script = search.advance(recording);
  }
  finished_ = true;
}

}  // namespace fenceline
