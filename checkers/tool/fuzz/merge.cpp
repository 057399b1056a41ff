#include "checkers/tool/fuzz/merge.h"

#include <fmt/format.h>

#include "checkers/report/collection.h"

namespace fenceline::fuzz {
namespace {

void add_tally(FuzzTally& all, const FuzzTally& more) {
  all.checked += more.checked;
  all.refused += more.refused;
  all.too_large.insert(all.too_large.end(), more.too_large.begin(), more.too_large.end());
  std::ranges::sort(all.too_large, {}, &FuzzedCase::index);
  for (size_t i = 0; i < all.values.size(); ++i)
    all.values[i].seen.insert(more.values[i].seen.begin(), more.values[i].seen.end());
  for (const auto& [kind, cases] : more.warnings) all.warnings[kind] += cases;
  for (const auto& [kind, one] : more.first_warned) {
    FuzzedCase& first = all.first_warned.try_emplace(kind, one).first->second;
    if (one.index < first.index) first = one;
  }
  for (const auto& [site, reached] : more.sites) all.sites[site] |= reached;
}

// One for each set of lines. An error goes before a case that was only inconclusive.
std::vector<Finding> distinct(std::vector<Finding> failures) {
  std::ranges::sort(failures, {}, [](const Finding& one) {
    return std::pair(one.severity(), one.fuzzed->index);
  });
  std::vector<Finding> kept;
  std::set<FindingKey> keys;
  for (Finding& failure : failures) {
    const std::set<FindingKey> own = keys_of(failure);
    if (std::ranges::find_first_of(own, keys) == own.end()) kept.push_back(std::move(failure));
    keys.insert(own.begin(), own.end());
  }
  return kept;
}

void add_scenario(Report& report, const std::vector<Progress>& shares, size_t index) {
  FuzzTally& tally = report.fuzzed.emplace_back(shares.front().scenarios[index].tally);
  bool ran_to_end = false;
  std::vector<Finding> failures;
  for (const Progress& share : shares) {
    const ScenarioProgress& own = share.scenarios[index];
    if (&share != &shares.front()) add_tally(tally, own.tally);
    if (own.failure) failures.push_back(*own.failure);
    ran_to_end |= own.ran_to_end;
  }
  report.schedules += tally.checked;
  failures = distinct(std::move(failures));
  if (!failures.empty()) {
    report.findings.push_back(failures.front());
    tally.other_failures = {failures.begin() + 1, failures.end()};
  } else if (!ran_to_end) {
    report.findings.push_back(
        {.kind = Kind::kLimit, .message = "no case of " + tally.scenario + " ran to its end"});
  }
}

// "share 1" or "shares 1, 4 to 9"
std::string name_shares(const std::vector<uint32_t>& indices) {
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(indices[first])
                                 : fmt::format("{} to {}", indices[first], indices[last]));
  }
  return fmt::format("share{} {}", indices.size() == 1 ? "" : "s", fmt::join(runs, ", "));
}

void add_gaps(Report& report, const std::vector<Progress>& shares) {
  const uint32_t count = shares.front().share.count;
  std::vector<uint32_t> missing;
  std::vector<uint32_t> unfinished;
  // A share that has finished a smaller budget than another's has not been extended yet.
  const auto size = [](const Progress& one) {
    const auto bound = [](uint64_t limit) { return limit == 0 ? UINT64_MAX : limit; };
    return std::pair(bound(one.budget.cases), bound(one.budget.seconds));
  };
  const Budget whole = std::ranges::max_element(shares, {}, size)->budget;
  auto next = shares.begin();
  for (uint32_t index = 0; index < count; ++index) {
    if (next == shares.end() || next->share.index != index) {
      missing.push_back(index);
      continue;
    }
    if (!next->finished || next->budget != whole) unfinished.push_back(index);
    ++next;
  }
  const auto add = [&](const std::vector<uint32_t>& indices, const char* cause, const char* state) {
    if (indices.empty()) return;
    report.findings.push_back(
        {.kind = Kind::kLimit,
         .cause = cause,
         .message = fmt::format("{} of {} {} {}", name_shares(indices), count,
                                indices.size() == 1 ? "is" : "are", state),
         .fixes = {
             fmt::format("run the same fuzz command again, or only that part with --share {}/{}",
                         indices.front(), count)}});
  };
  add(missing, "missing-share", "missing");
  add(unfinished, causes::kUnfinishedShare, "unfinished");
}

}  // namespace

void add_uses(std::vector<SuppressionUse>& all, const std::vector<SuppressionUse>& more) {
  if (all.empty()) all = more;
  for (size_t i = 0; i < std::min(all.size(), more.size()); ++i) {
    all[i].findings = std::max(all[i].findings, more[i].findings);
    all[i].used |= more[i].used;
  }
}

Report merge(std::vector<Progress> shares) {
  std::ranges::sort(shares, {}, [](const Progress& one) { return one.share.index; });
  Report report{.seed = shares.front().seed, .gpus = shares.front().gpus};
  for (size_t i = 0; i < shares.front().scenarios.size(); ++i) add_scenario(report, shares, i);
  for (const Progress& share : shares) add_uses(report.suppressions, share.suppressions);
  add_gaps(report, shares);
  std::ranges::sort(report.findings, {}, [](const Finding& one) {
    return std::pair(one.kind, one.fuzzed ? one.fuzzed->scenario : one.message);
  });
  return report;
}

}  // namespace fenceline::fuzz
