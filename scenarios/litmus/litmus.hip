// Holds a GPU to the simulator: it fails on any outcome that the exhaustive search does not
// produce.
#include <fenceline/scenario/parameters.h>
#include <fenceline/scenario/report.h>

#include <cstdio>
#include <fstream>

#include "batch.h"

namespace litmus {

using fenceline::device::Error;
using fenceline::scenario::Integer;
using fenceline::scenario::detail::HardwareReport;
using fenceline::scenario::detail::parse_value;

constexpr const char* kUsage =
    "usage: fenceline-litmus [--rounds N] [--troupes N] [--noise N] [--json FILE]\n"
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

int run_all(const std::vector<std::string>& words) {
  int rounds = 300;
  int troupes = 128;
  int noise = 256;
  std::string json;
  for (size_t i = 0; i < words.size(); i += 2) {
    if (i + 1 == words.size()) throw Error(kUsage);
    if (words[i] == "--rounds") {
      rounds = parse_value(Integer{"rounds", "", 0, {1, 1 << 30}}, words[i + 1]);
    } else if (words[i] == "--troupes") {
      troupes = parse_value(Integer{"troupes", "", 0, {1, 4096}}, words[i + 1]);
    } else if (words[i] == "--noise") {
      noise = parse_value(Integer{"noise", "", 0, {0, 1 << 16}}, words[i + 1]);
    } else if (words[i] == "--json") {
      json = words[i + 1];
    } else {
      throw Error(kUsage);
    }
  }
  Stage stage(fenceline::device::detail::count_gpus(), troupes, kWavefrontSize);
  HardwareReport report{.gpus =
                            std::min(fenceline::device::detail::count_gpus(), Stage::kMostGpus)};
  int weak = 0;
  for (const Test& test : all_tests()) {
    std::map<int, long> counts;
    for (int round = 0; round < rounds; ++round) {
      stage.stress(round, noise);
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
  return report.publish(json);
}

}  // namespace litmus

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    if (words.size() == 1 && words[0] == "--allowed") {
      litmus::print_allowed();
    } else if (words.size() == 3 && words[0] == "--once") {
      litmus::record_once(words[1], words[2]);
    } else {
      return litmus::run_all(words);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
