// What `fenceline` and a built program say to each other.
#pragma once

#include "checkers/report/audit.h"
#include "sim/abi/options.h"
#include "sim/schedule/scripted.h"
#include "sim/schedule/seeded.h"

namespace fenceline {

// Names the descriptor on which a worker takes requests.
constexpr const char* kWorkerVariable = "FENCELINE_WORKER";
// The dynamic linker's. A worker that finds kWorkerVariable as its value removes it.
constexpr const char* kBindVariable = "LD_BIND_NOW";
// Names a file that holds one request, which the program runs in its own process.
constexpr const char* kRequestVariable = "FENCELINE_REQUEST";

// All that decides one schedule.
struct Schedule {
  std::string policy;  // Empty for a scripted one.
  uint64_t seed = 0;
  uint64_t variant = 0;
  uint64_t expected_steps = 0;
  Script script;
  std::vector<StepRange> unpreempted;  // See SeededSchedule.
  GiveUp give_up;
  std::vector<Override> accepted;  // The repairs that suppressions stand for.
  // For one that was stopped before its end: how long a rerun gets to find the same again.
  uint64_t patience_ms = 0;
};

// The first policy's first schedule, for a program that runs only once.
Schedule default_schedule();
Schedule schedule_of(const SeededSchedule& seeded, uint64_t expected_steps);

// What a result says of the atomics, fences and barriers in the kernels that ran.
enum class SiteListing : uint8_t { kNone, kCoverage, kExecuted };

struct RunRequest {
  MachineOptions machine;
  Schedule schedule;
  Detail detail = Detail::kBrief;
  bool show_output = false;
  std::optional<FindingKey> break_at;  // A finding at which to stop a debugger.
  SiteListing sites = SiteListing::kNone;
  std::vector<FindingKey> draw;  // The findings that get a diagram.
  bool to_terminal = false;      // Its output is shown on one.
  bool history = false;          // Draws the whole run too, with those findings marked.
  // If it has to start again for a race, it keeps a trace then, which saves a further rerun.
  bool explains_races = false;
};

struct RunResult {
  bool has(Severity severity) const;
  bool has(Kind kind) const;
  // The finding which says that the run could not go on to its end, or null.
  const Finding* limit() const;

  std::vector<Finding> findings;
  std::vector<Finding>
      explained;  // The same with their causes, if `explains_races` has led to that.
  uint64_t steps = 0;
  uint64_t work = 0;  // Accesses and loop iterations.
  bool reached_exit = false;
  bool livelocked = false;  // It has ended in a deadlock that took long to tell from work.
  // It has read something unwritten without tracking it. Nothing else in the result counts then.
  bool needs_tracking = false;
  bool has_new_code = false;         // The same holds if a script has had to compile a kernel.
  std::optional<ScreenDoubt> doubt;  // And with this.
  uint64_t wave_code_starts = 0;     // Wavefronts whose lanes have run together.
  bool tracked = false;
  bool speaks_for_all = false;  // No other schedule could do anything else.
  ScreenOptions screen;         // As it was in the end. Filled in by the runner.
  uint64_t found_by_ms = 0;     // When it made its last finding.
  bool stopped = false;  // By an interrupt or a deadline, so it has only what was found so far.
  Basis basis;
  std::vector<BoundedWaits> bounded_waits;
  bool shares_queues = false;  // Two of its streams have one hardware queue.
  // It has used a socket or shared memory by a name, which two runs at once would both take.
  bool uses_names = false;
  std::string output;  // Filled in by the runner. The middle of a long one is left out.
  // That limit is one of size or time. A crash of the simulator, or a process that died, is not.
  bool too_large = false;
  // Of a scripted schedule.
  std::vector<RecordedStep> recording;
  bool recording_incomplete = false;
  bool abandoned = false;  // It would have repeated an earlier one.
  Disturbances disturbances;
  uint64_t peak_memory = 0;  // In MiB.
  // On request.
  SiteCoverage coverage;
  std::vector<SyncSite> executed;
  Diagram history;
};

// A run that has ended without a word was not checked to its end.
RunResult lost_run(std::string why);
// The same for one whose process has gone, by this signal or by 0.
RunResult dead_run(int signal);
bool is_lost(const RunResult& result);

std::vector<uint8_t> encode(const RunRequest& request);
std::vector<uint8_t> encode(const RunResult& result);
RunRequest decode_request(const std::vector<uint8_t>& bytes);
RunResult decode_result(const std::vector<uint8_t>& bytes);

}  // namespace fenceline
