#include "checkers/tool/fuzz/campaign.h"

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <chrono>

#include "checkers/tool/fuzz/merge.h"
#include "checkers/tool/fuzz/shrink.h"
#include "checkers/tool/worker/pool.h"

namespace fenceline::fuzz {
namespace {

// So many cases may be under way for each job, so that a slow one holds up no other.
constexpr size_t kCasesPerJob = 64;
constexpr std::chrono::seconds kBetweenSaves{2};

using Time = std::chrono::steady_clock;

struct Attempt {
  size_t space = 0;
  uint64_t index = 0;
  Case one;
  std::optional<Case> too_large;    // As it was generated, if that reached a limit.
  std::optional<RunResult> result;  // Empty if it did not run to its end.
  Acceptance accepted;
};

// Takes every large number half of the way back to its default, or else halves the GPUs down to
// two. Returns whether anything has changed.
bool reduce(const Space& space, Case& one) {
  const std::vector<int> before = one.values;
  for (size_t i = Space::kFirstParameter; i < one.values.size(); ++i) {
    const Dimension& dimension = space.dimensions[i];
    if (!dimension.choices.empty() || one.values[i] < dimension.fallback) continue;
    one.values[i] =
        static_cast<int>(dimension.fallback + (int64_t{one.values[i]} - dimension.fallback) / 2);
  }
  if (one.values != before) return true;
  int& gpus = one.values[Space::kGpus];
  gpus = std::min(gpus, std::max({gpus / 2, 2, space.dimensions[Space::kGpus].least}));
  return one.values != before;
}

// An error that it has found is worth more than a smaller case that runs to its end.
bool gives_way(const RunResult& result) {
  return result.too_large && !result.has(Severity::kError);
}

class Campaign {
 public:
  Campaign(const Subject& program, const std::vector<Space>& spaces, const CheckOptions& options,
           const Keeper& keeper, Progress& progress)
      : program_(program),
        spaces_(spaces),
        options_(options),
        keeper_(keeper),
        progress_(progress),
        failed_(spaces.size()) {
    for (size_t i = 0; i < spaces.size(); ++i)
      failed_[i] = progress.scenarios[i].failure.has_value();
  }

  void run() {
    save();
    explore();
    // What has been found is shrunk even after an interrupt; a second one skips that.
    const bool cut_short = acknowledge_interrupt();
    save();
    for (size_t i = 0; i < spaces_.size() && !interrupted(); ++i) {
      const std::optional<Finding>& failure = progress_.scenarios[i].failure;
      if (failure && !failure->fuzzed->shrunk && failure->kind != Kind::kLimit) shrink_failure(i);
    }
    progress_.finished = !cut_short && !interrupted();
    save();
  }

 private:
  void explore() {
    const auto jobs = static_cast<int>(options_.jobs);
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, jobs);
    using Mode = tbb::filter_mode;
    tbb::task_arena(jobs).execute([&] {
      tbb::parallel_pipeline(
          kCasesPerJob * jobs,
          tbb::make_filter<void, Attempt>(Mode::serial_in_order, [&](tbb::flow_control& flow) {
            return next(flow);
          }) & tbb::make_filter<Attempt, Attempt>(Mode::parallel, [&](Attempt attempt) {
            return execute(std::move(attempt));
          }) & tbb::make_filter<Attempt, void>(Mode::serial_in_order, [&](const Attempt& attempt) {
            take(attempt);
          }));
    });
  }

  void save() {
    saved_at_ = Time::now();
    progress_.milliseconds =
        std::chrono::duration_cast<std::chrono::milliseconds>(saved_at_ - start_).count();
    keeper_.save_progress(progress_);
  }

  Attempt next(tbb::flow_control& flow) {
    const uint64_t turn = issued_++;
    Attempt attempt{turn % spaces_.size(),
                    turn / spaces_.size() * progress_.share.count + progress_.share.index};
    attempt.one = generate(spaces_[attempt.space], options_.seed, attempt.index);
    const Budget& budget = progress_.budget;
    if (interrupted() ||
        std::ranges::all_of(failed_, [](const auto& failed) { return failed.load(); }) ||
        (budget.seconds != 0 && Time::now() - start_ >= std::chrono::seconds(budget.seconds)) ||
        (budget.cases != 0 && attempt.index >= budget.cases))
      flow.stop();
    return attempt;
  }

  std::optional<RunResult> run_case(const Space& space, const Case& one) const {
    const auto run = [&] {
      return Trial(program_, space, one, options_.machine)
          .run(one.schedule, detail(), SiteListing::kCoverage);
    };
    std::optional<RunResult> result = run();
    // A signal to a whole job may reach the worker before it reaches this process.
    if (result && is_lost(*result)) result = run();
    return result;
  }

  Attempt execute(Attempt attempt) const {
    if (failed_[attempt.space]) return attempt;
    const Space& space = spaces_[attempt.space];
    const Case generated = attempt.one;
    attempt.result = run_case(space, generated);
    Case smaller = generated;
    while (attempt.result && gives_way(*attempt.result) && reduce(space, smaller)) {
      std::optional<RunResult> result = run_case(space, smaller);
      // A refused case checks nothing, so it cannot stand in for one that reached a limit.
      if (result && was_refused(*result)) continue;
      attempt.one = smaller;
      attempt.result = std::move(result);
      attempt.too_large = generated;
    }
    attempt.accepted = options_.accepted;
    try_giving_up(attempt);
    while (attempt.result && attempt.accepted.take_repairs(attempt.result->findings)) {
      attempt.one.schedule.accepted = attempt.accepted.repairs;
      attempt.result = run_case(space, attempt.one);
    }
    try_hangs_on_stated_machine(attempt);
    return attempt;
  }

  // One of the case's waits that have a bound reaches it.
  void try_giving_up(Attempt& attempt) const {
    if (!attempt.result || !attempt.result->findings.empty()) return;
    GiveUps give_ups;
    give_ups.note(attempt.one.schedule, *attempt.result);
    if (give_ups.planned().empty()) return;
    const Case late{attempt.one.values,
                    give_ups.planned()[attempt.index % give_ups.planned().size()]};
    std::optional<RunResult> result = run_case(spaces_[attempt.space], late);
    if (result && !result->has(Severity::kError)) return;
    attempt.one = late;
    attempt.result = std::move(result);
  }

  // A hang that needs fewer queues or compute units than the user has stated is only noted.
  void try_hangs_on_stated_machine(Attempt& attempt) const {
    const auto is_hang = [](const Finding& one) {
      return one.kind == Kind::kLockstepHang || one.kind == Kind::kSharedQueueHang;
    };
    Case stated = attempt.one;
    stated.values[Space::kComputeUnits] = static_cast<int>(options_.machine.compute_units);
    stated.values[Space::kHardwareQueues] = static_cast<int>(options_.machine.hardware_queues);
    if (!attempt.result || stated.values == attempt.one.values ||
        std::ranges::none_of(attempt.result->findings, is_hang))
      return;
    std::optional<RunResult> result = run_case(spaces_[attempt.space], stated);
    if (!result || std::ranges::any_of(result->findings, is_hang)) {
      attempt.one = std::move(stated);
      attempt.result = std::move(result);
      return;
    }
    for (Finding& finding : attempt.result->findings) finding.only_warns |= is_hang(finding);
  }

  // A suppression may name a signal or a wait, and only the search for causes finds those.
  Detail detail() const {
    return options_.accepted.rules.empty() ? Detail::kBrief : Detail::kCauses;
  }

  // After a case that was cut off, none is taken, so that a resumed campaign skips nothing.
  void take(const Attempt& attempt) {
    cut_off_ |= !failed_[attempt.space] && !attempt.result;
    if (cut_off_) return;
    ++progress_.turns;
    if (failed_[attempt.space]) return;
    count(attempt, progress_.scenarios[attempt.space].tally);
    if (failed_[attempt.space] || Time::now() - saved_at_ >= kBetweenSaves) save();
    const uint64_t cases =
        (progress_.budget.cases + progress_.share.count - 1 - progress_.share.index) /
        progress_.share.count;
    options_.progress("fuzzing", progress_.turns, cases * spaces_.size());
  }

  void count(const Attempt& attempt, FuzzTally& tally) {
    if (was_refused(*attempt.result)) {
      ++tally.refused;
      return;
    }
    ++tally.checked;
    if (attempt.too_large)
      tally.too_large.push_back(
          describe(spaces_[attempt.space], *attempt.too_large, attempt.index, {}));
    for (size_t i = 0; i < tally.values.size(); ++i)
      tally.values[i].seen.insert(attempt.one.values[i]);
    for (const auto& [site, reached] : attempt.result->coverage) tally.sites[site] |= reached;

    judge(attempt, tally);
  }

  void judge(const Attempt& attempt, FuzzTally& tally) {
    const Report report =
        report_of_run(attempt.result->findings, attempt.one.values[Space::kGpus], attempt.accepted);
    add_uses(progress_.suppressions, report.suppressions);
    ScenarioProgress& own = progress_.scenarios[attempt.space];
    if (report.findings.empty() || report.findings.front().severity() == Severity::kWarning) {
      own.ran_to_end |= attempt.result->reached_exit;
    } else {
      failed_[attempt.space] = true;
      own.failing_values = attempt.one.values;
      failing_schedules_[attempt.space] = attempt.one.schedule;
      keep(attempt.space, attempt.one, report.findings.front(),
           describe(spaces_[attempt.space], attempt.one, attempt.index,
                    attempt.result->disturbances));
    }
    std::set<Kind> warned;
    for (const Finding& finding : report.findings) {
      if (finding.severity() != Severity::kWarning || !warned.insert(finding.kind).second) continue;
      ++tally.warnings[finding.kind];
      tally.first_warned.try_emplace(finding.kind,
                                     describe(spaces_[attempt.space], attempt.one, attempt.index,
                                              attempt.result->disturbances));
    }
  }

  Subject subject_of(size_t space, const Case& one) const {
    return program_.with_arguments(arguments_of(spaces_[space], one));
  }

  void keep(size_t space, const Case& one, Finding finding, FuzzedCase described) {
    finding.schedule = 0;
    finding.fuzzed = std::move(described);
    const Subject subject = subject_of(space, one);
    // A limit is not shrunk, which is where other findings get their lines.
    if (finding.kind == Kind::kLimit) Pool(subject, 1).locate_crash(finding);
    CheckResult result{{.findings = {std::move(finding)}}, {{0, one.schedule}}};
    keeper_.save_replay(subject, machine_of(one, options_.machine), result);
    progress_.scenarios[space].failure = std::move(result.report.findings.front());
  }

  void shrink_failure(size_t index) {
    const Space& space = spaces_[index];
    const Finding found = *progress_.scenarios[index].failure;
    const auto known = failing_schedules_.find(index);
    const Case failing{progress_.scenarios[index].failing_values,
                       known != failing_schedules_.end()
                           ? known->second
                           : generate(space, options_.seed, found.fuzzed->index).schedule};
    const Shrunk shrunk = shrink(program_, space, failing, keys_of(found), options_.machine);

    // This gives a race its cause. With a smaller case it may also turn out to follow from another.
    CheckOptions options = options_;
    options.machine = machine_of(shrunk.smallest, options_.machine);
    options.only = shrunk.smallest.schedule;
    const Subject subject = subject_of(index, shrunk.smallest);
    Pool pool(subject, options.jobs);
    const Report report = interrupted() ? Report{} : check(pool, options).report;
    if (report.verdict() != Verdict::kErrors) return;

    FuzzedCase described =
        describe(space, shrunk.smallest, found.fuzzed->index, shrunk.disturbances);
    described.shrunk = true;
    keep(index, shrunk.smallest, report.findings.front(), std::move(described));
    save();
  }

  const Subject& program_;
  const std::vector<Space>& spaces_;
  const CheckOptions& options_;
  const Keeper& keeper_;
  Progress& progress_;
  const Time::time_point start_ = Time::now() - std::chrono::milliseconds(progress_.milliseconds);
  Time::time_point saved_at_;

  uint64_t issued_ = progress_.turns;
  bool cut_off_ = false;
  std::vector<std::atomic<bool>> failed_;
  std::map<size_t, Schedule> failing_schedules_;  // By scenario. A resumed campaign has none.
};

}  // namespace

Progress fresh_progress(const Subject& program, const std::vector<Space>& spaces,
                        CampaignShare share, Budget budget, const CheckOptions& options) {
  Progress progress{
      .share = share, .budget = budget, .seed = options.seed, .gpus = options.machine.gpus};
  auto& terms = progress.terms;
  // Machines may have the program in different places.
  std::set<std::string> digests;
  for (const auto& [file, digest] : program.fingerprints()) digests.insert(digest);
  terms["program"] =
      fmt::format("{} {}", fmt::join(digests, " "), fmt::join(program.spec().compile_flags, " "));
  terms["seed"] = std::to_string(options.seed);
  const MachineOptions& machine = options.machine;
  terms["machine"] =
      fmt::format("{} {} {}", machine.gpus, machine.compute_units, machine.hardware_queues);
  terms["limit on a case"] = fmt::format("{} {} {} {}", machine.max_iterations, machine.max_seconds,
                                         machine.max_threads, machine.max_output);
  for (const Space& space : spaces) {
    terms["choice of scenarios"] += space.scenario + " ";
    FuzzTally& tally = progress.scenarios.emplace_back(ScenarioProgress{{space.scenario}}).tally;
    for (const Dimension& one : space.dimensions) tally.values.push_back({one.name, one.choices});
  }
  return progress;
}

void run_campaign(const Subject& program, const std::vector<Space>& spaces,
                  const CheckOptions& options, const Keeper& keeper, Progress& progress) {
  Campaign(program, spaces, options, keeper, progress).run();
}

}  // namespace fenceline::fuzz
