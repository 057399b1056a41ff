// Says when a race is in a protocol that counts on more than the memory model promises.
#pragma once

#include "checkers/causes/chain.h"
#include "checkers/races/races.h"

namespace fenceline {

// Notes for a race, by what its two accesses are.
std::vector<std::string> reliance_of_accesses(const Findings& findings, const ReportedRace& race);

// The same by the faulty chain that leads from the access `from`.
std::vector<std::string> reliance_of_chain(const Findings& findings, const Trace& trace,
                                           const Chain& chain, const Moment& from);

void add_hardware_notes(Finding& finding, const std::vector<std::string>& notes);

}  // namespace fenceline
