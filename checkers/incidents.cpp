#include "checkers/incidents.h"

#include <fmt/format.h>

#include <cstring>

namespace fenceline {
namespace {

std::string words_for(const LimitReached& reached) {
  using enum LimitReached::Which;
  const auto [which, limit, amount] = reached;
  switch (which) {
    case kIterations:
      return fmt::format(
          "this loop was still running after {} loop iterations in one schedule;"
          " --max-iterations raises the limit",
          limit);
    case kThreads:
      return fmt::format(
          "this launch brings one schedule to {} threads, which is more than {};"
          " --max-threads raises the limit",
          amount, limit);
    case kSeconds:
      return fmt::format(
          "a schedule was still running after {} s of processor time;"
          " --max-seconds raises the limit",
          limit);
    case kMemory:
      return fmt::format(
          "a schedule took more than {} MiB of memory; --max-memory raises the limit", limit);
    case kOutput:
      return fmt::format(
          "a schedule wrote more than {} MiB of output; --max-output raises the limit", limit);
    case kRegistry:
      return "one schedule can hold 2^27 workgroups and 2^22 streams and host threads";
    case kSystemSeconds:
      return fmt::format(
          "a schedule reached the limit of {} s of processor time that ulimit -t sets", limit);
    case kAddressSpace:
      return fmt::format("this computer refused the address space for an allocation of {} bytes",
                         amount);
    case kSystemMemory:
      return "this computer refused a schedule more memory, before it reached --max-memory;"
             " ulimit -v also counts the address space of allocations";
    case kSystemThread: return "this computer refused to start another thread or process";
    case kSharedMemory:
      return "this computer refused the memory that the program's processes share; it needs ulimit "
             "-v and -f to be unlimited";
    case kStopRequest: return "the check was stopped here";
    case kSignal:
      return fmt::format("a schedule was ended by a signal: {}",
                         sigdescr_np(static_cast<int>(amount)));
    case kSimulatorCrash: break;
  }
  return "the simulator itself crashed here, or the kernel overflowed its stack";
}

// In the order of Diagnostic::Kind, with the role of the line.
constexpr auto kDiagnosed =
    std::to_array<std::pair<Kind, const char*>>({{Kind::kUnsupported, "here"},
                                                 {Kind::kProgramFailed, "failure"},
                                                 {Kind::kApiMisuse, "call"},
                                                 {Kind::kOutOfBounds, "call"},
                                                 {Kind::kUseAfterFree, "call"}});

}  // namespace

Finding* IncidentChecker::add(Kind kind, const char* role, const ThreadAt& where,
                              const std::vector<uint64_t>& return_addresses,
                              std::string_view construct) {
  using enum FindingKey::Variant;
  // After a signal, the latest site is not where the program stands.
  const bool signalled = !return_addresses.empty();
  const SiteId site = signalled ? kNoSite : where.site;
  const FindingKey::Variant variant = construct.empty() ? kNone : kConstruct;
  Finding* finding = findings_.add(kind, site, kNoSite, signalled ? kSignal : variant, construct);
  if (!finding) return nullptr;
  finding->locations = {findings_.at(role, {where.thread, site})};
  finding->return_addresses = return_addresses;
  return finding;
}

Finding* IncidentChecker::add_hang(Kind kind, const char* role, const ThreadAt& where,
                                   const ThreadAt& waiter) {
  Finding* finding = findings_.add(kind, where.site, waiter.site);
  if (!finding) return nullptr;
  finding->locations = {findings_.at(roles::kWait, waiter), findings_.at(role, where)};
  finding->faults = {findings_.fault_at(Fault::Type::kWait, waiter.site)};
  return finding;
}

void IncidentChecker::on_incident(const Incident& incident) {
  std::visit([&](const auto& fact) { report(fact, incident); }, incident.fact);
}

void IncidentChecker::report(const LimitReached& limit, const Incident& incident) {
  Finding* finding = add(Kind::kLimit, "here", incident.where, incident.return_addresses);
  if (!finding) return;
  finding->message = words_for(limit);
  if (limit.which == LimitReached::Which::kStopRequest) finding->cause = causes::kStopped;
}

void IncidentChecker::report(const LockstepHang& hang, const Incident& incident) {
  Finding* finding = add_hang(Kind::kLockstepHang, roles::kSignal, incident.where, hang.waiter);
  if (!finding) return;
  finding->message =
      "this wait hangs if lanes run in lockstep: only a lane that is stalled behind a waiting lane"
      " of its own wavefront can end it";
  finding->fixes = {
      "signal before any lane of the wavefront waits, or let one lane per wavefront contend"};
}

void IncidentChecker::report(const SharedQueueHang& hang, const Incident& incident) {
  Finding* finding = add_hang(Kind::kSharedQueueHang, roles::kLaunch, incident.where, hang.waiter);
  if (!finding) return;
  const KernelInfo* held = findings_.registry[hang.held].kernel;
  finding->message = fmt::format(
      "this wait hangs if two streams share a hardware queue: {} is then stuck behind a"
      " waiting kernel",
      held ? held->name : "the stream's write of a value");
  finding->fixes = {
      "launch producers before their consumers, or use at most 4 streams per GPU, the null stream"
      " included, or raise GPU_MAX_HW_QUEUES; a graph runs at most 4 branches at once"};
}

void IncidentChecker::report(const FreedHostBuffer& buffer, const Incident& incident) {
  on_diagnostic({.kind = Diagnostic::Kind::kApiUseAfterFree,
                 .what = fmt::format("by the time that this copy runs, its {} is {}",
                                     buffer.is_source ? "source" : "destination",
                                     buffer.is_local ? "a local variable that has gone out of scope"
                                                     : "host memory that has been freed"),
                 .where = incident.where,
                 .cause = "freed",
                 .allocated_at = buffer.allocated_at,
                 .freed_at = buffer.freed_at});
}

void IncidentChecker::report(const LdsLoadInFlight& early, const Incident& incident) {
  Finding* finding = findings_.add(Kind::kRace, early.load.site, incident.where.site,
                                   FindingKey::Variant::kTransfer);
  if (!finding) return;
  const bool is_own = early.load.thread.wave == incident.where.thread.wave;
  const char* access = early.writes ? "write" : "read";
  finding->cause = "missing-wait";
  finding->message = fmt::format("a {} of {} may come before a load to LDS has arrived there",
                                 access, findings_.describe(*early.variable));
  finding->locations = {findings_.at("load", early.load), findings_.at(access, incident.where)};
  const CompilerWait known = findings_.sites[early.load.site].compiler_wait;
  finding->notes = {known == CompilerWait::kNone
                        ? "the compiler cannot see a load in assembly, so neither s_barrier nor "
                          "__syncthreads() waits for it"
                        : "only a wait for vmcnt, or a release fence, completes a load to LDS; "
                          "s_barrier does not"};
  if (is_own && known == CompilerWait::kAtAccess)
    finding->notes.emplace_back(
        "clang 22 adds such a wait only for one of several static __shared__ arrays");
  finding->fixes = {is_own
                        ? "put an s_waitcnt that covers the load, such as vmcnt(0), between the two"
                        : "let the wavefront that loads wait for it, as s_waitcnt vmcnt(0) does, "
                          "before the barrier that the other passes"};
}

void IncidentChecker::report(MisalignedCacheBits, const Incident& incident) {
  on_diagnostic(
      {Diagnostic::Kind::kUnsupported, "a misaligned access with cache bits", incident.where});
}

void IncidentChecker::on_diagnostic(const Diagnostic& diagnostic) {
  const auto [kind, role] = kDiagnosed[raw(diagnostic.kind)];
  const bool unsupported = kind == Kind::kUnsupported;
  Finding* finding = add(kind, role, diagnostic.where, diagnostic.return_addresses,
                         unsupported ? diagnostic.what : "");
  if (!finding) return;
  finding->message = (unsupported ? "Fenceline cannot model " : "") + diagnostic.what;
  finding->cause = diagnostic.cause;
  if (diagnostic.cause == causes::kNotReached)
    finding->notes = {"the run stopped before it came here"};
  if (diagnostic.other.site != kNoSite)
    finding->locations.push_back(findings_.at("other call", diagnostic.other));
  if (diagnostic.freed_at != kNoSite)
    finding->locations.push_back(findings_.at("free", diagnostic.freed_at));
  if (diagnostic.allocated_at != kNoSite) {
    finding->message += " (allocated at " + findings_.line_of(diagnostic.allocated_at) + ")";
    finding->locations.push_back(findings_.at(roles::kAllocation, diagnostic.allocated_at));
  }
  if (!diagnostic.region) return;
  finding->message += ": it points into " + findings_.describe(*diagnostic.region);
  findings_.add_allocation(*finding, *diagnostic.region);
}

}  // namespace fenceline
