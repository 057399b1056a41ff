// `fuzz` and `merge`.
#include "checkers/report/input_error.h"
#include "checkers/report/lines.h"
#include "checkers/tool/cli/commands.h"
#include "checkers/tool/cli/progress_line.h"
#include "checkers/tool/explore/scenarios.h"
#include "checkers/tool/fuzz/merge.h"
#include "checkers/tool/fuzz/share_files.h"
#include "checkers/tool/worker/pool.h"
#include "sim/abi/gpu_model.h"
#include "sim/compiler/driver/driver.h"
#include "sim/support/files.h"

namespace fenceline {
namespace {

constexpr const char* kDefaultCampaign = "fenceline-campaign";

}  // namespace

std::vector<fuzz::Space> FuzzCommand::choose(std::vector<fuzz::Space> spaces,
                                             const std::vector<std::string>& names) const {
  if (names.size() > 1 || (!names.empty() && names.front().starts_with('-'))) {
    throw InputError("fuzz chooses the parameters; after -- it takes only a scenario's name");
  }
  if (all != names.empty() && (all || spaces.size() > 1))
    throw InputError("name one scenario, or give --all");
  std::erase_if(spaces, [&](const fuzz::Space& one) {
    return all ? one.known_bug : !names.empty() && one.scenario != names.front();
  });
  if (spaces.empty()) {
    throw InputError(names.empty() ? "there is no scenario to fuzz"
                                   : "there is no scenario named '" + names.front() +
                                         "'; 'fenceline list' shows them");
  }
  for (const fuzz::Space& one : spaces) {
    const fuzz::Dimension& gpus = one.dimensions[fuzz::Space::kGpus];
    if (gpus.least > gpus.most)
      throw InputError(fmt::format("{} needs {} GPUs; raise --gpus", one.scenario, gpus.least));
  }
  return spaces;
}

int FuzzCommand::run() {
  if (!share) share = fuzz::share_from_environment().value_or(fuzz::CampaignShare{});
  if (share->count > 1 && campaign.empty()) campaign = kDefaultCampaign;
  if (!campaign.empty() && std::exchange(replay_folder, campaign) != CheckCommand{}.replay_folder)
    throw InputError(
        "--replay-dir: a campaign keeps its replay files in its own folder; use --campaign");
  if (options.machine.compute_units == 0) options.machine.compute_units = kMi300x.compute_units;
  if (budget.cases == 0 && budget.seconds == 0) budget.cases = kDefaultCases;

  subject = locate_scenario(std::move(subject));
  const Subject built = prepare();
  const std::string description =
      ask_scenario(built.with_arguments({"--describe"}), options.machine).text;
  const fuzz::Progress progress =
      run_share(built, choose(fuzz::parse_spaces(description, options.machine), subject.arguments));
  if (!campaign.empty()) return conclude_share(progress);

  Report report = fuzz::merge({progress});
  report.interrupted = std::erase_if(report.findings, [](const Finding& one) {
                         return one.cause == causes::kUnfinishedShare;
                       }) != 0;
  return reports.publish(report);
}

fuzz::Progress FuzzCommand::run_share(const Subject& built,
                                      const std::vector<fuzz::Space>& spaces) {
  fuzz::Progress progress = fuzz::fresh_progress(built, spaces, *share, budget, options);
  std::string& suppressions = progress.terms["set of suppressions"];
  for (const std::string& file : suppression_files) suppressions += fingerprint(file);
  std::optional<fuzz::ShareFile> file;
  if (!campaign.empty()) progress = file.emplace(campaign, *share).resume(std::move(progress));
  if (progress.finished) return progress;

  const std::string suffix = share->count > 1 ? fmt::format(".share-{}", share->index) : "";
  const fuzz::Keeper keeper{
      [&](const Subject& failing, const MachineOptions& machine, CheckResult& result) {
        // A campaign may be made into a page later.
        Pool pool(failing, 1);
        illustrate(pool, machine, {.findings = file || !reports.html.empty()}, result);
        save(failing, machine, result, result.report.findings.front().fuzzed->scenario + suffix);
      },
      [&](const fuzz::Progress& now) {
        if (file) file->save(now);
      }};
  ProgressLine line;
  options.progress = [&](auto... arguments) { line.show(arguments...); };
  fuzz::run_campaign(built, spaces, options, keeper, progress);
  options.progress = {};
  line.clear();
  return progress;
}

// mpirun ends all processes once one exits with an error, so only the last gives the verdict.
int FuzzCommand::conclude_share(const fuzz::Progress& own) const {
  const std::vector<fuzz::Progress> shares = fuzz::read_shares({campaign});
  const auto is_done = [&](const fuzz::Progress& one) {
    return one.finished && one.budget == own.budget;
  };
  if (share->count == 1 || std::ranges::count_if(shares, is_done) == share->count)
    return reports.publish(fuzz::merge(shares));

  const size_t failures =
      std::ranges::count_if(own.scenarios, [](const auto& one) { return one.failure.has_value(); });
  fmt::print(
      "share {} of {} is {}, with {}. No verdict yet; when all have ended: fenceline merge {}\n",
      share->index, share->count, own.finished ? "finished" : "interrupted",
      counted(failures, "failure"), shell_quoted(campaign));
  return own.finished ? kExitClean : kExitInconclusive;
}

int MergeCommand::run() {
  reports.prepare(places);
  for (const std::filesystem::path path : reports.paths()) {
    if (const std::string name = path.filename(); name.starts_with("share-"))
      throw InputError(name + " would pass for a share, or overwrite one");
  }
  return reports.publish(fuzz::merge(fuzz::read_shares(places)));
}

}  // namespace fenceline
