#include "sim/compiler/driver/request.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

#include <llvm/Support/Regex.h>
#include <algorithm>

#include "sim/compiler/driver/flags.h"
#include "sim/compiler/driver/prebuilt.h"
#include "sim/compiler/driver/target.h"
#include "sim/support/binaries.h"
#include "sim/support/files.h"

namespace fenceline {

namespace {

namespace fs = std::filesystem;
using llvm::is_contained;
using llvm::StringRef;

using namespace clang::options;

// Fenceline's runtime stands in for these.
bool is_replaced(const fs::path& library) {
  const std::string name = library.filename();
  return is_amds_runtime(library) ||
         llvm::Regex("^lib(mpi|mpi_cxx|mpicxx|mpich|mpichcxx|rccl|omp|gomp|iomp5)\\.so[.0-9]*$")
             .match(name);
}

// The optimisation, the linker and the packaging of device code are fixed.
bool is_ignored(const Flag& flag) {
  if (flag.is({OPT_Xarch__, OPT_Xarch_host, OPT_Xarch_device}))
    return is_ignored(parse_flags({flag.words.back(), ""}).front());
  if (flag.is({OPT_UNKNOWN})) {
    return llvm::any_of(std::array{"--offload-jobs", "-parallel-jobs", "--no-offload-", "-flto"},
                        [&](StringRef later) { return flag.words.front().starts_with(later); });
  }
  return flag.is({OPT_O_Group,
                  OPT_mllvm,
                  OPT_flto_EQ,
                  OPT_flto_jobs_EQ,
                  OPT_fuse_ld_EQ,
                  OPT_Xoffload_linker,
                  OPT_offload_new_driver,
                  OPT_no_offload_new_driver,
                  OPT_offload_compress,
                  OPT_offload_compression_level_EQ,
                  OPT_no_offload_compress,
                  OPT_no_offload_arch_EQ,
                  OPT_rocm_device_lib_path_EQ,
                  OPT_hip_device_lib_EQ,
                  OPT_save_temps_EQ,
                  OPT_rtlib_EQ,
                  OPT_unwindlib_EQ,
                  OPT_R_value_Group,
                  OPT_g0,
                  OPT_v,
                  OPT_pie,
                  OPT_hip_link,
                  OPT_offload_host_only,
                  OPT_gpu_bundle_output,
                  OPT_no_gpu_bundle_output,
                  OPT_fno_strict_aliasing}) ||
         (flag.is({OPT_l}) && is_replaced("lib" + flag.value + ".so")) ||
         (flag.is({OPT_target}) && flag.value.starts_with("amdgcn")) ||
         (flag.is({OPT_INPUT}) && is_replaced(flag.value));
}

bool is_for_linker(const Flag& flag) {
  return flag.is_linker_input ||
         flag.is({OPT_L, OPT_u, OPT_s, OPT_rdynamic, OPT_shared, OPT_shared_libgcc,
                  OPT_static_libgcc, OPT_static_libstdcxx, OPT_no_pie});
}

void require_support(const Flag& flag) {
  if (flag.is({OPT_S, OPT_emit_llvm, OPT_static, OPT_r, OPT_fsanitize_EQ}))
    refuse_request(flag.words.front() + " is not supported");
  if (flag.words.front() == "-") refuse_request("the source must be a file, not standard input");
  const llvm::Triple host(llvm::Triple::normalize(flag.value));
  if (flag.is({OPT_target}) && (host.getArch() != llvm::Triple::x86_64 || !host.isOSLinux()))
    refuse_request("programs run on this computer, so the target must be x86_64-linux-gnu, not " +
                   flag.value);
}

std::optional<Language> language_of(const fs::path& file, Dialect dialect) {
  const std::string extension = file.extension();
  if (extension == ".c") return Language::kC;
  if (extension == ".ll" || extension == ".llir") return Language::kDeviceIr;
  if (!is_source_file(file)) return std::nullopt;
  return dialect == Dialect::kHipcc || extension == ".hip" || extension == ".cu" ? Language::kHip
                                                                                 : Language::kCxx;
}

bool has_device_code(Language language) {
  return language == Language::kHip || language == Language::kDeviceIr;
}

class RequestParser {
 public:
  explicit RequestParser(Dialect dialect) : dialect_(dialect) {}

  Request parse(const std::vector<std::string>& words) {
    for (const Flag& flag : parse_flags(words)) take(flag);
    if (request_.link_inputs.empty() && is_contained(words, "-v")) {
      request_.compile_flags.emplace_back("-v");
      request_.goal = Request::Goal::kClangOnly;
    }
    request_.target = choose_target(targets_);
    request_.hip = HipHeaders::find(rocm_);
    if (request_.hip.version == 0)
      refuse_request("there are no HIP headers under " + request_.hip.root.string() + "/include");
    return std::move(request_);
  }

 private:
  void take(const Flag& flag) {
    if (is_ignored(flag)) return;
    require_support(flag);
    if (take_goal(flag) || take_setting(flag) || take_dependency_flag(flag)) return;
    if (flag.is({OPT_INPUT})) return take_input(flag.value);
    const StringRef word = flag.words.front();
    if (flag.is({OPT_E, OPT_M, OPT_MM, OPT_fsyntax_only, OPT__version, OPT_dumpversion,
                 OPT_dumpmachine}) ||
        word.ltrim('-').starts_with("print-"))
      request_.goal = Request::Goal::kClangOnly;
    if (flag.is({OPT_B})) llvm::append_range(request_.toolchain_flags, flag.words);
    if (flag.is({OPT_fopenmp_EQ})) return request_.compile_flags.push_back("-fopenmp");
    if (flag.is({OPT_l})) return request_.link_inputs.push_back("-l" + flag.value);
    llvm::append_range(is_for_linker(flag) ? request_.link_inputs : request_.compile_flags,
                       flag.words);
  }

  bool take_goal(const Flag& flag) {
    using enum Request::Goal;
    Request::Goal goal = kProgram;
    if (flag.is({OPT_c})) goal = kObjects;
    if (flag.is({OPT_emit_static_lib})) goal = kArchive;
    if (flag.is({OPT_offload_device_only})) goal = kCodeObject;
    request_.goal = std::max(request_.goal, goal);
    return goal != kProgram;
  }

  bool take_setting(const Flag& flag) {
    if (flag.is({OPT_o})) {
      request_.output = flag.value;
    } else if (flag.is({OPT_x})) {
      take_language(flag.value);
    } else if (flag.is({OPT_offload_arch_EQ})) {
      for (const StringRef target : llvm::split(flag.value, ',')) targets_.emplace_back(target);
    } else if (flag.is({OPT_rocm_path_EQ, OPT_hip_path_EQ})) {
      rocm_ = flag.value;
    } else if (flag.is({OPT_fgpu_rdc, OPT_fno_gpu_rdc})) {
      request_.relocatable = flag.is({OPT_fgpu_rdc});
    } else {
      return false;
    }
    return true;
  }

  void take_language(StringRef name) {
    forced_ = Language::kHip;
    if (name == "none") forced_.reset();
    if (name == "c++" && dialect_ == Dialect::kClang) forced_ = Language::kCxx;
    if (name == "c") forced_ = Language::kC;
    if (name == "ir") forced_ = Language::kDeviceIr;
    if (name.ends_with("-header")) refuse_request("precompiled headers are not supported");
  }

  bool take_dependency_flag(const Flag& flag) {
    DependencyFlags& flags = request_.dependencies;
    flags.wanted |= flag.is({OPT_MD, OPT_MMD});
    flags.system_headers |= flag.is({OPT_MD});
    flags.phony_targets |= flag.is({OPT_MP});
    if (flag.is({OPT_MF})) flags.file = flag.value;
    if (flag.is({OPT_MT, OPT_MQ})) flags.target += (flags.target.empty() ? "" : " ") + flag.value;
    return flag.is({OPT_MD, OPT_MMD, OPT_MP, OPT_MF, OPT_MT, OPT_MQ});
  }

  void take_input(const std::string& input) {
    if (!fs::exists(input) || fs::is_directory(input)) refuse_request(input + ": no such file");
    // Builds put -x hip before their objects and libraries too.
    const bool built = is_elf(input) || is_archive(input);
    if (const auto language = forced_ && !built ? forced_ : language_of(input, dialect_))
      request_.sources.push_back({input, *language, request_.link_inputs.size()});
    request_.link_inputs.push_back(input);
    request_.files.insert(input);
  }

  Dialect dialect_;
  Request request_;
  std::optional<Language> forced_;
  std::vector<std::string> targets_;
  fs::path rocm_;
};

}  // namespace

Request Request::parse(const std::vector<std::string>& arguments, Dialect dialect) {
  Request request = RequestParser(dialect).parse(with_response_files(arguments));
  if (request.goal == Goal::kClangOnly) return request;
  if (request.link_inputs.empty()) refuse_request("no input files");
  if (std::ranges::count(request.sources, Language::kDeviceIr, &Source::language) != 0)
    request.goal = Goal::kCodeObject;
  if (request.goal == Goal::kCodeObject &&
      (request.sources.size() != 1 || request.files.size() != 1))
    refuse_request(
        "a code object is built from one source or IR file, and loaded with hipModuleLoad");
  if (request.goal == Goal::kCodeObject && !has_device_code(request.sources.front().language))
    refuse_request("a code object needs HIP or IR, and " + request.sources.front().file.string() +
                   " is compiled as plain C or C++");
  if (request.goal == Goal::kObjects && request.sources.size() > 1 && !request.output.empty())
    refuse_request("-c with -o takes one source file");
  if (request.output.empty() && (request.goal == Goal::kProgram || request.goal == Goal::kArchive))
    request.output = "a.out";
  return request;
}

}  // namespace fenceline
