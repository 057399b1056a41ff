// The stronger orders and scopes, and the barriers, that a finding proposes.
#pragma once

#include <span>
#include <vector>

#include "checkers/findings.h"

namespace fenceline {

class Repairs {
 public:
  Repairs(const Findings& findings, Finding& finding)
      : findings_(findings), sites_(findings.sites), finding_(finding) {}

  // Changes every inlined copy of the source operation, as editing it would.
  std::vector<Override> add(const Override& change);
  // Next to `site`, on the side on which `other` lies.
  void add_barrier(Change::Type side, SiteId site, SiteId other);
  // Gives the finding one fix in words, and one change, for each operation.
  void describe();

 private:
  std::vector<Frame> source_of(SiteId id) const;
  std::vector<SiteId> sites_at(SiteId id, std::span<const Frame> source) const;
  std::vector<SiteId> copies_of(SiteId id) const { return sites_at(id, source_of(id)); }
  const Override& repair_of(SiteId id) const;
  Change change_of(SiteId id) const;
  std::string words_for(SiteId id, const Change& change) const;

  const Findings& findings_;
  const SiteTable& sites_;
  Finding& finding_;
  std::vector<SiteId> repaired_;
};

}  // namespace fenceline
