#include "checkers/causes/same_address.h"

#include "checkers/causes/conclusion.h"

namespace fenceline {

bool diagnose_same_address(const Findings& findings, const Trace& trace, const Race& race,
                           Finding& finding) {
  const RacingAccess& write = race.earlier.writes ? race.earlier : race.later;
  const RacingAccess& other = race.earlier.writes ? race.later : race.earlier;
  const SiteId site = write.where.site;
  const bool updates = findings.sites[other.where.site].tallies &&
                       findings.source_line(other.where.site) == findings.source_line(site);
  if (write.atomic || other.atomic || write.where.thread.group() != other.where.thread.group() ||
      (other.where.site != site && !updates))
    return false;
  const bool in_one_instruction =
      write.where.thread.wave == other.where.thread.wave && trace.stores.has_collided(site);
  if (!trace.stores.has_collided(site) && !(trace.stores.has_run_once(write.where.thread, site) &&
                                            trace.stores.has_run_once(other.where.thread, site)))
    return false;
  Conclusion conclusion(findings, race, finding);
  conclusion.add_fault(site, site);
  conclusion.draw(
      {causes::kSameAddress,
       in_one_instruction
           ? "two lanes write one address in one instruction, so no barrier can help"
           : "two threads write one address in one statement, so no barrier can help"},
      updates ? "update it with an atomic, such as atomicAdd, or give each thread its own element"
              : "give each thread its own element, or let only one of them write");
  if (!updates && in_one_instruction && trace.stores.spares_lower_half(site)) {
    finding.notes.emplace_back(
        "no two lanes below 32 collide, as when a ballot or a lane mask is kept in 32 bits; a "
        "wavefront has 64 lanes");
  }
  return true;
}

}  // namespace fenceline
