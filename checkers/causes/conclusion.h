// Writes a race's cause into its finding.
#pragma once

#include "checkers/findings.h"
#include "checkers/races/shadow/cells.h"

namespace fenceline {

struct Cause {
  const char* name;
  const char* words;
};

constexpr Cause kScopeTooNarrow{"scope-too-narrow", "a scope does not include the other thread"};

class Conclusion {
 public:
  Conclusion(const Findings& findings, const Race& race, Finding& finding)
      : findings_(findings), race_(race), finding_(finding) {}

  // Says that something is missing between the two lines.
  void add_fault(SiteId a, SiteId b);
  // `fix` may be empty. If no fault has been named, it lies between the race's two accesses.
  void draw(const Cause& cause, std::string fix);

 private:
  const Findings& findings_;
  const Race& race_;
  Finding& finding_;
};

}  // namespace fenceline
