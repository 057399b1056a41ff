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
constexpr size_t kMaxCompilations = 4;

// The scenarios were compiled elsewhere, and their sources come with Fenceline.
std::string read_source_file(const std::string& file) {
  for (const std::filesystem::path& folder :
       {std::filesystem::path(), installation() / "share/fenceline"}) {
    if (std::error_code absent; std::filesystem::is_regular_file(folder / file, absent))
      return read_file(folder / file);
  }
  return {};
}

bool compiles(const Subject& subject, const Patch& patch) {
  try {
    (void)subject.with_files(patch.files_for_trial());
    return true;
  } catch (const CompileError&) {
    return false;
  }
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
  size_t compilations = 0;
  for (Finding& finding : report.findings) {
    if (finding.changes.empty() || finding.is_excused() ||
        (finding.trial && finding.trial->result == RepairTrial::Result::kStillThere))
      continue;
    const Patch patch(finding.changes, read_source_file);
    if (patch.empty()) continue;
    const auto can_compile = [&] {
      const auto is_compiled = [&](const Edit& edit) { return subject.is_made_from(edit.file); };
      return !report.interrupted && !interrupted() &&
             std::ranges::all_of(patch.edits(), is_compiled) && ++compilations <= kMaxCompilations;
    };
    if (std::ranges::any_of(finding.changes, &Change::adds_barrier)) {
      // The repairs that suppressions stand for go by the numbers of sites, which an edit moves.
      if (!options.accepted.rules.empty() || !can_compile()) continue;
      finding.trial = try_patch(subject, options, report, finding, patch);
      if (!finding.trial) continue;
    } else if (patch.changes_a_function_to_a_builtin() &&
               !(can_compile() && compiles(subject, patch))) {
      continue;
    }
    finding.edits = patch.edits();
    finding.diff = patch.diff();
  }
}

}  // namespace fenceline
