#include "checkers/tool/cli/subcommands.h"

#include "checkers/tool/cli/flags.h"
#include "checkers/tool/fuzz/share_files.h"

namespace fenceline {
namespace {

Action define_check(CLI::App& app, const SubjectSpec& passed) {
  const auto command = std::make_shared<CheckCommand>();
  command->subject = passed;
  app.footer(R"(Also takes the compiler's -I, -D, -U, -std=, -L, -l, --offload-arch=, --rocm-path=
and -fgpu-rdc, and for a script --python. Arguments after -- go to the program.

Examples:
  fenceline check ring.hip
  fenceline check ring.hip -DNDEBUG --gpus 2 --html ring.html -- --items 64)");
  app.add_option("files", command->subject.files,
                 "HIP sources, a Python script, or a program built by 'fenceline cc'")
      ->required();
  add_check_flags(app, *command);
  return [command] { return command->run(); };
}

Action define_run(CLI::App& app, const SubjectSpec& passed) {
  const auto command = std::make_shared<CheckCommand>();
  command->subject = passed;
  app.footer(R"(The scenario's parameters go after --.

Examples:
  fenceline run put-signal -- --help
  fenceline run put-signal --gpus 3 -- --team wavefront)");
  app.add_option("scenario", command->subject.files,
                 "A name from 'fenceline list', or the files of a scenario of your own")
      ->required();
  add_check_flags(app, *command);
  return [command] { return command->run_scenario(); };
}

Action define_fuzz(CLI::App& app, const SubjectSpec& passed) {
  const auto command = std::make_shared<FuzzCommand>();
  command->subject = passed;
  app.footer(R"(--gpus, --compute-units and --hardware-queues give the most that
a case may have.

Examples:
  fenceline fuzz rare/flags-alias
  fenceline fuzz all-reduce --seconds 600 --campaign overnight)");
  app.add_option("scenario", command->subject.files,
                 "A name from 'fenceline list', or the files of a scenario of your own");
  app.add_flag("--all", command->all, "Every scenario that is not a known bug");
  add_number(app, "--cases", command->budget.cases, 1, UINT32_MAX,
             "Cases for each scenario (default 200, unless --seconds is given)");
  add_number(app, "--seconds", command->budget.seconds, 1, UINT32_MAX,
             "Start no case after this long");
  command->options.machine.max_seconds = FuzzCommand::kDefaultSecondsPerCase;
  add_common_flags(app, *command);
  app.add_option("--campaign", command->campaign,
                 "Save progress in this folder, and resume from it")
      ->type_name("DIR");
  const auto parse_share = [command](const std::string& text) {
    command->share = fuzz::parse_share(text);
    if (!command->share)
      throw CLI::ValidationError("--share",
                                 "'" + text + "' is not I/N, with I below N and N at most 65536");
  };
  app.add_option_function<std::string>(
         "--share", parse_share, "Run only share I of N, from 0 (default: as mpirun or srun says)")
      ->type_name("I/N");
  return [command] { return command->run(); };
}

Action define_merge(CLI::App& app, const SubjectSpec& /*passed*/) {
  const auto command = std::make_shared<MergeCommand>();
  app.add_option("places", command->places, "Its folders, or its share files")->required();
  add_reports(app, command->reports);
  app.footer(R"(Example:
  fenceline merge overnight --html overnight.html)");
  return [command] { return command->run(); };
}

Action define_audit(CLI::App& app, const SubjectSpec& passed) {
  const auto command = std::make_shared<AuditCommand>();
  command->subject = passed;
  app.footer(R"(Arguments after -- go to the program or the scenario.

Example:
  fenceline audit all-reduce --gpus 3 -- --variant ring)");
  app.add_option("program", command->subject.files, "What check or run takes")->required();
  app.add_flag("--library", command->library,
               "Also weaken the sites inside the device library's calls");
  add_check_flags(app, *command);
  return [command] { return command->run(); };
}

Action define_list(CLI::App& app, const SubjectSpec& passed) {
  const auto command = std::make_shared<ListCommand>();
  command->subject = passed;
  app.add_option("files", command->subject.files, "Show those in these files instead")
      ->check(CLI::ExistingFile);
  app.add_flag("--names", command->names_only, "Only their names, one a line");
  app.footer(R"(Example:
  fenceline list --names)");
  return [command] { return command->run(); };
}

Action define_replay(CLI::App& app, const SubjectSpec& passed) {
  const auto command = std::make_shared<ReplayCommand>();
  command->gdb_arguments = passed.arguments;
  app.footer(R"(With --gdb, arguments after -- go to gdb.

Example:
  fenceline replay fenceline-replays/ring.race-1.json --steps)");
  app.add_option("file", command->file, "The replay file that a report names")->required();
  CLI::Option* steps =
      app.add_flag("--steps", command->steps, "Print the synchronisation that led to it");
  CLI::Option* gdb =
      app.add_flag("--gdb", command->gdb, "Stop in gdb at the faulty access")->excludes(steps);
  add_reports(app, command->reports);
  add_trace(app, command->reports);
  for (CLI::Option* option : app.get_options()) {
    if (option->get_group() == kReportFlags) gdb->excludes(option);
  }
  return [command] { return command->run(); };
}

Action define_doctor(CLI::App& app, const SubjectSpec& /*passed*/) {
  const auto command = std::make_shared<DoctorCommand>();
  app.add_option("--rocm-path", command->rocm_path, "Try the HIP headers of this ROCm")
      ->type_name("DIR");
  app.add_option("--python", command->python, "Try this interpreter, in place of python3")
      ->type_name("FILE");
  app.add_flag("--supported", command->supported,
               "List the builtins, instructions and HIP calls that are modelled");
  app.footer(R"(Example:
  fenceline doctor --supported)");
  return [command] { return command->run(); };
}

constexpr auto kSubcommands = std::to_array<Subcommand>({
    {"check", "Check a HIP program for races, ordering bugs and deadlocks", define_check, true,
     true},
    {"list", "Show the scenarios", define_list, true, false},
    {"run", "Check a scenario", define_run, true, true},
    {"fuzz", "Check a scenario with generated parameters, machines and schedules", define_fuzz,
     true, true},
    {"merge", "Make one report from the shares of a campaign", define_merge, false, false},
    {"audit", "Show which orders, scopes, fences and barriers are needed", define_audit, true,
     true},
    {"doctor", "Show the toolchain and headers, and try them", define_doctor, false, false},
    {"replay", "Reproduce one finding", define_replay, false, true},
});

}  // namespace

std::span<const Subcommand> subcommands() { return kSubcommands; }

}  // namespace fenceline
