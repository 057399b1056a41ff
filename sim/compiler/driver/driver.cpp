#include "sim/compiler/driver/driver.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "sim/compiler/driver/front_end.h"
#include "sim/compiler/driver/link_inputs.h"
#include "sim/compiler/driver/make_rule.h"
#include "sim/compiler/driver/prebuilt.h"
#include "sim/compiler/driver/source_file.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/binaries.h"
#include "sim/support/files.h"
#include "sim/support/scratch.h"

namespace fenceline {

namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using Goal = Request::Goal;

CompiledUnit cached_unit(const Request& request, const Source& source) {
  const CacheEntry entry(source.file, clang_flags(request, source.language));
  if (std::optional<CompiledUnit> unit = entry.load()) return std::move(*unit);
  CompiledUnit unit = compile_unit(request, source);
  entry.save(unit);
  return unit;
}

std::string output_for(const Request& request, const Source& source) {
  if (!request.output.empty()) return request.output;
  return source.file.filename().replace_extension(request.goal == Goal::kObjects ? ".o" : ".co");
}

fs::path rule_file_for(const Request& request, const Source& source) {
  if (!request.dependencies.file.empty()) return request.dependencies.file;
  return fs::path(output_for(request, source)).replace_extension(".d");
}

void refuse_to_overwrite_inputs(const Request& request) {
  std::set<fs::path> outputs{request.output};
  for (const Source& source : request.sources) {
    outputs.insert(output_for(request, source));
    if (request.dependencies.wanted) outputs.insert(rule_file_for(request, source));
  }
  for (const fs::path& output : outputs) {
    for (const std::string& input : request.files) {
      if (std::error_code absent; fs::equivalent(output, input, absent))
        refuse_request(output.string() + " is both an input and the output");
    }
  }
}

void ask_clang(const Request& request) {
  const Language language = request.sources.empty() ? Language::kHip : request.sources[0].language;
  Arguments command{FENCELINE_CLANG, "--cuda-host-only"};
  std::ranges::move(clang_flags(request, language), std::back_inserter(command));
  for (const Source& source : request.sources) command.push_back(source.file);
  const DependencyFlags& rule = request.dependencies;
  for (const auto& [flag, value] :
       {std::pair{"-o", request.output}, {"-MF", rule.file}, {"-MT", rule.target}}) {
    if (!value.empty()) command.insert(command.end(), {flag, value});
  }
  if (std::ranges::count(command, "--version") != 0)
    std::cout << "HIP version: " << request.hip.version_text() << std::endl;
  if (Subprocess(command).wait() != 0) throw CompileError("");
}

void link_device_code(Request& request, const ScratchFolder& scratch) {
  Translation translation{.kind = Translation::Kind::kLinkedCode,
                          .device = linked_files(request.link_inputs),
                          .object = scratch / "device.o",
                          .target = request.target};
  std::erase_if(translation.device, [](const std::string& file) {
    return !is_archive(file) && !has_section(file, kDeviceCodeSection);
  });
  if (translation.device.empty()) return;
  std::cerr << run_passes(translation);
  if (fs::exists(translation.object))
    request.link_inputs.insert(request.link_inputs.begin(), translation.object);
}

// The runtime comes before libc, so that its pthreads and clocks are the ones found. Symbols are
// bound at the start, and so once for all schedules.
void link_program(Request& request, const ScratchFolder& scratch) {
  const std::string& output = request.output;
  link_device_code(request, scratch);
  const fs::path runtime = runtime_library();
  // Fenceline's own programs move together with the runtime.
  std::error_code absent;
  const bool is_own =
      fs::equivalent(fs::path(output).parent_path(), installation() / "bin", absent);
  Arguments link{"-fuse-ld=lld", "-Wl,-z,now", "-o",     output,
                 runtime,        "-Xlinker",   "-rpath", "-Xlinker"};
  link.push_back(is_own ? "$ORIGIN/../lib" : runtime.parent_path());
  const bool is_program = std::ranges::count(request.link_inputs, "-shared") == 0;
  if (is_program) link.emplace_back("-no-pie");
  link.insert(link.end(), request.toolchain_flags.begin(), request.toolchain_flags.end());
  link.insert(link.end(), request.link_inputs.begin(), request.link_inputs.end());
  // An archive adds nothing to a program that does not use it.
  link.push_back(installation() / "lib" / FENCELINE_HOST_LIBRARY);
  Clang(link, scratch / "link.log").require_success();

  const std::string refusals = is_program ? refusals_for(output, scratch) : "";
  if (refusals.empty()) return;
  write_or_refuse(scratch / "refusals.c", refusals);
  link.insert(link.end(), {"-Wl,--export-dynamic-symbol=hip*,--export-dynamic-symbol=hsa_*", "-x",
                           "c", scratch / "refusals.c"});
  Clang(link, scratch / "link.log").require_success();
}

void link_code_object(const Request& request, const ScratchFolder& scratch) {
  const Source& source = request.sources.front();
  Clang({"-fuse-ld=lld", "-shared", "-Wl,--as-needed", "-o", output_for(request, source),
         request.link_inputs[source.place]},
        scratch / "link.log")
      .require_success();
}

void make_archive(const Request& request) {
  const std::string& output = request.output;
  Arguments command{beside_clang("llvm-ar"), "qcsDL", output};
  std::ranges::copy_if(request.link_inputs, std::back_inserter(command),
                       [](const std::string& input) { return fs::is_regular_file(input); });
  unlink(output.c_str());
  if (Subprocess(command).wait() != 0) refuse_request("cannot make the archive " + output);
}

}  // namespace

bool is_source_file(const fs::path& path) {
  constexpr std::array kExtensions{".hip", ".cu", ".cpp", ".cc", ".cxx"};
  return std::ranges::find(kExtensions, path.extension()) != kExtensions.end();
}

bool is_simulated_program(const fs::path& path) {
  return has_dynamic_symbol(path, "fenceline_boot") &&
         (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

std::set<std::string> compile(const Arguments& arguments, Cache cache, Dialect dialect) {
  Request request = Request::parse(arguments, dialect);
  if (request.goal == Goal::kClangOnly) {
    ask_clang(request);
    return request.files;
  }
  refuse_to_overwrite_inputs(request);
  const ScratchFolder scratch;
  for (const Source& source : request.sources) {
    const std::string output = output_for(request, source);
    const bool cached = cache == Cache::kUse && request.goal != Goal::kCodeObject;
    const CompiledUnit unit = cached ? cached_unit(request, source) : compile_unit(request, source);
    std::cerr << unit.warnings;
    std::string& object = request.link_inputs[source.place];
    object = request.goal == Goal::kObjects
                 ? output
                 : (scratch / (std::to_string(source.place) + ".o")).string();
    write_or_refuse(object, unit.object);
    if (request.dependencies.wanted)
      write_or_refuse(rule_file_for(request, source),
                      make_rule(request.dependencies, output, source, unit.headers));
    std::ranges::copy_if(unit.headers, std::inserter(request.files, request.files.end()),
                         [](const std::string& header) {
                           return fs::is_regular_file(header) && !is_system_source(header);
                         });
  }
  if (request.goal == Goal::kProgram) link_program(request, scratch);
  if (request.goal == Goal::kArchive) make_archive(request);
  if (request.goal == Goal::kCodeObject) link_code_object(request, scratch);
  return request.files;
}

}  // namespace fenceline
