#include "checkers/tool/explore/offer_edits.h"

#include <algorithm>
#include <filesystem>

#include "checkers/tool/fixes/patch.h"
#include "checkers/tool/worker/interrupt.h"
#include "checkers/tool/worker/pool.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/compile_error.h"
#include "sim/support/files.h"

namespace fenceline {
namespace {

// Each compiles the program again.
constexpr size_t kMaxBarrierTrials = 2;

// The scenarios were compiled elsewhere, and their sources come with Fenceline.
std::string read_source_file(const std::string& file) {
  for (const std::filesystem::path& folder :
       {std::filesystem::path(), installation() / "share/fenceline"}) {
    if (std::error_code absent; std::filesystem::is_regular_file(folder / file, absent))
      return read_file(folder / file);
  }
  return {};
}

// Empty if the edit does not cure the finding, or brings a fault of its own.
std::optional<RepairTrial> try_patch(const Subject& subject, const CheckOptions& options,
                                     const Report& before, const Finding& finding,
                                     const Patch& patch) {
  options.progress("trying a fix", 0, 0);
  try {
    const Subject edited = subject.with_files(patch.files_for_trial());
    Pool pool(edited, options.jobs);
    const std::optional<Trial> trial = try_fix(pool, options, finding, {});
    if (!trial || trial->outcome.result == RepairTrial::Result::kStillThere) return std::nullopt;
    const bool brings_fault = std::ranges::any_of(trial->report.findings, [&](const Finding& one) {
      return std::ranges::count(before.findings, one.kind, &Finding::kind) == 0 &&
             one.severity() != Severity::kWarning;
    });
    return brings_fault ? std::nullopt : std::optional(trial->outcome);
  } catch (const CompileError&) {
    return std::nullopt;
  }
}

}  // namespace

void offer_edits(const Subject& subject, const CheckOptions& options, Report& report) {
  size_t trials = 0;
  for (Finding& finding : report.findings) {
    if (finding.changes.empty() ||
        (finding.trial && finding.trial->result == RepairTrial::Result::kStillThere))
      continue;
    const Patch patch(finding.changes, read_source_file);
    if (patch.empty()) continue;
    if (std::ranges::any_of(finding.changes, &Change::adds_barrier)) {
      const auto is_compiled = [&](const Edit& edit) { return subject.is_made_from(edit.file); };
      // The repairs that suppressions stand for go by the numbers of sites, which an edit moves.
      if (report.interrupted || interrupted() || !options.accepted.rules.empty() ||
          !std::ranges::all_of(patch.edits(), is_compiled) || ++trials > kMaxBarrierTrials)
        continue;
      finding.trial = try_patch(subject, options, report, finding, patch);
      if (!finding.trial) continue;
    }
    finding.edits = patch.edits();
    finding.diff = patch.diff();
  }
}

}  // namespace fenceline
