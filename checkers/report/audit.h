// What an audit tries, and what it finds.
#pragma once

#include "checkers/report/finding.h"

namespace fenceline {

// How strongly a site synchronises. With single-thread scope, a fence or barrier is not there.
struct SyncForm {
  Order order = Order::kRelaxed;
  Order failure_order = Order::kRelaxed;
  Scope scope = Scope::kSystem;

  bool operator==(const SyncForm&) const = default;
};

// An atomic, a fence or a barrier in a kernel.
struct SyncSite {
  SiteId id = kNoSite;
  Op op = Op::kFence;
  SyncForm form;
  std::string call;    // For Op::kOrderTransfers: "fence" or "quiet".
  bool fixed = false;  // A volatile access, or a barrier that computes a value.
  std::vector<Frame> stack;
  uint32_t ordinal = 0;  // Among those of its kernel that have the same stack, as in a macro.
};

// The program's schedules, with one site or several in a weaker form.
struct WeakerTrial {
  enum class Result : uint8_t { kNoFailure, kNeeded, kInconclusive };

  SyncForm form;
  Result result = Result::kNoFailure;
  uint64_t schedules = 0;
  std::optional<Finding> finding;
};

struct AuditedSite {
  enum class Result : uint8_t { kNeeded, kWeaker, kInconclusive, kNoWeakerForm };

  // The last trial without a failure has the weakest form.
  const WeakerTrial* weakest() const {
    const WeakerTrial* found = nullptr;
    for (const WeakerTrial& trial : trials) {
      if (trial.result == WeakerTrial::Result::kNoFailure) found = &trial;
    }
    return found;
  }

  Result result() const {
    if (std::ranges::count(trials, WeakerTrial::Result::kInconclusive, &WeakerTrial::result) != 0)
      return Result::kInconclusive;
    if (trials.empty()) return Result::kNoWeakerForm;
    return weakest() ? Result::kWeaker : Result::kNeeded;
  }

  SyncSite site;
  std::vector<WeakerTrial> trials;
  bool stronger_elsewhere = false;  // Another caller of the same line needs more than this one.
};

struct Audit {
  size_t count(AuditedSite::Result result) const {
    return std::ranges::count(sites, result, &AuditedSite::result);
  }

  std::vector<AuditedSite> sites;
  std::optional<WeakerTrial> together;  // Every site in its weakest form, if several have one.
};

// "release store, system scope", "barrier" or "removed"
std::string describe(const SyncSite& site, const SyncForm& form);

}  // namespace fenceline
