// A finding, as data.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "checkers/report/change.h"
#include "checkers/report/diagram.h"
#include "checkers/report/hardware.h"
#include "checkers/report/identity.h"

namespace fenceline {

enum class Severity : uint8_t { kError, kInconclusive, kWarning };

// A finding may have a lower one than its kind.
constexpr Severity severity_of(Kind kind) {
  if (kind == Kind::kOutputDiffers) return Severity::kWarning;
  return kind == Kind::kUnsupported || kind == Kind::kLimit ? Severity::kInconclusive
                                                            : Severity::kError;
}

constexpr std::string_view name(Severity severity) {
  return std::array{"error", "inconclusive", "warning"}[raw(severity)];
}

// How much a run says about each finding. More costs time and memory.
enum class Detail : uint8_t { kBrief, kCauses, kSteps };

// What running the program again with a finding's repair applied has shown.
struct RepairTrial {
  enum class Result : uint8_t { kClean, kOtherFindings, kStillThere };

  Result result = Result::kClean;
  uint64_t schedules = 0;
};

// Whether each synchronising operation has run, by its lines and its kind in words.
using SiteCoverage = std::map<std::string, bool>;

// What one schedule has run.
struct Basis {
  uint64_t launches = 0;
  uint32_t kernels = 0;  // Different ones.
  uint32_t gpus = 0;     // Those with a launch.
};

// What the fuzzer ran a scenario with.
struct FuzzedCase {
  std::string scenario;
  uint64_t index = 0;  // Of the case that it was shrunk from, among the scenario's.
  uint32_t gpus = 0;
  uint32_t compute_units = 0;
  uint32_t hardware_queues = 0;
  std::vector<std::pair<std::string, std::string>> parameters;
  uint64_t preemptions = 0;
  uint64_t stale_values = 0;
  bool shrunk = false;
};

// The causes that code looks for. Others are only shown.
namespace causes {
constexpr const char* kBadArguments = "bad-arguments";  // From scenarios/framework/main.cpp.
constexpr const char* kNotReached = "not-reached";      // From sim/runtime/unsupported.cpp.
constexpr const char* kStopped = "stopped";
constexpr const char* kEscapedCapture = "escaped-capture";
constexpr const char* kWriterFinished =
    "writer-finished";  // These two of a deadlock say only what is known.
constexpr const char* kUnexplained = "unexplained";
constexpr const char* kPlainFlag = "plain-flag";
constexpr const char* kSameAddress = "same-address";
constexpr const char* kMissingBarrier = "missing-barrier";
constexpr const char* kMissingHostDependency = "missing-host-dependency";
constexpr const char* kUnfinishedShare = "unfinished-share";
}  // namespace causes

struct Finding {
  // Its kind, if nothing more exact is known.
  std::string_view cause_name() const { return cause.empty() ? name(kind) : cause; }

  Severity severity() const { return only_warns ? Severity::kWarning : severity_of(kind); }

  // A finding without a verdict is no better than one that can fail.
  HardwareVerdict::Result on_hardware() const {
    return hardware ? hardware->result() : HardwareVerdict::Result::kCanFail;
  }
  // The judge in charge has let it pass.
  bool is_excused() const { return only_warns && on_hardware() == HardwareVerdict::Result::kHolds; }

  Kind kind = Kind::kRace;
  bool only_warns = false;
  std::string cause;
  std::string message;
  std::vector<Location> locations;
  std::vector<std::string> notes;
  std::optional<HardwareVerdict> hardware;  // Every race has one.
  std::vector<std::string> fixes;
  uint64_t count = 1;  // How often it happened in the schedule that found it.

  FindingKey key;
  std::vector<FindingKey> merged_keys;  // Of the findings that have been merged into it.
  std::vector<Fault> faults;
  std::optional<FindingKey> follows;  // A finding that, in this schedule, led to this one.
  std::vector<Override> repair;
  std::vector<Change> changes;  // All that `fixes` name, or none.

  std::vector<uint64_t> return_addresses;  // Of a crash, until they are turned into a stack.
  std::vector<Location> steps;             // The synchronisation that led to it, on request.
  Diagram diagram;  // On request: a wait-for graph for a deadlock, and otherwise a timeline.

  // Filled in once all schedules have run.
  uint64_t schedule = 0;
  std::optional<RepairTrial> trial;
  std::vector<Edit> edits;
  std::string diff;  // The same, in unified format.

  std::string replay_file;
  std::optional<FuzzedCase> fuzzed;
};

}  // namespace fenceline
