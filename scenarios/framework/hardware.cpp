#include "hardware.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "child.h"
#include "report.h"

namespace fenceline::scenario::detail {
namespace {

constexpr const char* kHardwareUsage =
    "--hardware [SCENARIO...] [--ranks N,N...] [--runs N] [--seconds N] [--bandwidth] [--json "
    "FILE]";
constexpr size_t kMostNotes = 40;

struct Survey {
  std::vector<const Definition*> scenarios;
  std::vector<int> ranks{2, 4, 8};
  int runs = 100;
  int seconds = 30;
  bool bandwidth = false;
  std::string json;
};

Survey parse_survey(const Catalog& catalog, const std::vector<std::string>& words) {
  Survey survey;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = [&]() -> const std::string& {
      if (word + 1 == words.end()) throw device::Error(*word + " needs a value");
      return *++word;
    };
    if (*word == "--ranks") {
      survey.ranks.clear();
      std::istringstream list(value() + ",");
      for (std::string item; std::getline(list, item, ',');)
        survey.ranks.push_back(parse_value(Integer{"ranks", "", 0, {1, device::kMaxRanks}}, item));
    } else if (*word == "--runs") {
      survey.runs = parse_value(Integer{"runs", "", 0, {1, 1 << 30}}, value());
    } else if (*word == "--seconds") {
      survey.seconds = parse_value(Integer{"seconds", "", 0, {1, 86400}}, value());
    } else if (*word == "--json") {
      survey.json = value();
    } else if (*word == "--bandwidth") {
      survey.bandwidth = true;
    } else if (catalog.contains(*word)) {
      survey.scenarios.push_back(&catalog.at(*word));
    } else {
      throw device::Error("'" + *word + "' is neither a scenario nor a flag of " + kHardwareUsage);
    }
  }
  if (!survey.json.empty() &&
      !std::filesystem::is_directory(std::filesystem::absolute(survey.json).parent_path()))
    throw device::Error("--json: the folder of " + survey.json + " does not exist");
  if (!survey.scenarios.empty()) return survey;
  for (const auto& [name, scenario] : catalog) {
    if (scenario.finding.empty()) survey.scenarios.push_back(&scenario);
  }
  return survey;
}

const Parameter* parameter_named(const Definition& scenario, const char* name) {
  const auto found = std::ranges::find(scenario.parameters, name, &Parameter::name);
  return found == scenario.parameters.end() ? nullptr : *found;
}

class Surveyor {
 public:
  explicit Surveyor(const Survey& survey) : survey_(survey) {}

  // Returns whether there is a GPU to go on with.
  bool run(const Definition& scenario, int ranks) {
    const std::string title =
        scenario.name + " with " + std::to_string(ranks) + (ranks == 1 ? " rank" : " ranks");
    const std::vector<std::string> command{scenario.name, "--ranks", std::to_string(ranks)};
    if (!attempt(title, command, survey_.runs)) return report.findings.back().cause != "no-gpu";

    if (!survey_.bandwidth || !parameter_named(scenario, "comm-workgroups") ||
        !parameter_named(scenario, "m"))
      return true;
    std::vector<std::string> timed = command;
    timed.insert(timed.end(), {"--timed-calls", "20", "--iterations", "1", "--m", "1024", "--n",
                               "1024", "--threads", "256"});
    const Parameter* variant = parameter_named(scenario, "variant");
    if (!variant) attempt("  timed", timed, 1);
    for (const std::string& choice : variant ? variant->choices : std::vector<std::string>{}) {
      std::vector<std::string> one = timed;
      one.insert(one.end(), {"--variant", choice});
      attempt("  " + choice, one, 1);
    }
    return true;
  }

  HardwareReport report;

 private:
  bool attempt(const std::string& title, std::vector<std::string> command, int runs) {
    command.insert(command.end(), {"--stress", std::to_string(runs)});
    const ChildOutcome outcome = run_self(command, survey_.seconds);
    std::string run;
    std::string timing;
    int gpus = 0;
    std::vector<std::string> said;  // During the latest run.
    for (const std::string& line : outcome.lines) {
      if (line.starts_with(kTimeMark)) timing = ": " + line.substr(std::strlen(kTimeMark));
      if (line.starts_with(kEndMark))
        std::istringstream(line.substr(std::strlen(kEndMark))) >> gpus;
      if (!line.empty()) said.push_back(line);
      if (!line.starts_with(kRunMark)) continue;
      run = line;
      said.clear();
      ++report.runs;
    }
    const bool right = outcome.status == 0 && !outcome.timed_out && gpus != 0;
    report.gpus = std::max(report.gpus, gpus);
    if (right) {
      std::printf("%s: right in %d run%s on %d GPU%s%s\n", title.c_str(), runs,
                  runs == 1 ? "" : "s", gpus, gpus == 1 ? "" : "s", timing.c_str());
    } else {
      said.erase(said.begin(),
                 said.end() - static_cast<ptrdiff_t>(std::min(said.size(), kMostNotes)));
      std::string words;
      for (const std::string& word : command) words += (words.empty() ? "" : " ") + word;
      add_finding(run.empty() ? words : words + ", in " + run + ",", outcome, std::move(said));
    }
    std::fflush(stdout);
    return right;
  }

  void add_finding(const std::string& what, const ChildOutcome& outcome,
                   std::vector<std::string> said) {
    HardwareReport::Finding finding{"program-failed", "program-failed", what + " failed",
                                    std::move(said)};
    if (outcome.timed_out) {
      finding = {"deadlock", "time-out",
                 what + " made no progress for " + std::to_string(survey_.seconds) + " s",
                 finding.notes};
    } else if (outcome.signal != 0) {
      finding.message = what + " was ended by a signal: " + strsignal(outcome.signal);
    } else if (outcome.status == 2 || outcome.status == 3) {
      const bool no_gpu =
          !finding.notes.empty() && finding.notes.back().starts_with(device::detail::kNoGpu);
      finding = {"unsupported", no_gpu ? "no-gpu" : "unsupported", what + " could not run",
                 finding.notes};
    }
    std::printf("%s: %s\n", finding.kind == "unsupported" ? "inconclusive" : "error",
                finding.message.c_str());
    for (const std::string& note : finding.notes) std::printf("  %s\n", note.c_str());
    report.findings.push_back(std::move(finding));
  }

  const Survey& survey_;
};

}  // namespace

int run_on_hardware(const Catalog& catalog, const std::vector<std::string>& words) {
  const Survey survey = parse_survey(catalog, words);
  Surveyor surveyor(survey);
  bool has_gpu = true;
  for (const Definition* scenario : survey.scenarios) {
    std::vector<int> counts;
    for (const int ranks : survey.ranks) counts.push_back(std::max(ranks, scenario->least_ranks));
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    for (const int ranks : counts) has_gpu = has_gpu && surveyor.run(*scenario, ranks);
  }
  return surveyor.report.publish(survey.json);
}

}  // namespace fenceline::scenario::detail
