#include "sim/runtime/messages/patterns.h"

#include <fmt/format.h>

namespace fenceline {
namespace {

std::vector<Share::Part> part_for_each(uint32_t ranks, const Pattern::Slices& slices) {
  std::vector<Share::Part> parts;
  parts.reserve(ranks);
  for (uint32_t rank = 0; rank < ranks; ++rank) parts.push_back({rank, slices(rank)});
  return parts;
}

Share rooted_at(uint32_t root) {
  return {.terms = root == kEveryRank ? "" : fmt::format(" with root {}", root)};
}

}  // namespace

Share Pattern::broadcast(const Whole& from, const Whole& to, uint32_t root) const {
  Share share = rooted_at(root);
  if (rank == root) share.gives = {{kEveryRank, from()}};
  share.takes = {{root, to()}};
  return share;
}

Share Pattern::gather(const Whole& from, const Slices& to, uint32_t root) const {
  Share share = rooted_at(root);
  share.gives = {{root, from()}};
  if (root == rank || root == kEveryRank) share.takes = part_for_each(ranks, to);
  return share;
}

Share Pattern::scatter(const Slices& from, const Whole& to, uint32_t root) const {
  Share share = rooted_at(root);
  if (rank == root) share.gives = part_for_each(ranks, from);
  share.takes = {{root, to()}};
  return share;
}

Share Pattern::exchange(const Slices& from, const Slices& to) const {
  return {.gives = part_for_each(ranks, from), .takes = part_for_each(ranks, to)};
}

}  // namespace fenceline
