#include "checkers/hardware/notes.h"

#include <fmt/core.h>

#include "checkers/causes/plain_flags.h"

namespace fenceline {

namespace {

std::string outside_model(std::string_view what) {
  return fmt::format("outside the model: {}", what);
}

std::string uncached_note() {
  return outside_model(
      "the protocol uses uncached memory, with which it may work on MI300X; the language still "
      "lets the compiler and the GPU reorder these accesses");
}

std::optional<SiteId> wait_for_stores_in(const SiteTable& sites, const KernelInfo* kernel) {
  for (uint32_t i = 0; kernel && i < kernel->sites; ++i) {
    const SiteId id{kernel->first_site + i};
    if (sites[id].op == Op::kWaitForStores) return id;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> reliance_of_accesses(const Findings& findings, const ReportedRace& race) {
  const auto& [earlier, later, offset, size] = race.race;
  if (is_packet(earlier, later, findings.sites) || is_packet(later, earlier, findings.sites))
    return {outside_model(
        "a nontemporal access is a plain one; a packet that carries its own flag this way counts "
        "on the compiler neither splitting, merging nor dropping it")};
  if (race.region.uncached && earlier.atomic && later.atomic) return {uncached_note()};
  return {};
}

std::vector<std::string> reliance_of_chain(const Findings& findings, const Trace& trace,
                                           const Chain& chain, const Moment& from) {
  if (std::ranges::any_of(chain.defects, [](const Defect& one) {
        return one.needs_barrier() && !one.bare_barrier;
      }))
    return {};
  std::vector<std::string> notes;
  const Step& signal = *chain.links.front().signal;
  if (trace.regions[signal.region].uncached) notes.push_back(uncached_note());
  if (std::ranges::count(chain.defects, Defect::Kind::kMissingRelease, &Defect::kind) == 0)
    return notes;

  const Activity& signaller = findings.registry.activity_of(signal.group());
  const Activity& accessor = findings.registry.activity_of(from.group());
  if (const auto wait = wait_for_stores_in(findings.sites, signaller.kernel)) {
    notes.push_back(outside_model(
        fmt::format("the s_waitcnt at {} waits for stores but writes no cache back, so it can "
                    "stand in for a release only where the data bypasses the caches",
                    findings.line_of(*wait))));
  }
  if (&accessor != &signaller && accessor.kernel && accessor.device == signaller.device) {
    notes.push_back(
        outside_model("the end of the earlier kernel may be enough on MI300X, but HIP promises "
                      "that only for the same GPU"));
  }
  return notes;
}

void add_hardware_notes(Finding& finding, const std::vector<std::string>& notes) {
  finding.notes.insert(finding.notes.end(), notes.begin(), notes.end());
  finding.hardware_notes.insert(finding.hardware_notes.end(), notes.begin(), notes.end());
}

}  // namespace fenceline
