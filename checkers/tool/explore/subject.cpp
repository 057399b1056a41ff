#include "checkers/tool/explore/subject.h"

#include <algorithm>
#include "checkers/report/input_error.h"
#include "checkers/tool/explore/python.h"
#include "checkers/tool/explore/user_files.h"
#include "sim/compiler/driver/driver.h"
#include "sim/support/files.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

bool is_linkable(const fs::path& file) {
  return file.extension() == ".o" || file.extension() == ".a" || file.extension() == ".so";
}

}  // namespace

Subject::Subject(SubjectSpec spec) : spec_(std::move(spec)) {
  for (const std::string& file : spec_.files) {
    if (!fs::exists(file)) throw InputError(file + ": no such file");
    if (!fs::is_regular_file(file)) throw InputError(file + ": not a file");
    if (is_source_file(file) || is_linkable(file)) continue;
    if (spec_.files.size() == 1 && is_script(file)) {
      interpreter_ = command_for_script(file, spec_.compile_flags, *scratch_ / "");
      executable_ = interpreter_.front();
      (*fingerprints_)[file] = fingerprint(file);
      return;
    }
    if (spec_.files.size() > 1 || !is_simulated_program(file)) {
      throw InputError(file +
                       ": not HIP source (.hip, .cu, .cpp), nor one Python script, nor one program "
                       "built by 'fenceline cc'");
    }
    executable_ = fs::absolute(file);
    return;
  }
  executable_ = *scratch_ / "program";
  const auto sources = compile(compiler_arguments(), Cache::kUse);
  sources_.assign(sources.begin(), sources.end());
  for (const std::string& file : sources_) (*fingerprints_)[file] = fingerprint(file);
}

std::vector<std::string> Subject::compiler_arguments() const {
  // Warnings about dropped error codes would bury the report; such errors are findings here.
  std::vector<std::string> arguments{"-Wno-unused-result", "-Wno-unused-value", "-o", executable_};
  for (const std::string& file : spec_.files)
    arguments.push_back(file.starts_with('-') ? "./" + file : file);
  arguments.insert(arguments.end(), spec_.compile_flags.begin(), spec_.compile_flags.end());
  return arguments;
}

bool Subject::is_made_from(const std::string& file) const {
  return std::ranges::any_of(sources_, [&](const std::string& source) {
    std::error_code absent;
    return fs::equivalent(source, file, absent);
  });
}

Subject Subject::with_files(const std::map<std::string, std::string>& contents) const {
  Subject edited = *this;
  edited.scratch_ = std::make_shared<ScratchFolder>();
  edited.executable_ = *edited.scratch_ / "program";
  std::vector<std::string> arguments = edited.compiler_arguments();
  arguments.emplace_back("-w");
  for (const auto& [file, text] : contents) {
    const fs::path copy = *edited.scratch_ / std::to_string(arguments.size());
    write_output(copy, text);
    arguments.insert(arguments.end(),
                     {"-Xclang", "-remap-file", "-Xclang", file + ";" + copy.string()});
  }
  compile(arguments);
  return edited;
}

Subject Subject::with_arguments(std::vector<std::string> arguments) const {
  Subject same = *this;
  same.spec_.arguments = std::move(arguments);
  return same;
}

// A built program is large, and a clean check never needs its digest.
const Subject::Digests& Subject::fingerprints() const {
  if (fingerprints_->empty()) (*fingerprints_)[spec_.files.front()] = fingerprint(executable_);
  return *fingerprints_;
}

std::string Subject::name() const { return fs::path(spec_.files.front()).stem(); }

std::vector<std::string> Subject::argv() const {
  std::vector<std::string> argv = runs_script() ? interpreter_ : std::vector{name()};
  argv.insert(argv.end(), spec_.arguments.begin(), spec_.arguments.end());
  return argv;
}

}  // namespace fenceline
