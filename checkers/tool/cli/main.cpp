// `fenceline`, and the compilers that are links to it.
#include <iostream>

#include "checkers/report/report.h"
#include "checkers/tool/cli/passed_on.h"
#include "checkers/tool/cli/report_files.h"
#include "checkers/tool/cli/subcommands.h"
#include "checkers/tool/worker/capacity.h"
#include "checkers/tool/worker/interrupt.h"
#include "sim/compiler/driver/driver.h"

namespace fenceline {
namespace {

constexpr const char* kExamples = R"(Examples:
  fenceline check ring.hip --html ring.html
  fenceline list
  fenceline run bug/missing-fence
  fenceline check --help

Exit status: 0 no error found, 1 errors found, 2 bad usage or a compile error, 3 inconclusive.)";

constexpr const char* kCompilerHelp = R"(Build HIP sources for the simulator, in place of hipcc
Usage: fenceline cc [hipcc's flags] FILE... [-c] [-o OUTPUT]

Example:
  fenceline cc ring.hip -o ring && fenceline check ring
)";

int run_subcommand(Arguments arguments) {
  CLI::App app("Runs multi-GPU HIP programs on a CPU and finds their synchronisation bugs.",
               "fenceline");
  app.set_version_flag("--version", "fenceline " FENCELINE_VERSION);
  app.footer(kExamples);
  void_earlier_reports(arguments);
  Action action;
  for (const Subcommand& one : subcommands()) {
    const bool is_named = !arguments.empty() && arguments.front() == one.name;
    SubjectSpec passed;
    if (is_named && one.takes_tail) passed.arguments = take_tail(arguments);
    if (is_named && one.takes_compile_flags) passed.compile_flags = take_compile_flags(arguments);
    Action own = one.define(*app.add_subcommand(one.name, one.summary), passed);
    if (is_named) action = std::move(own);
  }
  app.add_subcommand("cc", "Build HIP sources for the simulator, in place of hipcc");

  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  if (!action || app.get_subcommands().size() != 1) {
    std::string names;
    for (const Subcommand& one : subcommands()) names += std::string(one.name) + ", ";
    throw CLI::RequiredError("A command (" + names + "or cc)");
  }
  return action();
}

// Build tools want a compiler to be one word, so links with these names act as `fenceline cc`.
int run_as(const std::string& name, Arguments arguments) {
  const bool as_clang =
      name.ends_with("clang++") || name.ends_with("clang") || name.ends_with("mpicc");
  if (!as_clang && !name.ends_with("hipcc") && !name.ends_with("mpicxx")) {
    if (arguments.empty() || arguments.front() != "cc") return run_subcommand(std::move(arguments));
    arguments.erase(arguments.begin());
    if (arguments.size() == 1 && (arguments[0] == "--help" || arguments[0] == "-h")) {
      std::cout << kCompilerHelp;
      return kExitClean;
    }
  }
  const bool cached = std::erase(arguments, "--fenceline-cache") != 0;
  compile(arguments, cached ? Cache::kUse : Cache::kNone,
          as_clang ? Dialect::kClang : Dialect::kHipcc);
  return kExitClean;
}

}  // namespace
}  // namespace fenceline

int main(int argc, char** argv) {
  try {
    if (fenceline::jobs_with_enough_files() == 0)
      throw std::runtime_error("ulimit -n allows too few open files; raise it to 32 or more");
    fenceline::catch_interrupts();
    return fenceline::run_as(std::filesystem::path(argv[0]).filename(), {argv + 1, argv + argc});
  } catch (const fenceline::CompileError& error) {
    if (fenceline::acknowledge_interrupt()) return fenceline::kExitInconclusive;
    std::cerr << error.what();
  } catch (const std::exception& error) {
    std::cerr << "fenceline: " << error.what() << "\n";
  }
  return fenceline::kExitUsage;
}
