#include "checkers/report/hardware.h"

#include <fmt/format.h>

namespace fenceline {
namespace {

struct Words {
  std::string_view name;
  const char* sentence;  // {0} and {1} are the two accesses.
};

// In the order of HardwareVerdict::Reason.
constexpr auto kReasons = std::to_array<Words>({
    {"holds", ""},
    {"unordered", "no flag or barrier makes {0} and {1} run in one order"},
    {"in-flight", "{0} may still be in flight at {1}, because no s_waitcnt covers it"},
    {"dirty", "{0} may stay dirty in another L2, because nothing writes it back before {1}"},
    {"stale-line", "{1} may hit a line that was cached before {0}, and that nothing invalidates"},
    {"stale-flag", "one of {0} and {1} is a poll that may keep hitting an old copy in its cache"},
    {"torn", "{0} and {1} may see each other in part"},
    {"compiler", "of {0} and {1}, the GPU's compiler has made the read scalar or moved it"},
    {"not-judged", "the judge has not seen these accesses"},
    {"other-gpu", "the judge knows only gfx942"},
    {"host", "the host takes part, and the judge knows only the GPU's caches"},
    {"copy-engine", "a copy engine or a library's transfer takes part"},
    {"managed-memory", "where managed memory lies, and how it is cached, depends on the driver"},
    {"contract", "it breaks the contract of a library or an instruction, whatever the caches do"},
    {"agent-update",
     "no source says whether a read-modify-write without sc1 is atomic across GPUs"},
    {"scalar-load", "the read is a scalar load, whose cache only the start of a kernel clears"},
    {"no-code", "the GPU's code does not show that {0} and {1} have kept their places and forms"},
    {"lockstep", "{0} and {1} rely on the order of one wavefront's instructions"},
    {"too-long", "the run has more accesses than the judge keeps"},
});
static_assert(kReasons.size() == raw(HardwareVerdict::Reason::kTooLong) + 1);

// In the order of Assumption.
constexpr auto kAssumptions = std::to_array<std::string_view>(
    {"SPX", "ACK", "FLUSH", "BOUNDARY", "COLD", "WHOLE16", "WHOLE64", "CODE"});

}  // namespace

std::string_view name(HardwareVerdict::Result result) {
  return std::array{"holds", "unknown", "can-fail"}[raw(result)];
}

std::string_view name(HardwareVerdict::Reason reason) {
  return kReasons[std::min<size_t>(raw(reason), kReasons.size() - 1)].name;
}

std::vector<std::string_view> assumptions_of(const HardwareVerdict& verdict) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < kAssumptions.size(); ++i) {
    if ((verdict.assumptions >> i & 1) != 0) names.push_back(kAssumptions[i]);
  }
  return names;
}

std::string describe(const HardwareVerdict& verdict) {
  using enum HardwareVerdict::Result;
  if (verdict.result() == kHolds)
    return fmt::format("holds, assuming {}", fmt::join(assumptions_of(verdict), ", "));
  const auto access = [](bool writes, const std::string& line) {
    return fmt::format("the {} at {}", writes ? "write" : "read", line);
  };
  const std::string why = fmt::format(
      fmt::runtime(kReasons[std::min<size_t>(raw(verdict.reason), kReasons.size() - 1)].sentence),
      access(verdict.first_writes, verdict.first), access(verdict.second_writes, verdict.second));
  constexpr std::array kShown{"", "; given the old value, the program fails",
                              "; given the old value once, the program does not notice"};
  return fmt::format("{}: {}{}", verdict.result() == kCanFail ? "can fail" : "unknown", why,
                     kShown[raw(verdict.shown) % kShown.size()]);
}

}  // namespace fenceline
