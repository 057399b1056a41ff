#include "sim/compiler/driver/front_end.h"

#include <algorithm>
#include <fstream>

#include "sim/compiler/driver/hints.h"
#include "sim/compiler/driver/hip_headers.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/files.h"
#include "sim/support/packing.h"
#include "sim/support/scratch.h"

namespace fenceline {

namespace {

namespace fs = std::filesystem;

constexpr const char* kPrelude =
#include "prelude.inc"
    ;

// One run of clang, which lists the headers that it reads.
class Half {
 public:
  Half(const Request& request, const Source& source, const ScratchFolder& scratch,
       const std::string& side)
      : bitcode(scratch / (side + ".bc")),
        list_(scratch / (side + ".headers")),
        clang_(arguments(request, source, scratch, side), scratch / (side + ".log")) {}

  // Waits for it, and returns its warnings.
  std::string finish(const HipHeaders& hip, std::set<std::string>& headers) {
    if (!clang_.wait()) clang_.fail(hint_for(clang_.messages(), hip));
    std::ifstream list(list_);
    for (std::string header; std::getline(list, header);) headers.insert(header);
    return clang_.messages();
  }

  const fs::path bitcode;

 private:
  // Device code has no lifetime markers, because their cleanup blocks merge paths that the source
  // keeps apart, which would change where lanes reconverge.
  std::vector<std::string> arguments(const Request& request, const Source& source,
                                     const ScratchFolder& scratch, const std::string& side) const {
    std::vector<std::string> words = clang_flags(request, source.language);
    if (source.language == Language::kHip) {
      // It tells static names apart, even when one file is compiled in two ways. Clang's driver
      // would not pass it to a host side that is compiled alone.
      std::string identity = fs::absolute(source.file).lexically_normal();
      for (const std::string& word : words) identity += word;
      words.insert(words.end(), {"-fuse-cuid=none", "-Xclang", "-cuid=" + digest(identity),
                                 "--cuda-" + side + "-only", "-include", scratch / "prelude.h"});
    }
    // The pattern marks where each local is declared. The user's own choice comes later, and wins.
    if (side == "device")
      words.insert(words.begin(),
                   {"-ftrivial-auto-var-init=pattern", "-Xclang", "-disable-lifetime-markers"});
    if (side == "device" &&
        std::ranges::none_of(request.compile_flags,
                             [](const std::string& flag) { return flag.starts_with("-g"); }))
      words.insert(words.end(), {"-g", "-Xclang", "-dwarf-debug-flags", "-Xclang", kOnlyForTypes});
    words.insert(words.end(), {"-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file",
                               "-Xclang", list_, "-Xclang", "-disable-llvm-passes", "-emit-llvm",
                               "-c", "-o", bitcode, source.file});
    return words;
  }

  fs::path list_;
  Clang clang_;
};

bool calls_shmem(const Source& ir) {
  const std::string text = read_file(ir.file);
  return text.find("@nvshmem") != std::string::npos || text.find("@rocshmem_") != std::string::npos;
}

Translation::Kind kind_of(const Request& request, const Source& source) {
  if (source.language == Language::kDeviceIr) return Translation::Kind::kForeignCode;
  if (request.goal == Request::Goal::kCodeObject) return Translation::Kind::kCodeObject;
  return request.relocatable && source.language == Language::kHip
             ? Translation::Kind::kRelocatableUnit
             : Translation::Kind::kUnit;
}

}  // namespace

std::vector<std::string> clang_flags(const Request& request, Language language) {
  std::vector<std::string> flags{"-gline-tables-only", "-Wno-unused-command-line-argument"};
  if (language != Language::kC) flags.emplace_back("-std=gnu++20");
  // They come before those of any MPI or RCCL that the build names.
  flags.insert(flags.end(), {"-I", installation() / "include/fenceline/libraries"});
  std::ranges::copy_if(
      request.compile_flags, std::back_inserter(flags), [&](const std::string& flag) {
        return !flag.starts_with("-std=") ||
               (flag.find("++") == std::string::npos) == (language == Language::kC);
      });
  std::ranges::move(request.hip.flags(), std::back_inserter(flags));
  flags.insert(flags.end(), {"-I", installation() / "include", "-O2", "-fPIC"});
  if (language != Language::kHip) {
    flags.insert(flags.end(),
                 {"-D__HIP_PLATFORM_AMD__=1", "-x", language == Language::kC ? "c" : "c++"});
    return flags;
  }
  if (request.relocatable && request.goal != Request::Goal::kCodeObject)
    flags.emplace_back("-fgpu-rdc");
  flags.insert(flags.end(), {"--offload-arch=" + request.target, "-nogpulib", "-x", "hip"});
  return flags;
}

std::string run_passes(const Translation& translation) {
  const fs::path folder = fs::path(translation.object).parent_path();
  const std::vector<uint8_t> bytes = pack<Translation>(translation);
  write_or_refuse(folder / "job", {bytes.begin(), bytes.end()});
  const int status =
      Subprocess({llvm_program(), "translate", folder / "job"}, {}, folder / "llvm.log").wait();
  if (status == 0) return read_file(folder / "llvm.log");
  fail_with_log(folder / "llvm.log",
                status < 0 ? "fenceline: internal error: the translator crashed\n" : "");
}

CompiledUnit compile_unit(const Request& request, const Source& source) {
  const ScratchFolder scratch;
  Translation translation{
      .kind = kind_of(request, source), .object = scratch / "unit.o", .target = request.target};
  write_or_refuse(scratch / "prelude.h", kPrelude);
  std::optional<Half> device;
  std::optional<Half> host;
  if (source.language == Language::kHip)
    translation.device = {device.emplace(request, source, scratch, "device").bitcode};
  if (translation.needs_host_bitcode())
    translation.host = host.emplace(request, source, scratch, "host").bitcode;
  if (translation.kind == Translation::Kind::kForeignCode) {
    translation.device = {source.file};
    if (calls_shmem(source)) {
      const Source library{scratch / "shmem.hip", Language::kHip};
      write_or_refuse(library.file, "#include <fenceline/device/triton_shmem.h>\n");
      translation.device.push_back(device.emplace(request, library, scratch, "device").bitcode);
    }
  }

  // The device pass repeats the host's warnings.
  std::set<std::string> headers;
  std::string warnings = device ? device->finish(request.hip, headers) : "";
  if (host) warnings = host->finish(request.hip, headers);
  headers.erase(scratch / "prelude.h");
  for (const std::string& header : headers) {
    if (header.ends_with("hip/hip_version.h")) translation.hip_version = hip_version_in(header);
  }
  warnings += run_passes(translation);
  return {read_file(translation.object), warnings, {headers.begin(), headers.end()}};
}

}  // namespace fenceline
