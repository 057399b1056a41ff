#include "tests/bench/measure.h"

#include <fmt/ranges.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace fenceline::bench {
namespace {

void keep_cores(int count) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && count-- <= 0) CPU_CLR(core, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

double median(std::vector<Cost> costs, double Cost::* field) {
  std::ranges::sort(costs, {}, field);
  return costs[costs.size() / 2].*field;
}

}  // namespace

Cost measure(const Command& command) {
  std::vector<char*> argv;
  for (const std::string& word : command.words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  const int output = memfd_create("output", MFD_CLOEXEC);
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    keep_cores(command.cores);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(argv[0], argv.data());
    _exit(127);
  }
  int status = -1;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(pread(output, text.data(), text.size(), 0), 0));
  close(output);
  if (!WIFEXITED(status) || WEXITSTATUS(status) != command.status)
    throw std::runtime_error(fmt::format("{} failed:\n{}", fmt::join(command.words, " "), text));
  return {time.count(), static_cast<double>(usage.ru_maxrss) / 1024, text};
}

std::vector<Cost> measure_in_turns(const std::vector<Command>& commands, int runs) {
  std::vector<std::vector<Cost>> all(commands.size());
  for (int run = 0; run < runs; ++run) {
    for (size_t i = 0; i < commands.size(); ++i) all[i].push_back(measure(commands[i]));
  }
  std::vector<Cost> medians;
  for (const std::vector<Cost>& costs : all)
    medians.push_back({median(costs, &Cost::seconds), median(costs, &Cost::mib)});
  return medians;
}

}  // namespace fenceline::bench
