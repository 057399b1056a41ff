// The address space in a file that several processes map.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "sim/engine/memory/address_space.h"

namespace fenceline {

namespace {

constexpr uint64_t kSharedPage = 4096;

// The file starts as zeros, so pages of zeros cost it nothing.
void copy_pages(uintptr_t from, uint64_t size, std::byte* to) {
  static constexpr std::array<std::byte, kSharedPage> kZeros{};
  for (uint64_t done = 0; done < size; done += kSharedPage) {
    const uint64_t bytes = std::min(kSharedPage, size - done);
    if (std::memcmp(to_pointer(from + done), kZeros.data(), bytes) != 0)
      std::memcpy(to + done, to_pointer(from + done), bytes);
  }
}

void copy_written(const Allocation& allocation, std::byte* to) {
  uint64_t done = 0;
  const auto copy_up_to = [&](uint64_t gap, uint64_t gap_size) {
    copy_pages(allocation.base + done, gap - done, to + done);
    done = gap + gap_size;
  };
  allocation.written().for_each_gap(0, allocation.size, copy_up_to);
  copy_up_to(allocation.size, 0);
}

bool map_file(int file, uintptr_t base, uint64_t size, uint64_t offset) {
  return mmap(to_pointer(base), size, PROT_READ | PROT_WRITE,
              MAP_SHARED | MAP_NORESERVE | MAP_FIXED, file,
              static_cast<off_t>(offset)) != MAP_FAILED;
}

}  // namespace

bool AddressSpace::share(int file) {
  if (mapped_ != 0) {
    void* copy =
        mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
    if (copy == MAP_FAILED) return false;
    for (const Allocation& one : allocations_) {
      if (one.freed || one.is_ordinary || one.is_reservation) continue;
      if (one.backing) {
        remappings_.push_back({one.base, one.size, one.backing->base});
      } else {
        copy_written(one, static_cast<std::byte*>(copy) + (one.base - range_.base));
      }
    }
    munmap(copy, mapped_);
  }
  is_shared_ = true;
  mapped_ = range_.size;
  return map_file(file, range_.base, range_.size, 0);
}

bool AddressSpace::catch_up(int file, size_t& known) const {
  for (; known < remappings_.size(); ++known) {
    const Remapping& change = remappings_[known];
    if (!map_file(file, change.base, change.size, change.source - range_.base)) return false;
  }
  return true;
}

}  // namespace fenceline
