// Holds a GPU to the simulator: it fails on any outcome that the exhaustive search does not
// produce, and on an assumption of the judge for gfx942 that is false.
#include <fenceline/scenario/parameters.h>
#include <fenceline/scenario/report.h>

#include <cstdio>
#include <fstream>

#include "batch.h"
#ifndef FENCELINE_CUDA
#include "assumptions.h"
#endif

namespace litmus {

using fenceline::device::Error;
using fenceline::scenario::Integer;
using fenceline::scenario::detail::HardwareReport;
using fenceline::scenario::detail::parse_value;

constexpr const char* kUsage =
    "usage: fenceline-litmus [--rounds N] [--troupes N] [--noise N] [--json FILE]\n"
    "                        [--only model|assumptions]\n"
    "       fenceline-litmus --probe NAME [control]  runs one probe briefly\n"
    "       fenceline-litmus --allowed            the outcomes of each test that the model has\n"
    "       fenceline-litmus --once TEST FILE     adds one instance's outcome to the file";

void print_allowed() {
  for (const Test& test : all_tests()) {
    std::string line = test.name();
    for (int outcome = 0; outcome < 1 << test.facts().loads; ++outcome) {
      if (test.allows(outcome)) line += " " + test.spell(outcome);
    }
    std::puts(line.c_str());
  }
}

void record_once(const std::string& name, const std::string& file) {
  const std::vector<Test> tests = all_tests();
  const auto test = std::ranges::find(tests, name, &Test::name);
  if (test == tests.end()) throw Error("there is no test named '" + name + "'");
  std::map<int, long> counts;
  Stage(fenceline::device::detail::count_gpus(), 1, 1).run(*test, counts);
  std::ofstream(file, std::ios::app) << test->spell(counts.begin()->first) << "\n";
}

void judge(const Test& test, const std::map<int, long>& counts, HardwareReport& report) {
  std::string line = test.name() + ":";
  for (const auto& [outcome, count] : counts) {
    const std::string values = outcome < 0 ? "garbage" : test.spell(outcome);
    line += " " + values + " x" + std::to_string(count) +
            (outcome == test.facts().weak ? " (weak)" : "");
    report.runs += count;
    if (outcome >= 0 && test.allows(outcome)) continue;
    report.findings.push_back({"program-failed", "outside-the-model",
                               test.name() + " gave " + values + " " + std::to_string(count) +
                                   " times, and the simulator never does"});
    std::printf("error: %s\n", report.findings.back().message.c_str());
  }
  std::puts(line.c_str());
  std::fflush(stdout);
}

struct Options {
  int rounds = 300;
  int troupes = 128;
  int noise = 256;
  std::string json;
  std::string only;
};

Options parse_options(const std::vector<std::string>& words) {
  Options options;
  for (size_t i = 0; i < words.size(); i += 2) {
    if (i + 1 == words.size()) throw Error(kUsage);
    const std::string& value = words[i + 1];
    if (words[i] == "--rounds") {
      options.rounds = parse_value(Integer{"rounds", "", 0, {1, 1 << 30}}, value);
    } else if (words[i] == "--troupes") {
      options.troupes = parse_value(Integer{"troupes", "", 0, {1, 4096}}, value);
    } else if (words[i] == "--noise") {
      options.noise = parse_value(Integer{"noise", "", 0, {0, 1 << 16}}, value);
    } else if (words[i] == "--json") {
      options.json = value;
    } else if (words[i] == "--only" && (value == "model" || value == "assumptions")) {
      options.only = value;
    } else {
      throw Error(kUsage);
    }
  }
  return options;
}

void try_model(const Options& options, HardwareReport& report) {
  Stage stage(report.gpus, options.troupes, kWavefrontSize);
  int weak = 0;
  for (const Test& test : all_tests()) {
    std::map<int, long> counts;
    for (int round = 0; round < options.rounds; ++round) {
      stage.stress(round, options.noise);
      stage.run(test, counts);
    }
    judge(test, counts, report);
    weak += static_cast<int>(counts.count(test.facts().weak));
  }
  std::printf("%d of the %zu tests showed their weak outcome, on %d GPU%s\n", weak,
              all_tests().size(), report.gpus, report.gpus == 1 ? "" : "s");
  if (weak == 0)
    report.findings.push_back({"unsupported", "no-weak-outcome",
                               "the stress brought out no weak outcome at all; raise --rounds"});
}

#ifdef FENCELINE_CUDA
bool try_assumptions(const Options& /*options*/, HardwareReport& /*report*/) { return false; }
int run_probe(const std::string& /*name*/, bool /*is_control*/) {
  throw Error("the probes are for AMD GPUs");
}
#else
void try_probe(const Probe& probe, const Options& options, HardwareReport& report) {
  constexpr int kMostPairs = 256;  // Each must be resident.
  constexpr int kRoundsInTrial = 32;
  const int pairs = std::min(options.troupes, kMostPairs);
  std::array<long, 2> wrong{};  // In the probe, and in its control.
  for (int round = 0; round < options.rounds; ++round) {
    for (const bool is_control : {false, true})
      wrong[is_control ? 1 : 0] +=
          Trial(probe, pairs, kRoundsInTrial, is_control).count_wrong_values();
  }
  const long runs = long{options.rounds} * pairs * kRoundsInTrial;
  const char* result = wrong[0] != 0 ? "refuted" : wrong[1] != 0 ? "confirmed" : "not settled";
  const std::string line = std::string(probe.name) + ": " + result + "; " +
                           std::to_string(wrong[0]) + " wrong values in " + std::to_string(runs) +
                           " rounds, and " + std::to_string(wrong[1]) + " in the control";
  std::puts(line.c_str());
  std::fflush(stdout);
  report.runs += runs;
  if (probe.is_question) return;
  if (wrong[0] != 0) {
    report.findings.push_back({"program-failed", "assumption-refuted", line});
  } else if (wrong[1] == 0) {
    report.findings.push_back({"unsupported", "no-weak-outcome", line});
  }
}

bool try_assumptions(const Options& options, HardwareReport& report) {
  if (!has_two_gfx942()) return false;
  for (const Probe& probe : kProbes) try_probe(probe, options, report);
  return true;
}

int run_probe(const std::string& name, bool is_control) {
  const auto* probe = std::ranges::find(kProbes, name, &Probe::name);
  if (probe == kProbes.end()) throw Error("there is no probe named '" + name + "'");
  const int wrong = Trial(*probe, 1, 2, is_control).count_wrong_values();
  std::printf("%d wrong values\n", wrong);
  return wrong == 0 ? 0 : 1;
}
#endif

int run_all(const Options& options) {
  HardwareReport report{.gpus =
                            std::min(fenceline::device::detail::count_gpus(), Stage::kMostGpus)};
  if (options.only != "assumptions") try_model(options, report);
  if (options.only != "model" && !try_assumptions(options, report)) {
    const char* why = "the judge's assumptions are not tried: they need two gfx942 GPUs";
    std::puts(why);
    if (!options.only.empty()) report.findings.push_back({"unsupported", "no-gpu", why});
  }
  return report.publish(options.json);
}

}  // namespace litmus

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    if (words.size() == 1 && words[0] == "--allowed") {
      litmus::print_allowed();
    } else if (words.size() == 3 && words[0] == "--once") {
      litmus::record_once(words[1], words[2]);
    } else if (words.size() >= 2 && words[0] == "--probe") {
      if (words.size() > 3 || (words.size() == 3 && words[2] != "control"))
        throw litmus::Error(litmus::kUsage);
      return litmus::run_probe(words[1], words.size() == 3);
    } else {
      return litmus::run_all(litmus::parse_options(words));
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
