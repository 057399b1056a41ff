// The outcome of a check, and its report in words.
#pragma once

#include <cstdio>
#include <set>

#include "checkers/report/audit.h"

namespace fenceline {

enum class Verdict : uint8_t { kClean, kErrors, kInconclusive };

constexpr int kExitClean = 0;
constexpr int kExitErrors = 1;
constexpr int kExitUsage = 2;
constexpr int kExitInconclusive = 3;

constexpr int exit_status(Verdict verdict) {
  return std::array{kExitClean, kExitErrors, kExitInconclusive}[raw(verdict)];
}

constexpr std::string_view name(Verdict verdict) {
  return std::array{"clean", "errors", "inconclusive"}[raw(verdict)];
}

struct SuppressionUse {
  std::string place;  // "known.supp:3"
  std::string reason;
  uint64_t findings = 0;  // Those that no earlier suppression matched.
  bool used = false;
};

// What the fuzzer has tried on one scenario.
struct FuzzTally {
  struct Values {
    std::string name;
    std::vector<std::string> choices;  // Empty for a number.
    std::set<int> seen;
  };

  std::string scenario;
  uint64_t checked = 0;
  uint64_t refused = 0;               // By the scenario, as making no sense.
  std::vector<FuzzedCase> too_large;  // These reached a limit, and smaller ones took their places.
  std::vector<Values> values;
  std::map<Kind, uint64_t> warnings;
  std::map<Kind, FuzzedCase> first_warned;
  SiteCoverage sites;
  std::vector<Finding> other_failures;  // From later cases, in other shares of a campaign.
};

struct Report {
  std::string program;            // Its first file, or a scenario's name. Empty for many.
  std::vector<Finding> findings;  // Errors first.
  std::vector<SuppressionUse> suppressions;
  uint64_t schedules = 0;
  uint64_t seed = 0;
  uint32_t gpus = 0;
  Judge judge = Judge::kFormal;
  std::optional<Basis> basis;  // The most that any schedule has run. A campaign has none.
  bool interrupted = false;
  std::optional<bool> exhaustive;  // Whether the search finished, if there was one.
  bool speaks_for_all = false;     // Its one schedule shows that no other could differ.

  std::vector<FuzzTally> fuzzed;
  std::optional<Audit> audit;
  Diagram history;  // On request: the whole schedule of the first finding, or else the first one.
  std::string history_cut_short;  // Why it ends before the schedule did, if so.

  size_t count(Severity severity) const {
    return std::ranges::count_if(findings,
                                 [&](const Finding& one) { return one.severity() == severity; });
  }

  bool is_complete() const {
    return count(Severity::kInconclusive) == 0 && !interrupted && exhaustive != false &&
           schedules != 0 && !(audit && audit->count(AuditedSite::Result::kInconclusive) != 0);
  }

  Verdict verdict() const {
    if (count(Severity::kError) != 0) return Verdict::kErrors;
    return is_complete() ? Verdict::kClean : Verdict::kInconclusive;
  }
};

// Whether the stream is a terminal, and its user has not asked for plain text.
bool wants_colour(std::FILE* stream);
std::string render_text(const Report& report, bool colour = false);

}  // namespace fenceline
