// Runs a scenario with one set of values, under any number of schedules.
#pragma once

#include "checkers/tool/fuzz/space.h"
#include "checkers/tool/worker/interrupt.h"
#include "checkers/tool/worker/worker.h"

namespace fenceline::fuzz {

// It must end on the thread that made it, as its worker does.
class Trial {
 public:
  Trial(const Subject& program, const Space& space, const Case& one, const MachineOptions& limits)
      : worker_(program.with_arguments(arguments_of(space, one))),
        machine_(machine_of(one, limits)) {}

  // Empty after an interrupt, or once the worker has been lost.
  std::optional<RunResult> run(const Schedule& schedule, Detail detail = Detail::kBrief,
                               SiteListing sites = SiteListing::kNone) {
    if (!worker_.alive() || interrupted()) return std::nullopt;
    auto result =
        worker_.run({.machine = machine_, .schedule = schedule, .detail = detail, .sites = sites});
    if (result && result->stopped && interrupted() && !result->has(Severity::kError))
      result.reset();
    return result;
  }

 private:
  Worker worker_;
  MachineOptions machine_;
};

// The scenario has said that the values make no sense together.
inline bool was_refused(const RunResult& result) {
  return std::ranges::count(result.findings, causes::kBadArguments, &Finding::cause) != 0;
}

}  // namespace fenceline::fuzz
