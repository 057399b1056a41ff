// Races on a flag that is stored or polled without an atomic.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/races/races.h"

namespace fenceline {

// Whether `access` treats data as its own flag: it is nontemporal, and polls or meets an atomic.
bool is_packet(const RacingAccess& access, const RacingAccess& other, const SiteTable& sites);

bool is_plain_flag(const Race& race, const SiteTable& sites);
// One kind of those: a put sets the flag.
bool is_put_to_flag(const Race& race, const SiteTable& sites);

// It has changed a word by a compare-and-swap or an exchange, in a loop that waits.
bool takes_lock(const Trace& trace, const Step& step);
// Returns false unless one of the two accesses is a plain store to a lock that its thread holds.
bool diagnose_plain_unlock(const Findings& findings, const Trace& trace,
                           const ReportedRace& reported, Finding& finding);

// Data that a plain flag was meant to order races because the flag does. Returns the key of the
// flag's race, or null.
const FindingKey* plain_flag_between(const Trace& trace, const RaceChecker& races,
                                     const Race& race);

}  // namespace fenceline
