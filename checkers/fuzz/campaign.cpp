#include "checkers/fuzz/campaign.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <chrono>

#include "checkers/fuzz/shrink.h"

namespace fenceline::fuzz {
namespace {

// So many cases may be under way for each job, so that a slow one holds up no other.
constexpr size_t kCasesPerJob = 64;

struct Attempt {
  size_t space = 0;
  uint64_t index = 0;
  Case one;
  std::optional<Case> too_large;    // As it was generated, if that reached a limit.
  std::optional<RunResult> result;  // Empty if it did not run to its end.
};

// Takes every number half of the way back to its default, or else halves the GPUs down to two.
// Returns whether anything has changed.
bool reduce(const Space& space, Case& one) {
  const std::vector<int> before = one.values;
  for (size_t i = Space::kFirstParameter; i < one.values.size(); ++i) {
    const Dimension& dimension = space.dimensions[i];
    if (!dimension.choices.empty()) continue;
    one.values[i] =
        static_cast<int>(dimension.fallback + (int64_t{one.values[i]} - dimension.fallback) / 2);
  }
  if (one.values != before) return true;
  int& gpus = one.values[Space::kGpus];
  gpus = std::min(gpus, std::max({gpus / 2, 2, space.dimensions[Space::kGpus].least}));
  return one.values != before;
}

bool has_error(const RunResult& result) {
  return std::ranges::any_of(result.findings, [](const Finding& one) {
    return severity_of(one.kind) == Severity::kError;
  });
}

class Campaign {
 public:
  Campaign(const Subject& program, const std::vector<Space>& spaces, Budget budget,
           const CheckOptions& options)
      : program_(program),
        spaces_(spaces),
        budget_(budget),
        options_(options),
        failed_(spaces.size()) {
    for (const Space& space : spaces) {
      FuzzTally& tally = outcome_.report.fuzzed.emplace_back(FuzzTally{space.scenario});
      for (const Dimension& one : space.dimensions) tally.values.push_back({one.name, one.choices});
    }
  }

  Outcome run() {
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
    // What has been found is shrunk even after an interrupt; a second one skips that.
    outcome_.report.interrupted = acknowledge_interrupt();
    for (const auto& [attempt, finding] : found_) conclude(attempt, finding);
    require_progress();
    return std::move(outcome_);
  }

 private:
  bool out_of_time() const {
    return budget_.seconds != 0 &&
           std::chrono::steady_clock::now() - start_ >= std::chrono::seconds(budget_.seconds);
  }

  // The scenarios take turns.
  Attempt next(tbb::flow_control& flow) {
    const uint64_t number = issued_++;
    Attempt attempt{number % spaces_.size(), number / spaces_.size()};
    attempt.one = generate(spaces_[attempt.space], options_.seed, attempt.index);
    const bool all_failed =
        std::ranges::all_of(failed_, [](const auto& failed) { return failed.load(); });
    if (interrupted() || out_of_time() || all_failed ||
        (budget_.cases != 0 && attempt.index == budget_.cases))
      flow.stop();
    return attempt;
  }

  Attempt execute(Attempt attempt) const {
    if (failed_[attempt.space]) return attempt;
    const Space& space = spaces_[attempt.space];
    const Case generated = attempt.one;
    while (true) {
      attempt.result = Trial(program_, space, attempt.one, options_.machine)
                           .run(attempt.one.schedule, detail(), true);
      if (!attempt.result || !reached_limit(*attempt.result) || has_error(*attempt.result) ||
          !reduce(space, attempt.one))
        return attempt;
      attempt.too_large = generated;
    }
  }

  // A suppression may name a signal or a wait, and only the search for causes finds those.
  Detail detail() const { return options_.suppressions.empty() ? Detail::kBrief : Detail::kCauses; }

  void take(const Attempt& attempt) {
    if (failed_[attempt.space] || !attempt.result) return;
    FuzzTally& tally = outcome_.report.fuzzed[attempt.space];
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
    options_.progress("fuzzing", ++outcome_.report.schedules, budget_.cases * spaces_.size());
    judge(attempt, tally);
  }

  void judge(const Attempt& attempt, FuzzTally& tally) {
    Collection collection;
    collection.add(attempt.result->findings, 0);
    Report report;
    collection.conclude(options_.suppressions, report);
    add_suppressed(report.suppressions);
    if (report.findings.empty() ||
        severity_of(report.findings.front().kind) == Severity::kWarning) {
      if (attempt.result->reached_exit) finished_.insert(attempt.space);
    } else {
      failed_[attempt.space] = true;
      found_.emplace_back(attempt, report.findings.front());
    }
    std::set<Kind> warned;
    for (const Finding& finding : report.findings) {
      if (severity_of(finding.kind) != Severity::kWarning || !warned.insert(finding.kind).second)
        continue;
      ++tally.warnings[finding.kind];
      tally.first_warned.try_emplace(finding.kind,
                                     describe(spaces_[attempt.space], attempt.one, attempt.index,
                                              attempt.result->disturbances));
    }
  }

  void add_suppressed(const std::vector<SuppressionUse>& uses) {
    std::vector<SuppressionUse>& all = outcome_.report.suppressions;
    if (all.empty()) all = uses;
    for (size_t i = 0; i < uses.size(); ++i) {
      all[i].findings = std::max(all[i].findings, uses[i].findings);
      all[i].used |= uses[i].used;
    }
  }

  void conclude(const Attempt& attempt, Finding finding) {
    const Space& space = spaces_[attempt.space];
    const std::set<std::string> keys = keys_of(finding);
    // Every step towards a smaller endless run would take as long as the limit allows.
    const Shrunk shrunk = finding.kind == Kind::kLimit
                              ? Shrunk{attempt.one, attempt.result->disturbances}
                              : shrink(program_, space, attempt.one, keys, options_.machine);
    CheckOptions options = options_;
    options.machine = machine_of(shrunk.smallest, options_.machine);
    options.only = shrunk.smallest.schedule;
    Failure failure{program_.with_arguments(arguments_of(space, shrunk.smallest)), options.machine};

    // This gives a race its cause. With a smaller case it may also turn out to follow from another.
    if (finding.kind != Kind::kLimit) failure.result = check(failure.subject, options);
    std::vector<Finding>& findings = failure.result.report.findings;
    if (findings.empty()) findings = {std::move(finding)};
    findings.resize(1);
    findings.front().schedule = 0;
    findings.front().fuzzed = describe(space, shrunk.smallest, attempt.index, shrunk.disturbances);
    failure.result.schedules = {{0, shrunk.smallest.schedule}};
    outcome_.failures.push_back(std::move(failure));
  }

  void require_progress() {
    for (size_t i = 0; i < spaces_.size(); ++i) {
      if (failed_[i] || finished_.contains(i)) continue;
      outcome_.report.findings.push_back(
          {.kind = Kind::kLimit,
           .message = "no case of " + spaces_[i].scenario + " ran to its end"});
    }
  }

  const Subject& program_;
  const std::vector<Space>& spaces_;
  Budget budget_;
  const CheckOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

  uint64_t issued_ = 0;
  std::vector<std::atomic<bool>> failed_;
  std::set<size_t> finished_;
  std::vector<std::pair<Attempt, Finding>> found_;
  Outcome outcome_{{.seed = options_.seed, .gpus = options_.machine.gpus}};
};

}  // namespace

Outcome run_campaign(const Subject& program, const std::vector<Space>& spaces, Budget budget,
                     const CheckOptions& options) {
  return Campaign(program, spaces, budget, options).run();
}

}  // namespace fenceline::fuzz
