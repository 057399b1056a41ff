// The small file from which one finding can be reproduced.
#pragma once

#include "checkers/tool/explore/subject.h"
#include "checkers/tool/worker/protocol.h"

namespace fenceline {

struct ReplayFile {
  std::string directory;  // Where the check ran, relative to the file's own folder.
  SubjectSpec subject;
  std::map<std::string, std::string> fingerprints;
  MachineOptions machine;
  Schedule schedule;
  FindingKey key;
  std::string message;  // Only for people who open the file.
  std::string input;    // The file beside it that has its standard input, or empty.
};

// Throws InputError if JSON cannot hold the names of the program.
std::string format_replay(const ReplayFile& replay);
// Throws InputError. `name` is the file's, for messages.
ReplayFile parse_replay(const std::string& text, const std::string& name);

}  // namespace fenceline
