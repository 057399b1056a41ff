// The sizes of the layers that need more than m, n and k.
#pragma once

namespace fenceline::kernels {

// A mixture of experts. Rank r has its share_of the experts.
struct Moe {
  int m = 0;  // Tokens of one rank.
  int n = 0;  // Elements of a token.
  int experts = 0;
  int per_token = 0;  // Experts that a token chooses.
  int capacity = 0;   // The most tokens that one expert takes, from all ranks together.
};

// One new position of each sequence, and a paged cache of the earlier ones.
struct Attention {
  int sequences = 0;
  int heads = 0;
  int kv_heads = 0;  // Each serves heads / kv_heads neighbouring heads.
  int head_size = 0;
  int pages = 0;               // In a rank's cache.
  int page_size = 0;           // Positions.
  int pages_per_sequence = 0;  // The most on one rank.
  int splits = 1;              // Parts of a sequence that a rank works on side by side.
};

}  // namespace fenceline::kernels
