#include "sim/compiler/driver/prebuilt.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "sim/compiler/driver/toolchain.h"
#include "sim/support/binaries.h"
#include "sim/support/files.h"

namespace fenceline {

namespace {

// The loader lists each as "NAME => PATH (ADDRESS)", and runs none of their code.
std::vector<std::string> libraries_of(const std::filesystem::path& program,
                                      const ScratchFolder& scratch) {
  Subprocess({"/lib64/ld-linux-x86-64.so.2", "--list", absolute(program)}, scratch / "libraries",
             scratch / "loader.log")
      .wait();
  const std::string list = read_file(scratch / "libraries");
  std::vector<std::string> paths;
  for (const llvm::StringRef line : llvm::split(list, '\n'))
    paths.emplace_back(line.split(" => ").second.rsplit(" (").first);
  return paths;
}

}  // namespace

bool is_amds_runtime(const std::filesystem::path& library) {
  const std::string name = library.filename();
  return name.starts_with("libamdhip64.so") || name.starts_with("libhsa-runtime64.so");
}

std::string refusals_for(const std::filesystem::path& program, const ScratchFolder& scratch) {
  std::set<std::string> calls;
  for (const std::string& library : libraries_of(program, scratch)) {
    if (is_amds_runtime(library)) calls.merge(exported_symbols(library));
  }
  if (calls.empty()) return {};
  const std::set<std::string> modelled = exported_symbols(runtime_library());
  std::string source = "void fenceline_refuse_call(const char*);\n";
  for (const std::string& call : calls) {
    if (modelled.contains(call) || !(call.starts_with("hip") || call.starts_with("hsa_")) ||
        call.find('.') != call.npos)
      continue;
    source += llvm::formatv(
        "__attribute__((weak)) void {0}(void) {{ fenceline_refuse_call(\"{0}\"); }\n", call);
  }
  return source;
}

}  // namespace fenceline
