// Times Fenceline beside its peers, and prints the table of docs/performance.md. Arguments choose
// among the groups of rows.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include <cmath>
#include "sim/support/scratch.h"
#include "tests/bench/measure.h"

namespace fenceline::bench {
namespace {

namespace fs = std::filesystem;

const std::string kFenceline = FENCELINE_BUILD_DIR "/bin/fenceline";
const fs::path kSources = FENCELINE_BENCH_DIR;

Command command(const std::string& program, const std::string& arguments, int cores = 2) {
  Command all{{program}, cores};
  std::istringstream words(arguments);
  for (std::string word; words >> word;) all.words.push_back(word);
  return all;
}

Command one_schedule(const std::string& program, const std::string& arguments) {
  return command(kFenceline, "check " + program + " --schedules 1 --jobs 1 -- " + arguments);
}

void print_row(const std::string& what, double value, const std::string& from) {
  fmt::print("| {} | {:.{}f} | {} |\n", what, value, value < 10 ? 2 : int{value < 100}, from);
  std::fflush(stdout);
}

void print_times(const std::string& what, const Cost& a, const Cost& b) {
  print_row(what, a.seconds / b.seconds, fmt::format("{:.3g} s, {:.3g} s", a.seconds, b.seconds));
}

const Cost& oclgrind() {
  static const Cost kCost = measure(command("oclgrind-kernel", "--data-races gemm.sim"));
  return kCost;
}

void gemm() {
  const auto sizes =
      measure_in_turns({one_schedule("gemm", "256"), one_schedule("gemm", "512")}, 5);
  print_times("GEMM at 256: Oclgrind's time over ours", oclgrind(), sizes[0]);
  print_times("GEMM: time at 512 over time at 256", sizes[1], sizes[0]);
}

void build(const std::string& name, const std::string& fenceline = kFenceline,
           const std::string& suffix = "") {
  measure(command(fenceline, fmt::format("cc -w {0}.hip -o {0}{1}", name, suffix)));
}

void kernels() {
  if (std::string_view(FENCELINE_HIP_CPU_HEADERS).empty())
    return fmt::print("| HIP-CPU was not found in CMAKE_PREFIX_PATH | | |\n");
  constexpr std::array kNames{"convolution", "gemm",    "histogram", "reduce", "softmax",
                              "spmv",        "stencil", "transpose", "triad"};
  double product = 1;
  for (const std::string name : kNames) {
    build(name);
    Command plain =
        command(FENCELINE_CXX, "-O2 -w -std=c++17 -x c++ " + name + ".hip -o plain -ltbb -I");
    plain.words.emplace_back(FENCELINE_HIP_CPU_HEADERS);
    measure(plain);
    const auto both = measure_in_turns({one_schedule(name, ""), command("./plain", "")}, 11);
    product *= both[0].seconds / both[1].seconds;
    print_row(fmt::format("`{}`: time over HIP-CPU's", name), both[0].seconds / both[1].seconds,
              fmt::format("{:.3g} s, {:.3g} s; {:.0f} MiB, {:.0f} MiB", both[0].seconds,
                          both[1].seconds, both[0].mib, both[1].mib));
  }
  print_row("Their geometric mean", std::pow(product, 1.0 / kNames.size()), "");
}

// Against the program that FENCELINE_OTHER names, which is another version's.
void versions() {
  const char* other = std::getenv("FENCELINE_OTHER");
  if (!other) return fmt::print("| FENCELINE_OTHER names no other version | | |\n");
  const auto compare = [&](const std::string& name, const std::string& own,
                           const std::string& others) {
    build(name);
    build(name, other, "_other");
    Command before = one_schedule(name + "_other", others);
    before.words.front() = other;
    const auto costs = measure_in_turns({before, one_schedule(name, own)}, 5);
    print_times(fmt::format("`{}`: the other version's time over ours", name), costs[0], costs[1]);
  };
  compare("all_reduce", "8 304 2", "8 304 2");
  compare("shuffles", "", "");
  const std::string python = FENCELINE_BUILD_DIR "/python/bin/python3";
  if (!fs::exists(python)) return fmt::print("| `matmul` needs the Python of ./dev test | | |\n");
  setenv("PYTHONPATH", FENCELINE_BUILD_DIR "/lib/fenceline/python", 1);
  const std::string lds = measure(command(python, "matmul.py")).output;
  measure(command(kFenceline, "cc matmul.ll -o own.co"));
  measure(command(other, "cc matmul.ll -o other.co"));
  compare("matmul", "own.co " + lds, "other.co " + lds);
}

void growth() {
  build("growth");
  const auto mode = [](const std::string& name, int n) {
    Command one = one_schedule("growth", fmt::format("{} {}", name, n));
    one.status = name == "race" ? 1 : 0;
    return one;
  };
  for (const auto& [name, n] : {std::pair{"barrier", 100},
                                {"lock", 1000},
                                {"streams", 1000},
                                {"threads", 1000},
                                {"allocations", 1000},
                                {"race", 1000}}) {
    const auto costs = measure_in_turns({mode(name, 10 * n), mode(name, n)}, 3);
    print_row(fmt::format("`growth {}`: time at {} over time at {}", name, 10 * n, n),
              costs[0].seconds / costs[1].seconds,
              fmt::format("{:.3g} s, {:.3g} s; {:.0f} MiB, {:.0f} MiB", costs[0].seconds,
                          costs[1].seconds, costs[0].mib, costs[1].mib));
  }
}

void races() {
  build("races");
  for (const std::string shape :
       {"one-word", "pairs", "tiles", "scattered", "stencil", "lds", "streams", "flags"}) {
    std::vector<Command> all;
    for (const char* size : {" 1000", " 10000"}) {
      all.push_back(one_schedule("races", shape + size));
      all.back().status = 1;
      all.push_back(one_schedule("races", shape + size + " twin"));
    }
    const auto costs = measure_in_turns(all, 7);
    print_row(fmt::format("`races {}`: time over its race-free twin's", shape),
              costs[0].seconds / costs[1].seconds,
              fmt::format("{:.3g} s, {:.3g} s; {:.1f} at ten times the size", costs[0].seconds,
                          costs[1].seconds, costs[2].seconds / costs[3].seconds));
  }
}

void defaults() {
  build("stencil");
  const auto costs =
      measure_in_turns({command(kFenceline, "check stencil"), one_schedule("stencil", "")}, 5);
  print_times("`stencil`: a default check over one schedule", costs[0], costs[1]);
  const Cost cost = measure(command(
      kFenceline, "run gemm-reduce-scatter --gpus 8 -- --m 1024 --n 1024 --k 1024 --iterations 1"));
  fmt::print(
      "| The scenario `gemm-reduce-scatter` at 1024 on 8 GPUs, by default | clean | {:.3g} s, "
      "{:.0f} MiB |\n",
      cost.seconds, cost.mib);
}

void node() {
  const auto costs = measure_in_turns(
      {one_schedule("all_reduce", "8 304 2"), one_schedule("all_reduce", "8 3040 2"),
       one_schedule("all_reduce", "8 304 20")},
      3);
  print_row("All-reduce `8 304 2`, 622,592 live threads: MiB", costs[0].mib, "");
  print_times("The same: Oclgrind's time for the GEMM over ours", oclgrind(), costs[0]);
  print_times("Ten times the workgroups: time", costs[1], costs[0]);
  print_times("Ten times the rounds: time", costs[2], costs[0]);
  print_row("Ten times the rounds: memory", costs[2].mib / costs[0].mib,
            fmt::format("{:.0f} MiB, {:.0f} MiB", costs[2].mib, costs[0].mib));
}

void ranks() {
  for (const auto& [size, count] : {std::pair{"304 2", 1}, {"4 2", 64}}) {
    const auto check = [&](const char* program, const char* gpus) {
      return command(kFenceline, fmt::format("check {} --schedules {} --jobs 1 -- {} {}", program,
                                             count, gpus, size));
    };
    const auto costs =
        measure_in_turns({check("-n 8 all_reduce_ranks", ""), check("all_reduce", "8")}, 3);
    print_times(
        fmt::format("All-reduce `8 {}`, schedules: {}. Time on 8 processes over time in one", size,
                    count),
        costs[0], costs[1]);
  }
}

void schedules() {
  constexpr int kCount = 3000;
  const auto check = [&](int jobs) {
    return command(kFenceline,
                   fmt::format("check all_reduce --schedules {} --jobs {} -- 2 1 1", kCount, jobs),
                   jobs);
  };
  const auto costs = measure_in_turns(
      {command(FENCELINE_BUILD_DIR "/tests/bench/forks", std::to_string(kCount), 1), check(1),
       check(2)},
      5);
  const auto print_rates = [](const char* what, const Cost& a, const Cost& b) {
    print_row(what, b.seconds / a.seconds,
              fmt::format("{:.0f} and {:.0f} a second", kCount / a.seconds, kCount / b.seconds));
  };
  print_rates("All-reduce `2 1 1` on one core: schedules over bare forks", costs[1], costs[0]);
  print_rates("The same: two jobs over one", costs[2], costs[1]);
}

void memory() {
  const Cost idle = measure(one_schedule("memory", "untouched 1024"));
  print_row("An untouched 1 GiB heap on each of 8 GPUs: MiB", idle.mib, "");
  // Two sizes, so that what the resident threads take drops out.
  for (const auto& [mode, mib] : {std::pair{"ints", 32}, {"bytes", 16}, {"transposed", 32}}) {
    const Cost once = measure(one_schedule("memory", fmt::format("{} {}", mode, mib)));
    const Cost twice = measure(one_schedule("memory", fmt::format("{} {}", mode, 2 * mib)));
    print_row(fmt::format("Shadow over data that is written and read once: {}", mode),
              (twice.mib - once.mib) / mib - 1,
              fmt::format("{:.0f} MiB more for {} MiB more", twice.mib - once.mib, mib));
  }
  const Cost ranks = measure(command(kFenceline, "run all-reduce --gpus 64 --schedules 1"));
  fmt::print("| The scenario `all-reduce` on 64 ranks | clean | {:.3g} s, {:.0f} MiB |\n",
             ranks.seconds, ranks.mib);
}

void compiling() {
  const Command cached = command(kFenceline, "check all_reduce.hip");
  Command first = cached;
  first.words.insert(first.words.begin(), {"env", "FENCELINE_CACHE=off"});
  const Command clang = command(FENCELINE_BUILD_DIR "/rocm/bin/fenceline-hipcc",
                                "--offload-arch=gfx942 -w all_reduce.hip -o for_gpu");
  measure(cached);
  const auto costs = measure_in_turns({first, cached, clang}, 3);
  print_times("A first check of a small file over clang's build for gfx942", costs[0], costs[2]);
  print_times("A second check of it over the first", costs[1], costs[0]);
}

struct Group {
  std::string_view name;
  void (*run)();
};

constexpr std::array kGroups{
    Group{"kernels", kernels}, Group{"versions", versions},  Group{"growth", growth},
    Group{"races", races},     Group{"defaults", defaults},  Group{"gemm", gemm},
    Group{"node", node},       Group{"ranks", ranks},        Group{"schedules", schedules},
    Group{"memory", memory},   Group{"compiling", compiling}};

void run(const std::vector<std::string_view>& chosen) {
  for (const std::string_view name : chosen) {
    if (std::ranges::count(kGroups, name, &Group::name) == 0)
      throw std::invalid_argument("there is no group " + std::string(name) +
                                  "; see docs/performance.md");
  }
  const ScratchFolder scratch;
  fs::copy(kSources, scratch.path());
  fs::current_path(scratch.path());
  setenv("FENCELINE_CACHE", (scratch / "cache").c_str(), 1);
  for (const char* name : {"gemm", "all_reduce", "all_reduce_ranks", "memory"}) build(name);

  fmt::print("| Measure | Result | From |\n|---|---|---|\n");
  for (const Group& group : kGroups) {
    if (chosen.empty() || std::ranges::count(chosen, group.name) != 0) group.run();
  }
}

}  // namespace
}  // namespace fenceline::bench

int main(int argc, char** argv) {
  try {
    fenceline::bench::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
