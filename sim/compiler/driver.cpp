#include "sim/compiler/driver.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <iostream>

#include "sim/compiler/cache.h"
#include "sim/compiler/scratch.h"
#include "sim/compiler/source_file.h"
#include "sim/compiler/toolchain.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

// Clang lists the headers that it reads in a file with this suffix.
constexpr const char* kHeaderList = ".headers";

// HIP 5.2 declares this in the device pass only, so that no kernel which calls it would compile.
constexpr const char* kHostPrelude = "__attribute__((device)) long long wall_clock64();\n";

struct Request {
  Arguments compile_flags;
  Arguments link_inputs;  // Sources stand in their place among objects and libraries.
  std::vector<size_t> sources;
  std::set<std::string> files_read;
  std::string output;
  bool link = true;
};

[[noreturn]] void refuse(const std::string& why) { throw CompileError("fenceline: " + why + "\n"); }

bool starts_with_any(const std::string& text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool takes_value(std::string_view flag) {
  constexpr std::array kFlags{"-o",      "-x",       "-I",      "-D",    "-U",       "-L",
                              "-l",      "-MF",      "-MT",     "-MQ",   "-include", "-isystem",
                              "-iquote", "-Xlinker", "-Xclang", "-mllvm"};
  return std::ranges::find(kFlags, flag) != kFlags.end();
}

// The target and the optimisation are fixed, and AMD's runtime is replaced.
bool is_ignored(const std::string& flag) {
  return starts_with_any(flag, {"-O", "-x", "--offload-arch", "--amdgpu-target", "-lamdhip64",
                                "--hip-link", "-fno-strict-aliasing", "-fno-gpu-rdc", "-mllvm"}) ||
         flag == "-g0";
}

void add_input(Request& request, const std::string& input, bool forced_source) {
  if (!fs::is_regular_file(input)) refuse(input + ": no such file");
  if (forced_source || is_source_file(input)) request.sources.push_back(request.link_inputs.size());
  request.link_inputs.push_back(input);
  request.files_read.insert(input);
}

Request parse(const Arguments& arguments) {
  Request request;
  bool forced_source = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    Arguments whole{flag};
    if (takes_value(flag)) {
      if (++i == arguments.size()) refuse(flag + " needs a value");
      whole.push_back(arguments[i]);
    }
    if (flag == "-x") forced_source = whole.back() != "none";
    if (flag == "-fgpu-rdc" || flag == "-E" || flag == "-S") refuse(flag + " is not supported");
    if (is_ignored(flag)) continue;

    if (flag == "-o") {
      request.output = whole.back();
    } else if (flag == "-c") {
      request.link = false;
    } else if (!flag.starts_with('-')) {
      add_input(request, flag, forced_source);
    } else {
      const bool for_linker = starts_with_any(flag, {"-l", "-L", "-Wl,", "-Xlinker", "-shared"});
      Arguments& list = for_linker ? request.link_inputs : request.compile_flags;
      list.insert(list.end(), whole.begin(), whole.end());
    }
  }
  if (request.link_inputs.empty()) refuse("no input files");
  if (!request.link && request.sources.size() > 1 && !request.output.empty()) {
    refuse("-c with -o takes one source file");
  }
  return request;
}

// Lifetime markers are left out because their cleanup blocks merge paths that the source keeps
// apart, which would change where lanes reconverge.
Arguments front_end(const Request& request, const fs::path& source, const std::string& side,
                    const fs::path& output) {
  Arguments arguments{"-std=gnu++20",
                      std::string("--rocm-path=") + FENCELINE_ROCM_PATH,
                      "-gline-tables-only",
                      "-Xclang",
                      "-sys-header-deps",
                      "-Xclang",
                      "-header-include-file",
                      "-Xclang",
                      output.string() + kHeaderList};
  arguments.insert(arguments.end(), request.compile_flags.begin(), request.compile_flags.end());
  const size_t unit = std::hash<std::string>{}(fs::absolute(source).lexically_normal());
  arguments.insert(arguments.end(), {"-I", installation() / "include", "--offload-arch=gfx942",
                                     "-nogpulib", "-O2", "-fPIC", "-Xclang", "-disable-llvm-passes",
                                     "-Xclang", "-disable-lifetime-markers",
                                     "-cuid=" + std::to_string(unit), "--cuda-" + side + "-only",
                                     "-emit-llvm", "-c", "-o", output, "-x", "hip", source});
  return arguments;
}

CompiledUnit compile_unit(const Request& request, const fs::path& source) {
  const ScratchFolder scratch;
  const fs::path device_bitcode = scratch / "device.bc";
  const fs::path host_bitcode = scratch / "host.bc";
  const fs::path prelude = scratch / "prelude.h";
  Clang device(front_end(request, source, "device", device_bitcode), scratch / "device.log");
  write_file(prelude, kHostPrelude);
  Arguments host_arguments = front_end(request, source, "host", host_bitcode);
  host_arguments.insert(host_arguments.end(), {"-include", prelude});
  Clang host(host_arguments, scratch / "host.log");
  device.require_success();
  host.require_success();

  const int status =
      Process({llvm_program(), "translate", device_bitcode, host_bitcode, scratch / "unit.o"}, {},
              scratch / "llvm.log")
          .wait();
  // The device pass repeats the host's warnings.
  const std::string messages = host.messages() + read_file(scratch / "llvm.log");
  if (status < 0)
    throw CompileError(messages + "fenceline: internal error: the translator crashed\n");
  if (status != 0) throw CompileError(messages);

  std::set<std::string> headers;
  for (const fs::path& bitcode : {device_bitcode, host_bitcode}) {
    std::ifstream list(bitcode.string() + kHeaderList);
    for (std::string header; std::getline(list, header);) headers.insert(header);
  }
  headers.erase(prelude);
  return {read_file(scratch / "unit.o"), messages, {headers.begin(), headers.end()}};
}

CompiledUnit cached_unit(const Request& request, const fs::path& source) {
  const CacheEntry entry(source, request.compile_flags);
  if (std::optional<CompiledUnit> unit = entry.load()) return std::move(*unit);
  CompiledUnit unit = compile_unit(request, source);
  entry.save(unit);
  return unit;
}

}  // namespace

bool is_source_file(const fs::path& path) {
  constexpr std::array kExtensions{".hip", ".cu", ".cpp", ".cc", ".cxx"};
  return std::ranges::find(kExtensions, path.extension()) != kExtensions.end();
}

bool file_contains(const fs::path& path, std::string_view text) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const auto size = static_cast<size_t>(std::max<off_t>(lseek(file, 0, SEEK_END), 0));
  void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return false;
  const bool found = memmem(bytes, size, text.data(), text.size()) != nullptr;
  munmap(bytes, size);
  return found;
}

bool is_simulated_program(const fs::path& path) {
  std::array<char, 5> magic{};
  std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  return std::string_view(magic.data()) == "\177ELF" && file_contains(path, "fenceline_boot") &&
         (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

std::string fingerprint(const fs::path& path) { return digest(read_file(path)); }

std::set<std::string> compile(const Arguments& arguments, Cache cache) {
  Request request = parse(arguments);
  const ScratchFolder scratch;
  for (const size_t index : request.sources) {
    const fs::path source = request.link_inputs[index];
    fs::path object = scratch / (std::to_string(index) + ".o");
    if (!request.link) {
      object = request.output.empty() ? source.filename().replace_extension(".o")
                                      : fs::path(request.output);
    }
    const CompiledUnit unit =
        cache == Cache::kUse ? cached_unit(request, source) : compile_unit(request, source);
    std::cerr << unit.warnings;
    if (!write_file(object, unit.object)) {
      const std::string why = std::strerror(errno);
      if (fs::is_regular_file(object)) unlink(object.c_str());
      refuse("cannot write " + object.string() + ": " + why);
    }
    std::ranges::copy_if(unit.headers, std::inserter(request.files_read, request.files_read.end()),
                         [](const std::string& header) {
                           return fs::is_regular_file(header) && !is_system_source(header);
                         });
    request.link_inputs[index] = object;
  }
  if (!request.link) return request.files_read;

  // The runtime comes before libc, so that its pthreads and clocks are the ones found. Symbols are
  // bound at the start, and so once for all schedules.
  const fs::path runtime = installation() / "lib" / FENCELINE_RUNTIME;
  Arguments link{"-fuse-ld=lld",
                 "-Wl,-z,now",
                 "-o",
                 request.output.empty() ? "a.out" : request.output,
                 runtime,
                 "-Xlinker",
                 "-rpath",
                 "-Xlinker",
                 runtime.parent_path()};
  if (std::ranges::count(request.link_inputs, "-shared") == 0) link.emplace_back("-no-pie");
  link.insert(link.end(), request.link_inputs.begin(), request.link_inputs.end());
  // An archive adds nothing to a program that does not use it.
  link.push_back(installation() / "lib" / FENCELINE_HOST_LIBRARY);
  Clang(link, scratch / "link.log").require_success();
  return request.files_read;
}

}  // namespace fenceline
