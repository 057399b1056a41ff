// A campaign's folder: one file for each share, with its replay files beside it.
#pragma once

#include <filesystem>

#include "checkers/tool/fuzz/progress.h"

namespace fenceline::fuzz {

// One process's hold on its share's file. Failures, here and below, are InputErrors.
class ShareFile {
 public:
  // Makes the folder if need be. No other process may hold the same share.
  ShareFile(const std::filesystem::path& folder, CampaignShare share);
  ShareFile(const ShareFile&) = delete;
  ShareFile& operator=(const ShareFile&) = delete;
  ~ShareFile();

  // What an earlier run has saved, with the budget of `fresh`, or else `fresh`.
  Progress resume(Progress fresh) const;
  void save(Progress progress) const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

// Takes folders and share files, all of one campaign.
std::vector<Progress> read_shares(const std::vector<std::string>& places);

}  // namespace fenceline::fuzz
