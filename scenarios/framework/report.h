// The JSON report of a run on hardware, in the form of `fenceline check`'s.
#pragma once

#include <string>
#include <vector>

namespace fenceline::scenario::detail {

struct HardwareReport {
  struct Finding {
    std::string kind;  // "deadlock", "program-failed", or "unsupported" for what could not run.
    std::string cause;
    std::string message;
    std::vector<std::string> notes;
  };

  // Prints the verdict, and writes the file if one is named. Returns the exit status, as
  // `fenceline check` would.
  int publish(const std::string& file) const;

  std::vector<Finding> findings;
  long runs = 0;
  int gpus = 0;  // The most that one run has used.
};

}  // namespace fenceline::scenario::detail
