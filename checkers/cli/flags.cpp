#include "checkers/cli/flags.h"

#include <CLI/CLI.hpp>
#include <charconv>

#include "checkers/fuzz/share_files.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

using Arguments = std::vector<std::string>;

constexpr const char* kReportFlags = "Reports";
constexpr const char* kExamples = R"(Examples:
  fenceline check ring.hip --html ring.html
  fenceline list
  fenceline run bug/missing-fence
  fenceline check --help

Exit status: 0 no error found, 1 errors found, 2 bad usage or a compile error, 3 inconclusive.)";

// Takes digits only: CLI11 would read "010" as octal and "-1" as a very large number.
template <class Number>
void add_number(CLI::App& app, const char* flag, Number& value, uint64_t least, uint64_t most,
                const char* help) {
  const auto parse = [&value, flag, least, most](const std::string& text) {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < least ||
        number > most) {
      throw CLI::ValidationError(flag, "'" + text + "' is not a whole number from " +
                                           std::to_string(least) + " to " + std::to_string(most));
    }
    value = static_cast<Number>(number);
  };
  app.add_option_function<std::string>(flag, parse, help)->type_name("N");
}

void add_file(CLI::App& app, const char* flag, std::string& file, const char* help) {
  app.add_option(flag, file, help)
      ->type_name("FILE")
      ->group(kReportFlags)
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
}

void add_reports(CLI::App& app, ReportFiles& files) {
  add_file(app, "--json", files.json, "Also write the report as JSON");
  add_file(app, "--html", files.html, "... as a page with timelines");
  add_file(app, "--sarif", files.sarif, "... as SARIF 2.1.0, for code scanning");
  add_file(app, "--junit", files.junit, "... as JUnit XML");
}

void add_trace(CLI::App& app, ReportFiles& files) {
  add_file(app, "--trace", files.trace, "Write one schedule as a Chrome trace, for Perfetto");
}

// Those that check, run, audit and fuzz share.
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
             "Compute units per GPU (default 304)");
  add_number(app, "--hardware-queues", machine.hardware_queues, 1,
             MachineOptions::kMaxHardwareQueues,
             "Hardware queues per GPU, as GPU_MAX_HW_QUEUES (default 4)");
  add_number(app, "--max-iterations", machine.max_iterations, 1, UINT64_MAX,
             "Loop iterations per schedule, over all threads (default 200000000)");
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
  add_number(app, "--schedules", options.schedules, 1, UINT32_MAX,
             "Schedules to run (default 64, fewer for long programs)");
  const std::vector<std::string_view> policies = policy_names();
  CLI::Option* strategy =
      app.add_option("--strategy", options.strategy, "Use one strategy instead of the mix")
          ->check(CLI::IsMember(Arguments(policies.begin(), policies.end())));
  app.add_flag("--exhaustive", options.exhaustive,
               "Run every schedule that differs, for a small program")
      ->excludes(strategy);
  add_number(app, "--time-limit", command.time_limit, 0, UINT32_MAX,
             "Seconds on the clock for the whole check (default: no limit)");
  add_common_flags(app, command);
  add_trace(app, command.reports);
}

CLI::App& add_check(CLI::App& app, CheckCommand& command) {
  CLI::App& check =
      *app.add_subcommand("check", "Check a HIP program for races, ordering bugs and deadlocks");
  check.footer(R"(Also takes the compiler's -I, -D, -U, -std=, -L, -l, --offload-arch=, --rocm-path=
and -fgpu-rdc. Arguments after -- go to the program.

Examples:
  fenceline check ring.hip
  fenceline check ring.hip -DNDEBUG --gpus 2 --html ring.html -- --items 64)");
  check
      .add_option("files", command.subject.files,
                  "HIP sources, or a program built by 'fenceline cc'")
      ->required();
  add_check_flags(check, command);
  return check;
}

CLI::App& add_run(CLI::App& app, CheckCommand& command) {
  CLI::App& run = *app.add_subcommand("run", "Check a scenario");
  run.footer(R"(The scenario's parameters go after --.

Examples:
  fenceline run put-signal -- --help
  fenceline run put-signal --gpus 3 -- --team wavefront)");
  run.add_option("scenario", command.subject.files,
                 "A name from 'fenceline list', or the files of a scenario of your own")
      ->required();
  add_check_flags(run, command);
  return run;
}

CLI::App& add_fuzz(CLI::App& app, FuzzCommand& command) {
  CLI::App& fuzz = *app.add_subcommand(
      "fuzz", "Check a scenario with generated parameters, machines and schedules");
  fuzz.footer(R"(--gpus, --compute-units and --hardware-queues give the most that
a case may have.

Examples:
  fenceline fuzz rare/flags-alias
  fenceline fuzz all-reduce --seconds 600 --campaign overnight)");
  fuzz.add_option("scenario", command.subject.files,
                  "A name from 'fenceline list', or the files of a scenario of your own");
  fuzz.add_flag("--all", command.all, "Every scenario that is not a known bug");
  add_number(fuzz, "--cases", command.budget.cases, 1, UINT32_MAX,
             "Cases for each scenario (default 200, unless --seconds is given)");
  add_number(fuzz, "--seconds", command.budget.seconds, 1, UINT32_MAX,
             "Start no case after this long");
  command.options.machine.max_seconds = FuzzCommand::kDefaultSecondsPerCase;
  add_common_flags(fuzz, command);
  fuzz.add_option("--campaign", command.campaign,
                  "Save progress in this folder, and resume from it")
      ->type_name("DIR");
  const auto parse_share = [&command](const std::string& text) {
    command.share = fuzz::parse_share(text);
    if (!command.share)
      throw CLI::ValidationError("--share",
                                 "'" + text + "' is not I/N, with I below N and N at most 65536");
  };
  fuzz.add_option_function<std::string>(
          "--share", parse_share, "Run only share I of N, from 0 (default: as mpirun or srun says)")
      ->type_name("I/N");
  return fuzz;
}

CLI::App& add_merge(CLI::App& app, MergeCommand& command) {
  CLI::App& merge = *app.add_subcommand("merge", "Make one report from the shares of a campaign");
  merge.add_option("places", command.places, "Its folders, or its share files")->required();
  add_reports(merge, command.reports);
  merge.footer(R"(Example:
  fenceline merge overnight --html overnight.html)");
  return merge;
}

CLI::App& add_audit(CLI::App& app, CheckCommand& command, bool& library) {
  CLI::App& audit =
      *app.add_subcommand("audit", "Show which orders, scopes, fences and barriers are needed");
  audit.footer(R"(Arguments after -- go to the program or the scenario.

Example:
  fenceline audit all-reduce --gpus 3 -- --variant ring)");
  audit.add_option("program", command.subject.files, "What check or run takes")->required();
  audit.add_flag("--library", library, "Also weaken the sites inside the device library's calls");
  add_check_flags(audit, command);
  return audit;
}

CLI::App& add_list(CLI::App& app, ListCommand& command) {
  CLI::App& list = *app.add_subcommand("list", "Show the scenarios");
  list.add_option("files", command.subject.files, "Show those in these files instead")
      ->check(CLI::ExistingFile);
  list.add_flag("--names", command.names_only, "Only their names, one a line");
  list.footer(R"(Example:
  fenceline list --names)");
  return list;
}

CLI::App& add_replay(CLI::App& app, ReplayCommand& command) {
  CLI::App& replay = *app.add_subcommand("replay", "Reproduce one finding");
  replay.footer(R"(With --gdb, arguments after -- go to gdb.

Example:
  fenceline replay fenceline-replays/ring.race-1.json --steps)");
  replay.add_option("file", command.file, "The replay file that a report names")->required();
  CLI::Option* steps =
      replay.add_flag("--steps", command.steps, "Print the synchronisation that led to it");
  CLI::Option* gdb =
      replay.add_flag("--gdb", command.gdb, "Stop in gdb at the faulty access")->excludes(steps);
  add_reports(replay, command.reports);
  add_trace(replay, command.reports);
  for (CLI::Option* option : replay.get_options()) {
    if (option->get_group() == kReportFlags) gdb->excludes(option);
  }
  return replay;
}

CLI::App& add_doctor(CLI::App& app, DoctorCommand& command) {
  CLI::App& doctor = *app.add_subcommand("doctor", "Show the toolchain and headers, and try them");
  doctor.add_option("--rocm-path", command.rocm_path, "Try the HIP headers of this ROCm")
      ->type_name("DIR");
  doctor.add_flag("--supported", command.supported,
                  "List the builtins, instructions and HIP calls that are modelled");
  doctor.footer(R"(Example:
  fenceline doctor --supported)");
  return doctor;
}

// Removes and returns what follows "--".
Arguments take_tail(Arguments& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return {};
  Arguments tail(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return tail;
}

// Removes and returns the flags that are the compiler's, keeping their order.
Arguments take_compile_flags(Arguments& arguments) {
  Arguments flags;
  Arguments rest;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const bool takes_value = word.size() >= 2 && word[0] == '-' &&
                             std::string_view("IDULl").find(word[1]) != std::string::npos;
    const bool is_whole = word.starts_with("-std=") || word.starts_with("--offload-arch=") ||
                          word.starts_with("--rocm-path=") || word.starts_with("-fgpu-");
    if (!takes_value && !is_whole) {
      rest.push_back(word);
      continue;
    }
    flags.push_back(word);
    if (word.size() == 2 && i + 1 < arguments.size()) flags.push_back(arguments[++i]);
  }
  arguments = std::move(rest);
  return flags;
}

}  // namespace

int run_subcommand(Arguments arguments) {
  CLI::App app("Runs multi-GPU HIP programs on a CPU and finds their synchronisation bugs.",
               "fenceline");
  app.set_version_flag("--version", "fenceline " FENCELINE_VERSION);
  app.footer(kExamples);
  CheckCommand check;
  FuzzCommand fuzz;
  ListCommand list;
  MergeCommand merge;
  bool library = false;
  ReplayCommand replay;
  const CLI::App& check_app = add_check(app, check);
  const CLI::App& list_app = add_list(app, list);
  const CLI::App& run_app = add_run(app, check);
  const CLI::App& fuzz_app = add_fuzz(app, fuzz);
  const CLI::App& merge_app = add_merge(app, merge);
  const CLI::App& audit_app = add_audit(app, check, library);
  DoctorCommand doctor;
  const CLI::App& doctor_app = add_doctor(app, doctor);
  const CLI::App& replay_app = add_replay(app, replay);
  app.add_subcommand("cc", "Build HIP sources for the simulator, in place of hipcc");

  check.subject.arguments = fuzz.subject.arguments = replay.gdb_arguments = take_tail(arguments);
  if (!arguments.empty() && arguments.front() != "replay" && arguments.front() != "merge" &&
      arguments.front() != "doctor")
    check.subject.compile_flags = fuzz.subject.compile_flags = list.subject.compile_flags =
        take_compile_flags(arguments);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  if (app.get_subcommands().size() != 1)
    throw CLI::RequiredError(
        "A command (check, list, run, fuzz, merge, audit, replay, cc or doctor)");
  if (doctor_app.parsed()) return doctor.run();
  if (fuzz_app.parsed()) return fuzz.run();
  if (merge_app.parsed()) return merge.run();
  if (audit_app.parsed()) return check.run_audit(library);
  if (list_app.parsed()) return list.run();
  if (run_app.parsed()) return check.run_scenario();
  if (replay_app.parsed()) return replay.run();
  if (check_app.parsed()) return check.run();
  throw CLI::RequiredError("cc as the first argument");
}

}  // namespace fenceline
