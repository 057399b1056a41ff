// A litmus test in one form, whatever language it came in.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace fenceline::test {

struct LitmusThread {
  int gpu = 0;
  int workgroup = 0;
  std::string code;  // C++, over the macros of litmus_runner.h. Locations are pointers.
  std::map<std::string, int> registers;
};

struct Litmus {
  std::string name;
  std::vector<LitmusThread> threads;
  std::map<std::string, int> locations;
  std::string outcome;  // An expression over the locations and registers, as P0_r1.
  bool allowed = false;
  std::optional<bool> race_free;
};

// Each reads a suite's folder with its published verdicts.
std::vector<Litmus> read_ptx(const std::filesystem::path& folder);
std::vector<Litmus> read_opencl(const std::filesystem::path& folder);
std::vector<Litmus> read_hsa(const std::filesystem::path& folder);

// One program for all the tests. Its arguments are a test's index, a Variant and a file, to which
// it appends 1 if the outcome occurs and 0 if not.
std::string to_hip(std::span<const Litmus> tests);

// The rows of a file of comma-separated values, without its heading.
std::vector<std::vector<std::string>> read_rows(const std::filesystem::path& file);

}  // namespace fenceline::test
