#include "checkers/explore/check.h"

#include "checkers/explore/interrupt.h"
#include "sim/compiler/symbolize.h"
#include "sim/schedule/exhaustive.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

// By default, a program gets about this many accesses and loop iterations over all its schedules.
constexpr uint64_t kWorkBudget = 400'000'000;
constexpr size_t kMaxTrials = 8;

bool has(const RunResult& result, Severity severity) {
  return std::ranges::any_of(result.findings,
                             [&](const Finding& one) { return severity_of(one.kind) == severity; });
}

// The schedules of one version of the program: as written, or with a repair.
class Exploration {
 public:
  Exploration(Pool& pool, const CheckOptions& options, MachineOptions machine, bool original)
      : pool_(pool), options_(options), machine_(std::move(machine)), original_(original) {}

  void run() {
    if (options_.only && original_) {
      if (auto result = pool_.run(request(*options_.only, false)))
        take(*options_.only, std::move(*result), 1);
    } else if (options_.exhaustive) {
      search();
    } else {
      sample();
    }
  }

  // Runs each schedule that first found a race again, this time keeping a trace.
  void explain() {
    std::vector<uint64_t> racy;
    for (const Finding& finding : collection.distinct()) {
      if (finding.kind == Kind::kRace && std::ranges::count(racy, finding.schedule) == 0)
        racy.push_back(finding.schedule);
    }
    const auto make = [&](uint64_t i) {
      return RunRequest{machine_, kept.at(racy[i]), Detail::kCauses};
    };
    pool_.run_all(0, racy.size(), make, [&](uint64_t i, RunResult result) {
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
  }

  void conclude(Report& report) const {
    collection.conclude(options_.suppressions, report);
    if (reached_exit_ || report.verdict() != Verdict::kClean) return;
    report.findings.push_back({.kind = Kind::kLimit,
                               .message = "a suppressed finding stops every schedule, so the rest "
                                          "of the program is not checked"});
  }

  Collection collection;
  std::map<uint64_t, Schedule> kept;
  uint64_t count = 0;
  std::optional<bool> finished;

 private:
  RunRequest request(Schedule schedule, bool first) const {
    return {machine_, std::move(schedule), Detail::kBrief, first && original_};
  }

  // Returns whether more schedules are worth running: the next would stop at the same limit.
  bool take(const Schedule& schedule, RunResult result, uint64_t total) {
    const bool conclusive = !has(result, Severity::kInconclusive);
    reached_exit_ |= result.reached_exit;
    const size_t before = collection.distinct().size();
    const bool replaces = std::ranges::any_of(
        collection.distinct(), [](const Finding& one) { return !one.follows.empty(); });
    collection.add(std::move(result.findings), count);
    if (replaces || collection.distinct().size() > before) kept[count] = schedule;
    options_.progress(original_ ? "checking" : "trying a fix", ++count, total);
    return conclusive;
  }

  Schedule seeded(uint64_t index, uint64_t expected_steps) const {
    const SeededSchedule schedule = schedule_at(index, options_.seed, options_.strategy);
    return {std::string(schedule.policy), schedule.seed, schedule.variant, expected_steps};
  }

  // The first schedule runs alone: it shows the program's output, and measures its length.
  void sample() {
    std::optional<RunResult> first = pool_.run(request(seeded(0, 0), true));
    if (!first) return;
    const uint64_t steps = first->steps;
    uint64_t total = options_.schedules;
    if (total == 0) {
      total = std::clamp<uint64_t>(kWorkBudget / (first->work + 1), policy_names().size(),
                                   CheckOptions::kDefaultSchedules);
    }
    if (!take(seeded(0, 0), std::move(*first), total)) return;
    pool_.run_all(
        1, total, [&](uint64_t index) { return request(seeded(index, steps), false); },
        [&](uint64_t index, RunResult result) {
          return take(seeded(index, steps), std::move(result), total);
        });
  }

  void search() {
    const uint64_t limit =
        options_.schedules != 0 ? options_.schedules : CheckOptions::kDefaultExhaustiveSchedules;
    ExhaustiveSearch search;
    std::optional<Script> script = Script{};
    finished = false;
    for (uint64_t runs = 0; script; ++runs) {
      if (runs == limit) return;
      std::optional<RunResult> result = pool_.run(request({.script = *script}, runs == 0));
      if (!result) return;
      const std::vector<RecordedStep> recording = std::move(result->recording);
      const bool incomplete = result->recording_incomplete;
      if (!result->abandoned && !take({.script = script_of(recording)}, std::move(*result), 0))
        return;
      if (incomplete) return;
      script = search.advance(recording);
    }
    finished = true;
  }

  Pool& pool_;
  const CheckOptions& options_;
  MachineOptions machine_;
  bool original_;
  bool reached_exit_ = false;
};

std::optional<RepairTrial> try_repair(Pool& pool, const CheckOptions& options,
                                      const Finding& finding) {
  MachineOptions machine = options.machine;
  machine.overrides = finding.repair;
  Exploration trial(pool, options, machine, false);
  trial.run();
  if (!options.suppressions.empty()) trial.explain();  // They may name a signal or a wait.
  if (interrupted()) return std::nullopt;

  Report report{.schedules = trial.count, .exhaustive = trial.finished};
  trial.conclude(report);
  const std::set<std::string> keys = keys_of(finding);
  if (std::ranges::any_of(trial.collection.distinct(),
                          [&](const Finding& one) { return keys.contains(one.key); })) {
    return RepairTrial{RepairTrial::Result::kStillThere, trial.count};
  }
  const bool clean = report.verdict() == Verdict::kClean;
  return RepairTrial{clean ? RepairTrial::Result::kClean : RepairTrial::Result::kOtherFindings,
                     trial.count};
}

}  // namespace

void locate_crash(const Subject& subject, Finding& finding) {
  if (finding.return_addresses.empty()) return;
  finding.locations.back().stack = symbolize(subject.executable(), finding.return_addresses);
}

CheckResult check(const Subject& subject, const CheckOptions& options) {
  Pool pool(subject, options.jobs);
  Exploration exploration(pool, options, options.machine, true);
  exploration.run();
  Report report{.schedules = exploration.count,
                .seed = options.seed,
                .gpus = options.machine.gpus,
                .exhaustive = exploration.finished};
  // What has been found is explained even after an interrupt; a second one skips that.
  report.interrupted = acknowledge_interrupt();
  exploration.explain();
  for (Finding& finding : exploration.collection.distinct()) locate_crash(subject, finding);
  exploration.conclude(report);

  size_t trials = 0;
  for (Finding& finding : report.findings) {
    if (finding.repair.empty() || report.interrupted || ++trials > kMaxTrials) continue;
    finding.trial = try_repair(pool, options, finding);
  }
  return {std::move(report), std::move(exploration.kept)};
}

}  // namespace fenceline
