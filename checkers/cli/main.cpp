// `fenceline`, and the compilers that are links to it.
#include <iostream>

#include "checkers/cli/flags.h"
#include "checkers/explore/interrupt.h"
#include "sim/compiler/driver.h"

namespace fenceline {
namespace {

constexpr const char* kCompilerHelp = R"(Build HIP sources for the simulator, in place of hipcc
Usage: fenceline cc [hipcc's flags] FILE... [-c] [-o OUTPUT]

Example:
  fenceline cc ring.hip -o ring && fenceline check ring
)";

// Build tools want a compiler to be one word, so links with these names act as `fenceline cc`.
int run_as(const std::string& name, std::vector<std::string> arguments) {
  const bool as_clang = name.ends_with("clang++") || name.ends_with("clang");
  if (!as_clang && !name.ends_with("hipcc")) {
    if (arguments.empty() || arguments.front() != "cc") return run_subcommand(std::move(arguments));
    arguments.erase(arguments.begin());
    if (arguments.size() == 1 && (arguments[0] == "--help" || arguments[0] == "-h")) {
      std::cout << kCompilerHelp;
      return kExitClean;
    }
  }
  compile(arguments, Cache::kNone, as_clang ? Dialect::kClang : Dialect::kHipcc);
  return kExitClean;
}

}  // namespace
}  // namespace fenceline

int main(int argc, char** argv) {
  try {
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
