#include "checkers/incidents.h"

#include <fmt/core.h>

namespace fenceline {
namespace {

struct Wording {
  Kind kind;
  const char* role;
  const char* message;  // Takes the incident's own words.
  const char* fix;
};

// In the order of Incident::Kind.
constexpr auto kWordings = std::to_array<Wording>({
    {Kind::kUnsupported, "here", "Fenceline cannot model {}", nullptr},
    {Kind::kLimit, "here", "{}", nullptr},
    {Kind::kProgramFailed, "failure", "{}", nullptr},
    {Kind::kApiMisuse, "call", "{}", nullptr},
    {Kind::kOutOfBounds, "call", "{}", nullptr},
    {Kind::kUseAfterFree, "call", "{}", nullptr},
    {Kind::kLockstepHang, roles::kSignal,
     "this wait hangs if lanes run in lockstep: only a lane that is stalled behind a waiting lane"
     " of its own wavefront can end it",
     "signal before any lane of the wavefront waits, or let one lane per wavefront contend"},
    {Kind::kSharedQueueHang, "launch",
     "this wait hangs if two streams share a hardware queue: {} is then stuck behind a waiting "
     "kernel",
     "launch producers before their consumers, or use at most 4 streams per GPU, the null stream"
     " included, or raise GPU_MAX_HW_QUEUES"},
});

}  // namespace

void IncidentChecker::on_incident(const Incident& incident) {
  const Wording& wording = kWordings[raw(incident.kind)];
  // After a signal, the latest site is not where the program stands.
  const bool signalled = !incident.return_addresses.empty();
  const SiteId site = signalled ? kNoSite : incident.where.site;
  Finding* finding =
      findings_.add(wording.kind, site, incident.waiter ? incident.waiter->site : kNoSite,
                    signalled                            ? "signal"
                    : wording.kind == Kind::kUnsupported ? incident.what
                                                         : "");
  if (!finding) return;
  finding->message = fmt::format(fmt::runtime(wording.message), incident.what);
  if (incident.waiter) finding->locations.push_back(findings_.at(roles::kWait, *incident.waiter));
  finding->locations.push_back(findings_.at(wording.role, {incident.where.thread, site}));
  if (incident.waiter) finding->faults = {"wait " + findings_.line_of(incident.waiter->site)};
  if (wording.fix) finding->fixes = {wording.fix};
  finding->return_addresses = incident.return_addresses;
  finding->cause = incident.cause;
  if (incident.cause == causes::kNotReached)
    finding->notes = {"the run stopped before it came here"};
  if (incident.freed_at != kNoSite)
    finding->locations.push_back(findings_.at("free", incident.freed_at));
  if (incident.allocated_at != kNoSite) {
    finding->message += " (allocated at " + findings_.line_of(incident.allocated_at) + ")";
    finding->locations.push_back(findings_.at(roles::kAllocation, incident.allocated_at));
  }
  if (!incident.region) return;
  finding->message += ": it points into " + findings_.describe(*incident.region);
  findings_.add_allocation(*finding, *incident.region);
}

}  // namespace fenceline
