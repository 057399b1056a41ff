// Whether a race can go wrong on an MI300X.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/abi/options.h"

namespace fenceline {

// What a race that holds relies on. Each is a bit.
enum class Assumption : uint8_t { kSpx, kAck, kFlush, kBoundary, kCold, kWhole16, kWhole64, kCode };

struct HardwareVerdict {
  enum class Result : uint8_t { kHolds, kUnknown, kCanFail };
  // Campaign files store these by number.
  enum class Reason : uint8_t {
    kHolds,
    // It can fail.
    kUnordered,
    kInFlight,
    kDirty,
    kStaleLine,
    kStaleFlag,
    kTorn,
    kCompiler,
    // It is unknown.
    kNotJudged,
    kOtherGpu,
    kHost,
    kCopyEngine,
    kManagedMemory,
    kContract,
    kAgentUpdate,
    kScalarLoad,
    kNoCode,
    kLockstep,
    kTooLong,
  };
  // What has come of a rerun in which the read got the old value.
  enum class Shown : uint8_t { kNotTried, kProgramFails, kProgramPasses };

  static constexpr uint8_t bit(Assumption one) { return 1U << raw(one); }

  Result result() const {
    if (reason == Reason::kHolds) return Result::kHolds;
    return reason < Reason::kNotJudged ? Result::kCanFail : Result::kUnknown;
  }
  // The worst counts, and of equals the first.
  void join(const HardwareVerdict& other) {
    if (other.result() > result()) *this = other;
    assumptions = reason == Reason::kHolds ? assumptions | other.assumptions : 0;
  }

  Reason reason = Reason::kHolds;
  uint8_t assumptions = 0;
  // The lines of the worst instance's earlier and later access. The later may be a free.
  std::string first;
  std::string second;
  bool first_writes = false;
  bool second_writes = false;
  std::optional<StaleRead> stale;  // How to show it, in the finding's schedule.
  Shown shown = Shown::kNotTried;
};

std::string_view name(HardwareVerdict::Result result);
std::string_view name(HardwareVerdict::Reason reason);
std::vector<std::string_view> assumptions_of(const HardwareVerdict& verdict);
// "can fail (in flight): ..."
std::string describe(const HardwareVerdict& verdict);

}  // namespace fenceline
