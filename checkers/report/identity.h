// When two findings are the same, and when they show the same fault.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checkers/report/kind.h"

namespace fenceline {

struct SourceLine {
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

// The user's lines in a stack, innermost first.
using CallPath = std::vector<SourceLine>;

// It is the same in every schedule that hits a finding by the same lines.
struct FindingKey {
  // Tells apart findings of one kind on the same lines.
  enum class Variant : uint8_t {
    kNone,
    kConstruct,
    kSignal,
    kTransfer,
    kCapture,
    kWithHost,
    // These have no lines.
    kOutputs,
    kLeftovers,
    kLostRun,
  };

  // The order of the two paths does not matter.
  static FindingKey between(Kind kind, CallPath a, CallPath b, Variant variant,
                            std::string construct = {});

  auto operator<=>(const FindingKey&) const = default;

  Kind kind = Kind::kRace;
  Variant variant = Variant::kNone;
  CallPath first;
  CallPath second;
  std::string construct;  // For Variant::kConstruct: the name of what cannot be modelled.
};

// The form in which replay files and campaign shares store a key.
std::string stored_form(const FindingKey& key);
// Empty if the text is no key.
std::optional<FindingKey> parse_key(std::string_view stored);

// What would have to change. Findings of one kind that share a fault are one bug.
struct Fault {
  enum class Type : uint8_t {
    kWait,              // The loop at the line.
    kTimeOut,           // The wait at the line gives up.
    kFree,              // The call at the line comes too early.
    kSynchronization,   // The signal or wait at the line is too weak.
    kBetweenLines,      // Nothing orders the two lines.
    kBetweenPositions,  // Of the kernel `name`, whose two positions are the numbers.
    kAfterBarrier,      // A second barrier is missing after the site that is the first number.
    kBarriers,          // Those of the kernel `name` are out of step.
    kIndex,             // In the kernel `name`: the element, and the thread that reached it.
    kPeerAccess,
    kCoarseMemory,  // The variable `name`, or what the line allocates. 1 if the host takes part.
    kEarlyUse,      // Of a transfer's buffer, at the line, for the cause `name`.
  };

  bool operator==(const Fault&) const = default;

  Type type = Type::kWait;
  std::vector<SourceLine> lines;
  std::string name;
  std::array<int64_t, 2> numbers{};
};

}  // namespace fenceline
