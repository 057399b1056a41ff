// The runtime's own operator new, which the program never sees. Keeping the two heaps apart makes
// the program's addresses independent of what the checkers do, and the checkers safe from the
// program's overruns. Only the thread whose turn it is allocates, so there is no lock.
#include "sim/runtime/allocator.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "sim/abi/abi.h"
#include "sim/runtime/endings.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/support/round_up.h"

namespace {

constexpr size_t kGranule = 16;
constexpr size_t kLargestSmall = 1024;
constexpr size_t kGrowth = size_t{64} << 20;
constexpr size_t kSmallRun = size_t{4} << 20;
// Held back, for reporting that there is no more.
constexpr size_t kReserve = size_t{8} << 20;
constexpr size_t kWarmBytes = size_t{1} << 20;
// The arena's first pages hold its own state once it is shared. The warm memory comes next.
constexpr uintptr_t kWarm = fenceline::abi::kArenaBase + 8192;
constexpr uintptr_t kArena = fenceline::abi::kArenaBase + 2 * kWarmBytes;
constexpr size_t kWarmAtOnce = size_t{128} << 10;
constexpr size_t kPage = 4096;
constexpr size_t kReturnToSystem = size_t{1} << 20;

struct Header {
  size_t size;
  Header* next_free;
};

struct Arena {
  // Small sizes step by the granule, and larger ones by a quarter of a power of two.
  static size_t rounded(size_t size) {
    const size_t step = size <= kLargestSmall ? kGranule : std::bit_floor(size) / 4;
    return fenceline::round_up(size, step);
  }

  Header*& free_list(size_t size) {
    if (size <= kLargestSmall) return small[size / kGranule];
    const int power = std::bit_width(size) - 1;
    return large[4 * power + (size >> (power - 2) & 3)];
  }

  Header* carve_warm(size_t size) {
    // A read maps many pages in one fault, and a write only one.
    for (; warm_mapped < warm_used + size; warm_mapped += kWarmAtOnce)
      madvise(warm + warm_mapped, kWarmAtOnce, MADV_POPULATE_READ);
    return reinterpret_cast<Header*>(warm + std::exchange(warm_used, warm_used + size));
  }

  Header* carve(size_t size) {
    if (size < kWarmAtOnce && size <= warm_size - warm_used) return carve_warm(size);
    if (size + (exhausted ? 0 : kReserve) > mapped - used) {
      if (is_shared) return nullptr;
      const size_t more = ((size + kReserve) / kGrowth + 1) * kGrowth;
      void* const end = std::bit_cast<void*>(kArena + mapped);
      const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
      if (mmap(end, more, PROT_READ | PROT_WRITE, flags, -1, 0) != end) return nullptr;
      // Page faults dominate a large run, while a small one should not have to clear huge pages.
      const size_t start = std::max(mapped, kSmallRun);
      mapped += more;
      madvise(std::bit_cast<void*>(kArena + start), mapped - start, MADV_HUGEPAGE);
    }
    return std::bit_cast<Header*>(kArena + std::exchange(used, used + size));
  }

  std::array<Header*, kLargestSmall / kGranule + 1> small;
  std::array<Header*, size_t{4} * 64> large;
  size_t used;
  size_t mapped;
  bool exhausted;
  bool is_shared;
  std::byte* warm;
  size_t warm_size;
  size_t warm_used;
  size_t warm_mapped;
};

static_assert(fenceline::abi::kArenaBase + sizeof(Arena) <= kWarm);

constinit Arena private_arena{};
constinit Arena* arena = &private_arena;

// The runtime's own mmap would allocate while the arena is being moved. Null if it fails.
std::byte* map_arena(int file, uintptr_t place) {
  const long start = fenceline::raw_syscall(
      SYS_mmap, place, fenceline::abi::kArenaSize, PROT_READ | PROT_WRITE,
      MAP_SHARED | MAP_NORESERVE | (place == 0 ? 0 : MAP_FIXED), file, fenceline::abi::kHeapSize);
  return start < 0 ? nullptr : std::bit_cast<std::byte*>(start);
}

}  // namespace

void fenceline::map_warm_memory() {
  void* memory = mmap(std::bit_cast<void*>(kWarm), kWarmBytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (memory != MAP_FAILED) arena->warm = static_cast<std::byte*>(memory);
}

void fenceline::use_warm_memory() { arena->warm_size = arena->warm ? kWarmBytes : 0; }

bool fenceline::share_arena(int file) {
  std::byte* copy = map_arena(file, 0);
  if (!copy) return false;
  madvise(copy + (kArena - abi::kArenaBase), arena->used, MADV_POPULATE_WRITE);
  std::memcpy(copy + (kWarm - abi::kArenaBase), std::bit_cast<void*>(kWarm), arena->warm_used);
  std::memcpy(copy + (kArena - abi::kArenaBase), std::bit_cast<void*>(kArena), arena->used);
  Arena& shared = *new (copy) Arena(*arena);
  shared.is_shared = true;
  shared.warm_size = shared.warm_used;
  shared.mapped = abi::kArenaBase + abi::kArenaSize - kArena;
  raw_syscall(SYS_munmap, copy, abi::kArenaSize);
  return join_arena(file);
}

bool fenceline::join_arena(int file) {
  if (!map_arena(file, abi::kArenaBase)) return false;
  arena = std::bit_cast<Arena*>(abi::kArenaBase);
  return true;
}

void* operator new(size_t bytes) {
  const size_t size = Arena::rounded(bytes + sizeof(Header));
  Header*& list = arena->free_list(size);
  Header* header = list ? std::exchange(list, list->next_free) : arena->carve(size);
  if (!header) {
    arena->exhausted = true;
    fenceline::stop_for_memory();
  }
  header->size = size;
  return header + 1;
}

void operator delete(void* pointer) noexcept {
  if (!pointer) return;
  Header* header = static_cast<Header*>(pointer) - 1;
  if (header->size >= kReturnToSystem) {
    const uintptr_t first_page = (std::bit_cast<uintptr_t>(pointer) / kPage + 1) * kPage;
    madvise(std::bit_cast<void*>(first_page), header->size - 3 * kPage,
            arena->is_shared ? MADV_REMOVE : MADV_DONTNEED);
  }
  header->next_free = std::exchange(arena->free_list(header->size), header);
}

void operator delete(void* pointer, size_t /*bytes*/) noexcept { operator delete(pointer); }
