// While one of these exists, a program that is started runs this request, without a worker.
#pragma once

#include <cstdlib>

#include "checkers/tool/explore/user_files.h"
#include "checkers/tool/worker/protocol.h"
#include "sim/support/scratch.h"

namespace fenceline {

class LoneRun {
 public:
  explicit LoneRun(const RunRequest& request) {
    const std::vector<uint8_t> bytes = encode(request);
    write_output(scratch_ / "request", {bytes.begin(), bytes.end()});
    setenv(kRequestVariable, (scratch_ / "request").c_str(), 1);
  }
  ~LoneRun() { unsetenv(kRequestVariable); }

 private:
  ScratchFolder scratch_;
};

}  // namespace fenceline
