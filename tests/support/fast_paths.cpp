#include "tests/support/fast_paths.h"

#include "checkers/report/formats/formats.h"
#include "checkers/tool/worker/worker.h"

namespace fenceline::test {
namespace {

// Less how often each has occurred.
std::string findings_of(const RunResult& result) {
  Report report{.findings = result.findings};
  for (Finding& finding : report.findings) finding.count = 1;
  return nlohmann::json::parse(render_json(report)).at("findings").dump(1);
}

}  // namespace

BothWays expect_same_both_ways(const std::filesystem::path& program, const Words& arguments,
                               uint64_t schedule, Detail detail) {
  const Subject subject({.files = {program}, .arguments = arguments});
  Worker worker(subject);
  const auto run = [&](const ScreenOptions& screen) {
    return worker
        .run({.machine = {.screen = screen},
              .schedule = schedule_of(schedule_at(schedule, 0, ""), 100),
              .detail = detail})
        .value_or(lost_run("interrupted"));
  };
  BothWays both{run({.is_on = false, .settles_races = false}),
                run({.least_work = 0, .fewest_lanes = 1})};
  EXPECT_FALSE(is_lost(both.plain));
  EXPECT_EQ(findings_of(both.fast), findings_of(both.plain));
  // A wrong guess at a race would slow down all of a clean program's schedules.
  if (detail == Detail::kBrief)
    EXPECT_EQ(both.fast.screen.expects_races, both.plain.screen.expects_races);
  EXPECT_EQ(both.fast.output, both.plain.output);
  EXPECT_EQ(both.fast.reached_exit, both.plain.reached_exit);
  if (both.plain.reached_exit) {
    EXPECT_EQ(both.fast.steps, both.plain.steps);
    EXPECT_EQ(both.fast.work, both.plain.work);
  }
  return both;
}

}  // namespace fenceline::test
