#include "checkers/tool/cli/flags.h"

#include "checkers/tool/worker/capacity.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

void add_file(CLI::App& app, const char* flag, std::string& file, const char* help) {
  app.add_option(flag, file, help)
      ->type_name("FILE")
      ->group(kReportFlags)
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
}

}  // namespace

void add_reports(CLI::App& app, ReportFiles& files) {
  add_file(app, "--json", files.json, "Also write the report as JSON");
  add_file(app, "--html", files.html, "... as a page with timelines");
  add_file(app, "--sarif", files.sarif, "... as SARIF 2.1.0, for code scanning");
  add_file(app, "--junit", files.junit, "... as JUnit XML");
}

void add_trace(CLI::App& app, ReportFiles& files) {
  add_file(app, "--trace", files.trace, "Write one schedule as a Chrome trace, for Perfetto");
}

void add_common_flags(CLI::App& app, CheckCommand& command) {
  CheckOptions& options = command.options;
  MachineOptions& machine = options.machine;
  options.jobs = usable_cores();
  add_number(app, "--gpus", machine.gpus, 1, MachineOptions::kMaxGpus,
             "Simulated GPUs (default 8)");
  add_number(app, "--seed", options.seed, 0, UINT64_MAX, "Chooses other schedules (default 0)");
  add_number(app, "--jobs", options.jobs, 1, kMaxJobs,
             "Schedules to run at once (default: one per core)");
  add_reports(app, command.reports);
  app.add_option("--suppress", command.suppression_files, "Accept the known findings in this file")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--replay-dir", command.replay_folder,
                 "Where replay files go (default fenceline-replays)")
      ->type_name("DIR");
  add_number(app, "--compute-units", machine.compute_units, 1, MachineOptions::kMaxComputeUnits,
             "Compute units per GPU (default 304, or 256 for gfx950)");
  add_number(app, "--hardware-queues", machine.hardware_queues, 1,
             MachineOptions::kMaxHardwareQueues,
             "Hardware queues per GPU, as GPU_MAX_HW_QUEUES (default 4)");
  add_number(app, "--max-iterations", machine.max_iterations, 1, UINT64_MAX,
             "Loop iterations of unfinished work in a schedule (default 200000000)");
  const std::string seconds = "Processor time per schedule, 0 for no limit (default " +
                              std::to_string(machine.max_seconds) + ")";
  add_number(app, "--max-seconds", machine.max_seconds, 0, UINT32_MAX, seconds.c_str());
  add_number(app, "--max-threads", machine.max_threads, 0, UINT64_MAX,
             "GPU threads per schedule, over all launches, 0 for no limit (default 1000000000)");
  machine.max_memory = usable_memory_mib();
  add_number(app, "--max-memory", machine.max_memory, 0, UINT32_MAX,
             "MiB per schedule, 0 for no limit (default: three quarters of what there is)");
  add_number(app, "--max-output", machine.max_output, 0, UINT32_MAX,
             "MiB that a schedule may write, 0 for no limit (default 256)");
}

void add_check_flags(CLI::App& app, CheckCommand& command) {
  CheckOptions& options = command.options;
  add_number(app, "-n,--ranks", options.machine.ranks, 1, MachineOptions::kMaxRanks,
             "Start this many processes, as mpirun would");
  add_number(app, "--schedules", options.schedules, 1, UINT32_MAX,
             "Schedules to run (default 64, fewer for long programs)");
  const std::vector<std::string_view> policies = policy_names();
  CLI::Option* strategy =
      app.add_option("--strategy", options.strategy, "Use one strategy instead of the mix")
          ->check(CLI::IsMember(std::vector<std::string>(policies.begin(), policies.end())));
  app.add_flag("--exhaustive", options.exhaustive,
               "Run every schedule that differs, for a small program")
      ->excludes(strategy);
  app.add_option_function<std::string>(
         "--judge",
         [&options](const std::string& name) {
           options.machine.judge =
               static_cast<Judge>(std::ranges::find(kJudgeNames, name) - kJudgeNames.begin());
         },
         "With gfx942, races that hold on an MI300X are no errors (default formal)")
      ->check(CLI::IsMember(std::vector<std::string>(kJudgeNames.begin(), kJudgeNames.end())));
  add_number(app, "--time-limit", command.time_limit, 0, UINT32_MAX,
             "Seconds on the clock for the whole check (default: no limit)");
  add_common_flags(app, command);
  add_trace(app, command.reports);
  app.add_flag("--report-to-stderr", command.reports.to_stderr,
               "Print the report on standard error");
}

}  // namespace fenceline
