#include "checkers/tool/fuzz/share_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "checkers/report/input_error.h"
#include "checkers/tool/explore/user_files.h"
#include "checkers/tool/fuzz/finding_json.h"

namespace fenceline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SuppressionUse, place, reason, findings, used)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FuzzTally::Values, name, choices, seen)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FuzzTally, scenario, checked, refused, too_large,
                                                values, warnings, first_warned, sites)

namespace fuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Budget, cases, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CampaignShare, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ScenarioProgress, tally, ran_to_end, failure,
                                                failing_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Progress, terms, share, budget, seed, gpus, turns,
                                                milliseconds, finished, scenarios, suppressions)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr uint64_t kFormat = 1;
constexpr std::string_view kPrefix = "share-";

// 64-bit FNV-1a. A file that still has its checksum holds nothing that the fuzzer did not write.
std::string checksum_of(const json& contents) {
  uint64_t sum = 0xcbf29ce484222325;
  for (const unsigned char byte : contents.dump(-1, ' ', false, json::error_handler_t::replace))
    sum = (sum ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", sum);
}

// A file names its replay files without a folder, so that the folder can be moved.
void place_replays(Progress& progress, const fs::path& folder) {
  for (ScenarioProgress& one : progress.scenarios) {
    if (one.failure && !one.failure->replay_file.empty())
      one.failure->replay_file = folder / fs::path(one.failure->replay_file).filename();
  }
}

Progress read_share(const fs::path& path) {
  const auto refuse = [&](const std::string& why) {
    return InputError(path.string() + ": " + why);
  };
  const json file = json::parse(read_input(path), nullptr, false);
  if (!file.is_object() || !file.contains("campaign") || !file.contains("format") ||
      !file["format"].is_number_unsigned())
    throw refuse("not a share of a campaign, or not a whole one");
  if (file["format"] > kFormat)
    throw refuse("its format is from a newer Fenceline; this one reads format 1");
  if (file.value("checksum", json()) != checksum_of(file["campaign"]))
    throw refuse("it has been edited or damaged; delete it, and run its share again");
  auto progress = file["campaign"].get<Progress>();
  place_replays(progress, path.parent_path());
  return progress;
}

// Names the first term in which they differ, or nothing.
std::string difference(const Progress& a, const Progress& b) {
  for (const auto& [name, value] : a.terms) {
    if (!b.terms.contains(name) || b.terms.at(name) != value) return name;
  }
  return a.share.count == b.share.count ? "" : "number of shares";
}

std::vector<fs::path> share_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    // A replay file's name has more dots.
    if (path.filename().string().starts_with(kPrefix) && path.extension() == ".json" &&
        !path.stem().has_extension())
      files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

ShareFile::ShareFile(const fs::path& folder, CampaignShare share)
    : path_(folder / fmt::format("{}{}-of-{}.json", kPrefix, share.index, share.count)) {
  make_folder(folder);
  // Some clusters' file systems have no locks, and then there is none.
  lock_ =
      open(fs::path(path_).replace_extension(".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(lock_);
  throw InputError(path_.string() + " is in use by another process; --share gives each its own");
}

ShareFile::~ShareFile() { close(lock_); }

Progress ShareFile::resume(Progress fresh) const {
  const std::vector<fs::path> files = share_files_in(path_.parent_path());
  if (files.empty()) return fresh;
  const bool started = fs::exists(path_);
  Progress saved = read_share(started ? path_ : files.front());
  if (const std::string term = difference(fresh, saved); !term.empty()) {
    throw InputError(
        fmt::format("{} holds a campaign with another {}; --campaign names another folder",
                    path_.parent_path().string(), term));
  }
  if (!started) return fresh;
  saved.finished &= saved.budget == fresh.budget;
  saved.budget = fresh.budget;
  return saved;
}

void ShareFile::save(Progress progress) const {
  place_replays(progress, {});
  const json contents = progress;
  write_output(
      path_,
      json{{"format", kFormat}, {"checksum", checksum_of(contents)}, {"campaign", contents}}.dump(
          -1, ' ', false, json::error_handler_t::replace) +
          "\n");
}

std::vector<Progress> read_shares(const std::vector<std::string>& places) {
  std::set<fs::path> seen;
  std::map<uint32_t, fs::path> by_index;
  std::vector<Progress> shares;
  for (const std::string& place : places) {
    const std::vector<fs::path> files =
        fs::is_directory(place) ? share_files_in(place) : std::vector<fs::path>{place};
    if (files.empty()) throw InputError(place + " holds no share of a campaign");
    for (const fs::path& file : files) {
      if (!seen.insert(fs::weakly_canonical(file)).second) continue;
      const Progress& share = shares.emplace_back(read_share(file));
      if (const std::string term = difference(shares.front(), share); !term.empty()) {
        throw InputError(fmt::format("{} and {} are from campaigns that differ in their {}",
                                     by_index.at(shares.front().share.index).string(),
                                     file.string(), term));
      }
      const auto [other, first] = by_index.emplace(share.share.index, file);
      if (!first)
        throw InputError(
            fmt::format("{} and {} are the same share", other->second.string(), file.string()));
    }
  }
  return shares;
}

}  // namespace fuzz
}  // namespace fenceline
