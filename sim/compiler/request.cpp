#include "sim/compiler/request.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <algorithm>
#include <span>

#include "sim/compiler/files.h"
#include "sim/compiler/target.h"

namespace fenceline {

namespace {

namespace fs = std::filesystem;
using llvm::is_contained;
using llvm::StringRef;

bool starts_with_any(StringRef text, std::initializer_list<StringRef> prefixes) {
  return std::ranges::any_of(prefixes, [&](StringRef prefix) { return text.starts_with(prefix); });
}

bool takes_value(StringRef flag) {
  return is_contained<StringRef>({"-o",          "-x",
                                  "-I",          "-D",
                                  "-U",          "-L",
                                  "-l",          "-u",
                                  "-z",          "-MF",
                                  "-MT",         "-MQ",
                                  "-include",    "-imacros",
                                  "-isystem",    "-iquote",
                                  "-idirafter",  "-isysroot",
                                  "--sysroot",   "-Xlinker",
                                  "-Xclang",     "-Xpreprocessor",
                                  "-Xassembler", "-mllvm",
                                  "--param",     "--offload-arch",
                                  "--rocm-path"},
                                 flag) ||
         starts_with_any(flag, {"-Xarch_", "-Xoffload-linker"});
}

// The optimisation, the linker and the packaging of device code are fixed, and AMD's runtime is
// replaced.
bool is_ignored(StringRef flag, StringRef value) {
  if (flag.starts_with("-Xarch_")) return is_ignored(value, "");
  return starts_with_any(
             flag, {"-O", "-mllvm", "-flto", "-fuse-ld", "-Xoffload-linker", "--offload-new-driver",
                    "--offload-compress", "--offload-jobs", "-parallel-jobs", "--no-offload-",
                    "--rocm-device-lib-path", "--hip-device-lib", "-save-temps", "--save-temps",
                    "--rtlib", "-rtlib", "--unwindlib", "-unwindlib", "-Rpass"}) ||
         is_contained<StringRef>(
             {"-g0", "-v", "-pie", "--hip-link", "--cuda-host-only", "--offload-host-only",
              "--gpu-bundle-output", "--no-gpu-bundle-output", "-fno-strict-aliasing"},
             flag) ||
         (flag == "-l" && value == "amdhip64") ||
         (!flag.starts_with("-") && flag.contains("libamdhip64.so"));
}

bool is_for_linker(StringRef flag) {
  return starts_with_any(flag, {"-l", "-L", "-Wl,", "-Xlinker", "-shared", "-static-lib"}) ||
         is_contained<StringRef>({"-rdynamic", "-no-pie", "-u", "-z", "-s"}, flag);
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

std::vector<std::string> with_response_files(const std::vector<std::string>& arguments) {
  llvm::SmallVector<const char*> words;
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  llvm::BumpPtrAllocator memory;
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(words))
    refuse_request(toString(std::move(error)));
  return {words.begin(), words.end()};
}

Request::Goal prevailing(Request::Goal a, Request::Goal b) { return std::max(a, b); }

class RequestParser {
 public:
  explicit RequestParser(Dialect dialect) : dialect_(dialect) {}

  Request parse(const std::vector<std::string>& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      const size_t count = takes_value(words[i]) ? 2 : 1;
      if (i + count > words.size()) refuse_request(words[i] + " needs a value");
      take(std::span(words).subspan(i, count));
      i += count - 1;
    }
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
  // A flag with its value, in one word or two.
  void take(std::span<const std::string> whole) {
    StringRef flag = whole.front();
    StringRef value = whole.size() > 1 ? StringRef(whole.back()) : "";
    if (whole.size() == 1 && flag.starts_with("--")) std::tie(flag, value) = flag.split('=');
    for (const StringRef joined : {"-o", "-x", "-l", "-MF", "-MT", "-MQ"}) {
      if (whole.size() == 1 && flag.starts_with(joined))
        std::tie(flag, value) = std::pair(joined, flag.substr(joined.size()));
    }
    if (is_contained<StringRef>({"-S", "-emit-llvm", "-static", "-r"}, flag) ||
        flag.starts_with("-fsanitize="))
      refuse_request(flag.str() + " is not supported");
    if (flag == "-") refuse_request("the source must be a file, not standard input");
    if (is_ignored(flag, value) || take_goal(flag) || take_setting(flag, value) ||
        take_dependency_flag(flag, value))
      return;
    if (!flag.starts_with("-")) return take_input(whole.front());
    if (is_contained<StringRef>(
            {"-E", "-M", "-MM", "-fsyntax-only", "--version", "-dumpversion", "-dumpmachine"},
            flag) ||
        starts_with_any(flag, {"-print-", "--print-"}))
      request_.goal = Request::Goal::kClangOnly;
    if (flag == "-l") return request_.link_inputs.push_back(("-l" + value).str());
    std::vector<std::string>& list =
        is_for_linker(flag) ? request_.link_inputs : request_.compile_flags;
    list.insert(list.end(), whole.begin(), whole.end());
  }

  bool take_goal(StringRef flag) {
    using enum Request::Goal;
    Request::Goal goal = kProgram;
    if (flag == "-c") goal = kObjects;
    if (flag == "--emit-static-lib") goal = kArchive;
    if (is_contained<StringRef>({"--genco", "--cuda-device-only", "--offload-device-only"}, flag))
      goal = kCodeObject;
    request_.goal = prevailing(request_.goal, goal);
    return goal != kProgram;
  }

  bool take_setting(StringRef flag, StringRef value) {
    if (flag == "-o") {
      request_.output = value;
    } else if (flag == "-x") {
      take_language(value);
    } else if (is_contained<StringRef>({"--offload-arch", "--amdgpu-target", "--cuda-gpu-arch"},
                                       flag)) {
      for (const StringRef target : llvm::split(value, ',')) targets_.emplace_back(target);
    } else if (flag == "--rocm-path" || flag == "--hip-path") {
      rocm_ = value.str();
    } else if (flag == "-fgpu-rdc" || flag == "-fno-gpu-rdc") {
      request_.relocatable = flag == "-fgpu-rdc";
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

  bool take_dependency_flag(StringRef flag, StringRef value) {
    DependencyFlags& flags = request_.dependencies;
    const bool asks = flag == "-MD" || flag == "-MMD";
    flags.wanted |= asks;
    flags.system_headers |= flag == "-MD";
    flags.phony_targets |= flag == "-MP";
    if (flag == "-MF") flags.file = value;
    if (flag == "-MT" || flag == "-MQ")
      flags.target += (flags.target.empty() ? "" : " ") + value.str();
    return asks || is_contained<StringRef>({"-MP", "-MF", "-MT", "-MQ"}, flag);
  }

  void take_input(const std::string& input) {
    if (!fs::exists(input) || fs::is_directory(input)) refuse_request(input + ": no such file");
    // Builds put -x hip before their objects and libraries too.
    const bool built = file_starts_with(input, "\177ELF") || file_starts_with(input, "!<");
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
