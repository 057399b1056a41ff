// The part of a campaign that one process runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fenceline::fuzz {

// Of each scenario's cases, those whose number leaves `index` when divided by `count`.
struct CampaignShare {
  static constexpr uint32_t kMaxCount = 1 << 16;

  uint32_t index = 0;
  uint32_t count = 1;
};

// The share that mpirun or srun has given this process, if either has started it.
std::optional<CampaignShare> share_from_environment();
// Reads "INDEX/COUNT". Empty if that is not a share.
std::optional<CampaignShare> parse_share(std::string_view text);

}  // namespace fenceline::fuzz
