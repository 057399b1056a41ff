#include "checkers/tool/fuzz/campaign_share.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

#include "checkers/report/input_error.h"

namespace fenceline::fuzz {

std::optional<CampaignShare> parse_share(std::string_view text) {
  CampaignShare share;
  const char* const end = text.data() + text.size();
  const auto [slash, first] = std::from_chars(text.data(), end, share.index);
  if (first != std::errc{} || slash == end || *slash != '/') return std::nullopt;
  const auto [rest, second] = std::from_chars(slash + 1, end, share.count);
  if (second != std::errc{} || rest != end || share.index >= share.count ||
      share.count > CampaignShare::kMaxCount)
    return std::nullopt;
  return share;
}

// A batch script has SLURM_NTASKS although it is one process; only srun sets the step's count.
std::optional<CampaignShare> share_from_environment() {
  for (const auto& [index_name, count_name] :
       {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    const char* index = std::getenv(index_name);
    const char* count = std::getenv(count_name);
    if (!index || !count) continue;
    if (const auto share = parse_share(fmt::format("{}/{}", index, count))) return share;
    throw InputError(fmt::format("{} is '{}' and {} is '{}', which is no share", index_name, index,
                                 count_name, count));
  }
  return std::nullopt;
}

}  // namespace fenceline::fuzz
