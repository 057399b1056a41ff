#include "checkers/tool/cli/report_files.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>
#include <cstring>

#include "checkers/report/formats/formats.h"
#include "checkers/report/input_error.h"
#include "checkers/tool/explore/user_files.h"
#include "sim/compiler/driver/driver.h"
#include "sim/compiler/driver/source_file.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/files.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

// The scenarios and collectives were compiled elsewhere, and their sources come with Fenceline.
std::vector<std::string> read_source(const Frame& frame) {
  if (frame.text.empty()) return {};
  for (const fs::path& folder :
       {fs::path(), installation() / "share/fenceline", installation() / "include/fenceline"}) {
    std::vector<std::string> lines = source_lines(folder / frame.file);
    if (frame.line - 1 < lines.size() &&
        lines[frame.line - 1].find(frame.text) != std::string::npos)
      return lines;
  }
  return {};
}

// Such as a header, or a file that follows a flag whose value was forgotten.
bool is_source(const fs::path& path) {
  constexpr std::array kOthers{".h", ".hh", ".hpp", ".cuh", ".inc", ".c", ".py", ".ll"};
  return fs::exists(path) &&
         (is_source_file(path) || std::ranges::count(kOthers, path.extension()) != 0);
}

constexpr std::string_view kStandardOutput = "-";

struct Format {
  const char* flag;
  std::string ReportFiles::* path;
  std::string (*render)(const Report&);
  const char* mark;  // What every report in this format has.
};

constexpr auto kFormats = std::to_array<Format>({
    {"--json", &ReportFiles::json, render_json, R"("verdict")"},
    {"--html", &ReportFiles::html,
     [](const Report& report) { return render_html(report, read_source); },
     R"(content="Fenceline)"},
    {"--sarif", &ReportFiles::sarif,
     [](const Report& report) { return render_sarif(report, read_source); }, R"("Fenceline")"},
    {"--junit", &ReportFiles::junit, render_junit, R"(<testsuites name="fenceline")"},
    {"--trace", &ReportFiles::trace, render_trace, R"("events_left_out")"},
});

}  // namespace

void ReportFiles::prepare(const std::vector<std::string>& inputs) {
  std::map<fs::path, const char*> taken;
  for (const Format& format : kFormats) {
    std::string& path = this->*format.path;
    if (path.empty()) continue;
    if (path == kStandardOutput) {
      if (const auto [other, is_new] = taken.emplace(path, format.flag); !is_new)
        throw InputError(
            fmt::format("{} and {} both name standard output", other->second, format.flag));
      // The program's own output and the text then go to standard error.
      if (!standard_output) {
        standard_output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
        dup2(STDERR_FILENO, STDOUT_FILENO);
      }
      if (!standard_output)
        throw InputError(fmt::format("{}: standard output is closed", format.flag));
      continue;
    }
    if (const std::string why = why_unwritable(path); !why.empty())
      throw InputError(fmt::format("{}: {}", format.flag, why));
    if (is_source(path))
      throw InputError(fmt::format("{} would overwrite the source file {}", format.flag, path));
    for (const std::string& input : inputs) {
      if (std::error_code absent; fs::equivalent(path, input, absent))
        throw InputError(fmt::format("{} would overwrite the input {}", format.flag, input));
    }
    path = fs::absolute(path);
    if (is_stream(path)) continue;
    if (const auto [other, is_new] = taken.emplace(fs::weakly_canonical(path), format.flag);
        !is_new)
      throw InputError(fmt::format("{} and {} name the same file", other->second, format.flag));
  }
}

std::vector<std::string> ReportFiles::paths() const {
  std::vector<std::string> wanted;
  for (const Format& format : kFormats) {
    if (!(this->*format.path).empty() && this->*format.path != kStandardOutput)
      wanted.push_back(this->*format.path);
  }
  return wanted;
}

void void_earlier_reports(const std::vector<std::string>& arguments) {
  const Report unfinished{
      .findings = {{.kind = Kind::kLimit,
                    .message = "the check that is to write this report has not finished"}}};
  const auto own_end = std::ranges::find(arguments, "--");
  if (std::any_of(arguments.begin(), own_end,
                  [](const std::string& word) { return word == "--help" || word == "-h"; }))
    return;
  for (auto word = arguments.begin(); word != own_end; ++word) {
    for (const Format& format : kFormats) {
      const std::string joined = format.flag + std::string("=");
      const bool is_apart = *word == format.flag && word + 1 != own_end;
      if (!is_apart && !word->starts_with(joined)) continue;
      const std::string path = is_apart ? word[1] : word->substr(joined.size());
      const auto is_same = [&](const std::string& other) {
        std::error_code absent;
        return fs::equivalent(path, other, absent);
      };
      const bool is_input = std::ranges::count_if(arguments, is_same) > (is_apart ? 1 : 0);
      std::error_code error;
      if (path == kStandardOutput || !fs::is_regular_file(path, error) || is_stream(path) ||
          is_source(path) || is_input || read_file(path).find(format.mark) == std::string::npos)
        continue;
      try {
        write_output(path, format.render(unfinished));
      } catch (const InputError&) {
        fs::resize_file(path, 0, error);  // As on a full disk.
      }
    }
  }
}

int ReportFiles::publish(const Report& report) const {
  int status = exit_status(report.verdict());
  const auto fail = [&](std::string_view why) {
    std::fputs(fmt::format("fenceline: {}\n", why).c_str(), stderr);
    status = kExitUsage;
  };
  const auto write_all = [&](bool streams) {
    for (const Format& format : kFormats) {
      const std::string& path = this->*format.path;
      try {
        if (path == kStandardOutput && streams) {
          if (std::fputs(format.render(report).c_str(), standard_output) < 0 ||
              std::fflush(standard_output) != 0)
            fail(fmt::format("cannot print the report: {}", std::strerror(errno)));
        } else if (!path.empty() && path != kStandardOutput && is_stream(path) == streams) {
          write_output(path, format.render(report));
        }
      } catch (const InputError& error) {
        fail(error.what());
      }
    }
  };
  // Files come first, because printing to a pipe that has been closed ends the process.
  write_all(false);
  std::FILE* const text = to_stderr ? stderr : stdout;
  if (std::fputs(render_text(report, wants_colour(text)).c_str(), text) < 0 ||
      std::fflush(text) != 0)
    fail(fmt::format("cannot print the report: {}", std::strerror(errno)));
  write_all(true);
  if (!trace.empty() && !report.history_cut_short.empty())
    fmt::print(stderr, "fenceline: warning: the trace is cut short: {}\n",
               report.history_cut_short);
  return status;
}

}  // namespace fenceline
