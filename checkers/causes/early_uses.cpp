#include "checkers/causes/early_uses.h"

#include <fmt/core.h>

#include "checkers/causes/chain.h"

namespace fenceline {
namespace {

using Role = BufferInUse::Role;

// In the order of BufferInUse::Role.
constexpr std::array kBufferWords{"the source of a non-blocking put is in use until a quiet",
                                  "nothing shows that the put has arrived",
                                  "the source of a non-blocking get is in use until a quiet",
                                  "the data of a non-blocking get has not arrived until a quiet"};

// The signal from the putting GPU by which the user of the buffer learnt that the put was issued.
// One to the put's own target is preferred, since a fence is then enough.
std::optional<Link> find_signal(const Trace& trace, const EarlyUse& use) {
  const Transfer& transfer = use.buffer.transfer;
  const Moment put{use.buffer.where(), transfer.issued.time};
  const Moment later{use.where, use.time, use.last_barrier, use.known.before};
  std::optional<Link> to_target;
  std::optional<Link> elsewhere;
  for (const Step& wait : trace.steps) {
    if (!is_wait(trace, wait) || !trace.happens_before(wait, later)) continue;
    trace.walk_release_sequence(wait, [&](const Step& signal) {
      const Region& flag = trace.regions[signal.region];
      if (trace.registry.place_of(signal.thread()).device == transfer.issuer &&
          flag.kind != RegionKind::kShared && trace.happens_before(put, signal) &&
          trace.happens_before(signal, later) && signal.group() != wait.group()) {
        if (flag.device == transfer.target) to_target = Link{&signal, &wait};
        if (!elsewhere || flag.device != transfer.issuer) elsewhere = Link{&signal, &wait};
      }
      return !to_target;
    });
    if (to_target) return to_target;
  }
  return elsewhere;
}

class EarlyUseDiagnosis {
 public:
  EarlyUseDiagnosis(const Findings& findings, const EarlyUse& use, Finding& finding)
      : findings_(findings), use_(use), transfer_(use.buffer.transfer), finding_(finding) {}

  void run(const Trace* trace) {
    if (use_.buffer.role != Role::kPutDestination) return blame_buffer();
    if (use_.fence_orders_it &&
        findings_.registry.place_of(use_.where.thread).device == transfer_.issuer) {
      return conclude(
          "missing-fence", "a later access by the same GPU may overtake the put", use_.where.site,
          fmt::format("call shmem::fence between the put at {} and {}",
                      findings_.line_of(use_.buffer.site), findings_.line_of(use_.where.site)));
    }
    const std::optional<Link> link = trace ? find_signal(*trace, use_) : std::nullopt;
    if (link) return blame_signal(*link, trace->regions[link->signal->region].device);
    blame_buffer();
  }

 private:
  void conclude(const char* cause, const std::string& words, SiteId fault, std::string fix) {
    finding_.cause = cause;
    finding_.message =
        fmt::format("race on {}: {}", findings_.describe(use_.region, use_.bytes), words);
    finding_.fixes = {std::move(fix)};
    finding_.faults = {{Fault::Type::kEarlyUse, {findings_.source_line(fault)}, cause},
                       {Fault::Type::kEarlyUse, {findings_.source_line(use_.buffer.site)}, cause}};
  }

  bool was_fenced() const { return is_fenced(findings_.registry, transfer_, use_.known); }

  void blame_buffer() {
    if (was_fenced()) finding_.notes.emplace_back("the fence after it completes nothing");
    conclude(
        "missing-quiet", kBufferWords[raw(use_.buffer.role)], use_.buffer.site,
        fmt::format("call shmem::quiet on GPU {} after {}, and before the buffer is used at {}",
                    raw(transfer_.issuer), findings_.line_of(use_.buffer.site),
                    findings_.line_of(use_.where.site)));
  }

  void blame_signal(const Link& link, DeviceId signalled) {
    const SiteId site = link.signal->where.site;
    finding_.locations.push_back(
        findings_.at(roles::kSignal, link.signal->where, "", link.signal->time));
    finding_.locations.back().culprit = true;
    finding_.locations.push_back(findings_.at(roles::kWait, link.wait->where, "", link.wait->time));
    const auto fix = [&](const char* call) {
      return fmt::format("call shmem::{} between the put at {} and the signal at {}", call,
                         findings_.line_of(use_.buffer.site), findings_.line_of(site));
    };
    if (signalled != transfer_.target) {
      if (was_fenced()) {
        finding_.notes.emplace_back("a fence orders a put only before later ones to the same rank");
      }
      return conclude(
          "missing-quiet",
          fmt::format("a signal to GPU {} does not show that a put to GPU {} has arrived",
                      raw(signalled), raw(transfer_.target)),
          site, fix("quiet"));
    }
    if (transfer_.payload == kNoPayload) {
      return conclude("missing-fence", "the signal may overtake the earlier put", site,
                      fix("fence"));
    }
    conclude("missing-fence",
             "a later signal may overtake this put_signal, and implies only its own data", site,
             fmt::format("call shmem::fence between the put_signal at {} and the next signal, or "
                         "give each its own flag",
                         findings_.line_of(use_.buffer.site)));
  }

  const Findings& findings_;
  const EarlyUse& use_;
  const Transfer& transfer_;
  Finding& finding_;
};

}  // namespace

void diagnose_early_uses(Findings& findings, const TransferChecker& transfers, const Trace* trace) {
  for (const auto& [key, use] : transfers.early_uses()) {
    if (Finding* finding = findings.find(key))
      EarlyUseDiagnosis(findings, use, *finding).run(trace);
  }
}

}  // namespace fenceline
