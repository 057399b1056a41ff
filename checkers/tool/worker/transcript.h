// What one schedule prints.
#pragma once

#include <string>
#include <vector>

#include "checkers/tool/worker/descriptor.h"

namespace fenceline {

class Transcript {
 public:
  // One that is shown also goes to this process's own standard output and error.
  explicit Transcript(bool shown);

  int output() const { return streams_.front().file.get(); }
  int errors() const { return streams_.back().file.get(); }

  // Shows what is new.
  void relay();
  // For another run of the same schedule. What has been shown is not shown again.
  void restart() const;
  // Of a long one, only the first and the last lines.
  std::string text() const;

 private:
  struct Stream {
    Descriptor file;
    int shown_on = -1;
    off_t shown = 0;
  };
  std::vector<Stream>
      streams_;  // Only one if the two go to the same place, which keeps their order.
};

}  // namespace fenceline
