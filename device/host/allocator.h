// Hands out offsets in a heap. Ranks that make the same calls get the same offsets.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>

namespace fenceline::device::detail {

class Allocator {
 public:
  static constexpr size_t kAlignment = 256;

  explicit Allocator(size_t bytes) : bytes_(bytes) {}

  // The lowest offset with room, if there is one. Even an empty allocation has one of its own.
  std::optional<size_t> allocate(size_t bytes) {
    bytes = std::max<size_t>(bytes, 1);
    size_t offset = 0;
    for (const auto& [start, end] : used_) {
      if (start - offset >= bytes) break;
      offset = end;
    }
    if (offset > bytes_ || bytes_ - offset < bytes) return std::nullopt;
    used_[offset] = offset + (bytes + kAlignment - 1) / kAlignment * kAlignment;
    return offset;
  }

  bool holds(size_t offset) const { return used_.contains(offset); }
  void free(size_t offset) { used_.erase(offset); }

  size_t bytes() const { return bytes_; }
  size_t largest_free() const {
    size_t largest = 0;
    size_t offset = 0;
    for (const auto& [start, end] : used_) {
      largest = std::max(largest, start - offset);
      offset = end;
    }
    return std::max(largest, bytes_ - std::min(offset, bytes_));
  }

 private:
  size_t bytes_;
  std::map<size_t, size_t> used_;  // From start to end.
};

}  // namespace fenceline::device::detail
