// Lets ranks compare the arguments of their calls without waiting for each other.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace fenceline::device::detail {

// Relaxed, so that it orders nothing between the ranks, which would hide their races. It starts as
// zeros, and may lie in memory that processes share.
class Ledger {
 public:
  // False if another rank has given this call another digest. `call` is a hash, and one that a
  // later call has displaced is not compared.
  bool agrees(uint64_t call, uint32_t digest) {
    std::atomic<uint64_t>& entry = entries_[call % kCalls];
    const uint64_t own = (call >> 32 | 1) << 32 | digest;
    uint64_t seen = entry.load(std::memory_order_relaxed);
    while (seen >> 32 != own >> 32) {
      if (entry.compare_exchange_weak(seen, own, std::memory_order_relaxed)) return true;
    }
    return seen == own;
  }

 private:
  static constexpr size_t kCalls = 4096;

  std::array<std::atomic<uint64_t>, kCalls> entries_{};
};

}  // namespace fenceline::device::detail
